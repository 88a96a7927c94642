//! Validates a settings object against a [`SettingsSchema`].

use super::schema::WILDCARD_RULE_ID;
use super::{CUSTOM_PREFIX, InvalidSetting, SettingField, SettingType, SettingsError, SettingsSchema};
use crate::display::{OneOf, Quoted, find_similar_name};
use crate::syntax::name::{DNS_LABEL_FORMAT, is_dns_label};
use crate::syntax::timestamp::Timestamp;
use crate::value::{CursorState, Node, TypeMismatch, Value};
use crate::violation::Fingerprint;

/// The number of errors that are reported. It also bounds the time spent on searching for similar names.
const MAX_ERRORS: usize = 20;

/// Receives an invalid field of the settings, with a message that states the cause and the correction.
pub type SettingsErrorSink<'a> = &'a mut dyn FnMut(Node, String);

/// Validates `value` against `value_type`, which must not contain rule ids.
///
/// # Errors
///
/// Returns the first 20 invalid fields.
pub fn validate_type(value: &Value, value_type: &SettingType) -> Result<(), SettingsError> {
    let cursor_state = CursorState::default();
    let mut validator =
        SettingsValidator::new(&SettingsSchema { settings: &[], rule_ids: &[], unconfigurable_ids: &[] });
    validator.validate_value(cursor_state.root(value), value_type);
    validator.finish(cursor_state.take_type_mismatches())
}

pub(super) struct SettingsValidator<'a> {
    schema: &'a SettingsSchema<'a>,
    errors: Vec<InvalidSetting>,
}

impl<'a> SettingsValidator<'a> {
    pub(super) fn new(schema: &'a SettingsSchema<'a>) -> Self {
        SettingsValidator { schema, errors: Vec::new() }
    }

    pub(super) fn validate_root(&mut self, root: Node) {
        let settings = self.schema.settings;
        // A misspelled key is an error even if its value is null.
        for (key, node) in root.entries_with_nulls() {
            match settings.iter().find(|setting| setting.key == key) {
                Some(setting) => self.validate_value(node, &setting.value_type),
                None => self.report_unknown_name(node, "setting", key, &mut settings.iter().map(|setting| setting.key)),
            }
        }
    }

    /// Records an error for `node`, unless it has a type mismatch, which [`finish`](Self::finish) reports.
    pub(super) fn report(&mut self, node: Node, message: String) {
        if !node.has_type_mismatch() {
            self.errors.push(InvalidSetting { path: node.path(), message });
        }
    }

    /// Returns the recorded errors, followed by `type_mismatches`.
    pub(super) fn finish(mut self, type_mismatches: Vec<TypeMismatch>) -> Result<(), SettingsError> {
        for mismatch in type_mismatches {
            self.errors.push(InvalidSetting { message: format!("{mismatch}."), path: mismatch.path });
        }
        self.errors.truncate(MAX_ERRORS);
        if self.errors.is_empty() { Ok(()) } else { Err(SettingsError(self.errors)) }
    }

    fn validate_value(&mut self, node: Node, value_type: &SettingType) {
        match value_type {
            // Reading the value records a type mismatch.
            SettingType::Bool => _ = node.as_bool(),
            SettingType::Integer => _ = node.as_i64(),
            SettingType::String => _ = node.as_str(),
            SettingType::NonBlankString if node.is_blank() => self.report(node, "must not be blank.".into()),
            SettingType::Namespace if !is_dns_label(node.str_or_empty()) => {
                let input = node.quoted();
                self.report(node, format!("{input} is not the name of a namespace. Use {DNS_LABEL_FORMAT}."));
            }
            SettingType::Fingerprint if Fingerprint::parse(node.str_or_empty()).is_none() => {
                self.report(node, format!("{} is not a fingerprint of 16 hexadecimal digits.", node.quoted()));
            }
            SettingType::Timestamp if Timestamp::parse(node.str_or_empty()).is_none() => {
                let input = node.quoted();
                self.report(node, format!("{input} is not an RFC 3339 time. Write it like 2027-03-01T00:00:00Z."));
            }
            SettingType::Enum(variants)
                if !node.value().and_then(Value::as_str).is_some_and(|input| variants.contains(&input)) =>
            {
                self.report(node, format!("must be {}.", OneOf(variants)));
            }
            SettingType::Any
            | SettingType::NonBlankString
            | SettingType::Namespace
            | SettingType::Fingerprint
            | SettingType::Timestamp
            | SettingType::Enum(_) => {}
            SettingType::RuleId => self.validate_rule_id(node, node.str_or_empty()),
            SettingType::List(item_type) => node.items().for_each(|item| self.validate_value(item, item_type)),
            SettingType::Map(entry_type) => {
                node.entries().for_each(|(_, entry)| self.validate_value(entry, entry_type))
            }
            SettingType::RuleMap(entry_type) => {
                for (rule_id, entry) in node.entries() {
                    if rule_id != WILDCARD_RULE_ID {
                        self.validate_rule_id(entry, rule_id);
                    }
                    self.validate_value(entry, entry_type);
                }
            }
            SettingType::Object(fields) => self.validate_object(node, fields),
        }
    }

    fn validate_object(&mut self, object: Node, fields: &[SettingField]) {
        for (key, node) in object.entries_with_nulls() {
            match fields.iter().find(|field| field.key == key) {
                Some(field) if node.is_present() => self.validate_value(node, &field.value_type),
                Some(_) => {}
                None => self.report_unknown_name(node, "field", key, &mut fields.iter().map(|field| field.key)),
            }
        }
        for field in fields.iter().filter(|field| field.required && !object.get_key(field.key).is_present()) {
            self.report(object.get_key(field.key), "is required.".into());
        }
    }

    fn validate_rule_id(&mut self, node: Node, id: &str) {
        let SettingsSchema { rule_ids, unconfigurable_ids, .. } = self.schema;
        if unconfigurable_ids.contains(&id) {
            self.report(node, format!("{id} keeps the policies failing closed, so it cannot be changed or waived."));
        } else if !id.starts_with(CUSTOM_PREFIX) && !rule_ids.contains(&id) {
            self.report_unknown_name(node, "rule", id, &mut rule_ids.iter().copied());
        }
    }

    fn report_unknown_name(
        &mut self,
        node: Node,
        category: &str,
        input: &str,
        known_names: &mut dyn Iterator<Item = &str>,
    ) {
        if self.errors.len() < MAX_ERRORS {
            let hint = find_similar_name(input, known_names).map(|name| format!(" The nearest is {}.", Quoted(name)));
            self.report(node, format!("there is no {category} {}.{}", Quoted(input), hint.unwrap_or_default()));
        }
    }
}
