//! Changes the `exceptions` in the text of a settings file.

use mcpg_policies::settings::Setting;
use mcpg_policies::value::Value;
use mcpg_policies::violation::{Fingerprint, ViolationExtent};
use mcpg_policies::{Finding, Violation};
use mcpg_yaml::{EditOperation, EditableDocument, FieldEdit, Layout};

use super::collect::Waiver;
use crate::object_ref::ObjectRef;
use crate::settings::get_setting_path;
use crate::source::SourceFile;

const EXCEPTION_LAYOUT: Layout = Layout {
    leading_keys: &["rule", "kind", "namespace", "name", "reason", "until", "summary", "fingerprint"],
    flow_keys: &["members"],
    fold_width: usize::MAX,
};

/// What a new exception states besides its violation.
#[derive(Clone, Copy, Debug)]
pub struct WaiverTerms<'a> {
    /// It must not be blank.
    pub reason: &'a str,
    /// The time of expiry, in RFC 3339.
    pub until: &'a str,
}

/// The list of exceptions cannot be changed without a change to other text.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("its `exceptions` use a YAML anchor, an alias or a layout that cannot be edited. Write them as a plain list")]
pub struct UnsupportedLayoutError;

/// Returns the text of the valid `settings` with an exception for each of `waivers`. No other character changes.
pub fn add_exceptions(
    settings: &SourceFile,
    waivers: &[Waiver],
    terms: WaiverTerms,
) -> Result<String, UnsupportedLayoutError> {
    if waivers.is_empty() {
        return Ok(settings.text().into());
    }
    edit_exceptions(
        settings,
        EditOperation::Append(waivers.iter().map(|waiver| build_exception(waiver, terms)).collect()),
    )
}

/// Returns the text of the valid `settings` without the exceptions at `indexes`, which are in ascending order.
pub fn remove_exceptions(settings: &SourceFile, indexes: Vec<usize>) -> Result<String, UnsupportedLayoutError> {
    if indexes.is_empty() {
        return Ok(settings.text().into());
    }
    edit_exceptions(settings, EditOperation::RemoveItems(indexes))
}

fn edit_exceptions(settings: &SourceFile, operation: EditOperation) -> Result<String, UnsupportedLayoutError> {
    let text = settings.text();
    let mut document =
        EditableDocument::parse(text, 0..text.len()).ok_or(UnsupportedLayoutError)?.with_layout(EXCEPTION_LAYOUT);
    if settings.name.ends_with(".json") {
        document = document.with_json_notation();
    }
    let path = get_setting_path(document.value(), &Setting::EXCEPTIONS);
    document.apply_edit(FieldEdit { path, operation }).ok_or(UnsupportedLayoutError)
}

fn build_exception<'a>(waiver: &Waiver<'a>, WaiverTerms { reason, until }: WaiverTerms<'a>) -> Value<'a> {
    let Waiver { object_ref: ObjectRef { kind, namespace, name, .. }, finding, violation } = *waiver;
    build_mapping([
        ("rule", Some(finding.rule.as_str().into())),
        ("kind", Some(kind.into())),
        ("namespace", namespace.map(Value::from)),
        ("name", Some(name.into())),
        ("reason", Some(reason.into())),
        ("until", Some(until.into())),
        ("violation", Some(build_violation(finding, violation))),
    ])
}

fn build_violation(Finding { path, message, .. }: &Finding, violation: &Violation) -> Value<'static> {
    let Violation { fingerprint, extent: ViolationExtent { magnitude, members, restriction } } = violation;
    let to_value = |fingerprint: &Fingerprint| Value::from(fingerprint.to_string());
    build_mapping([
        ("summary", Some(format!("{path}: {message}").into())),
        ("fingerprint", Some(to_value(fingerprint))),
        ("max", (*magnitude != 0).then_some(Value::Int(*magnitude))),
        ("members", (!members.is_empty()).then(|| Value::List(members.iter().map(to_value).collect()))),
        ("restriction", restriction.as_ref().map(to_value)),
    ])
}

/// Returns a mapping with those of `fields` that have a value.
fn build_mapping<'a>(fields: impl IntoIterator<Item = (&'static str, Option<Value<'a>>)>) -> Value<'a> {
    Value::Map(fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}
