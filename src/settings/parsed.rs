//! Settings that passed validation.

use super::exception::Exceptions;
use super::schema::WILDCARD_RULE_ID;
use super::validator::SettingsValidator;
use super::{Level, Setting, SettingsError, SettingsErrorSink, SettingsSchema};
use crate::value::{CursorState, Node, Value};

/// Valid settings. The default is `{}`, which runs every rule at its default level.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// By rule id or `*`. `None` stands for `ignore`.
    levels: Vec<(String, Option<Level>)>,
    exceptions: Exceptions,
    /// An object with all other keys.
    module_settings: Value<'static>,
}

impl Settings {
    /// Validates `input` against `schema` and then with `validate_modules`, and parses it.
    ///
    /// # Errors
    ///
    /// Returns the first 20 invalid settings.
    pub fn parse(
        input: &Value,
        schema: &SettingsSchema,
        validate_modules: &dyn Fn(Node, SettingsErrorSink),
    ) -> Result<Settings, SettingsError> {
        let cursor_state = CursorState::default();
        let root = cursor_state.root(input);
        if root.entries_with_nulls().next().is_none() && !root.has_type_mismatch() {
            return Ok(Settings::default());
        }

        let mut validator = SettingsValidator::new(schema);
        validator.validate_root(root);
        validate_modules(root, &mut |node, message| validator.report(node, message));
        validator.finish(cursor_state.take_type_mismatches())?;

        let levels = root.get(Setting::RULES.key).entries();
        let module_settings = root
            .entries()
            .filter(|&(key, _)| key != Setting::RULES.key && key != Setting::EXCEPTIONS.key)
            .filter_map(|(key, node)| Some((key.to_owned(), node.value()?.to_static())));
        Ok(Settings {
            levels: levels.map(|(rule_id, level)| (rule_id.into(), Level::from_name(level.str_or_empty()))).collect(),
            exceptions: Exceptions::from_node(root.get(Setting::EXCEPTIONS.key)),
            module_settings: Value::Map(module_settings.collect()),
        })
    }

    /// Returns the level set for `rule_id`, or else for `*`, or else `default_level`. `None` stands for `ignore`.
    pub(crate) fn resolve_level(&self, rule_id: &str, default_level: Level) -> Option<Level> {
        let find_level = |key: &str| self.levels.iter().find(|(id, _)| id == key).map(|&(_, level)| level);
        find_level(rule_id).or_else(|| find_level(WILDCARD_RULE_ID)).unwrap_or(Some(default_level))
    }

    pub fn exceptions(&self) -> &Exceptions {
        &self.exceptions
    }

    /// Returns the value of a module's `setting`, which has the declared type, or `None` if it is not set.
    pub fn get(&self, setting: &Setting) -> Option<&Value<'static>> {
        self.module_settings.get(setting.key)
    }

    /// Returns whether a boolean `setting` is set to `true`.
    pub fn is_enabled(&self, setting: &Setting) -> bool {
        self.get(setting).and_then(Value::as_bool) == Some(true)
    }

    /// Returns the items of a `setting` that is a list of strings, or `None` if it is not set.
    pub fn get_strings(&self, setting: &Setting) -> Option<impl Iterator<Item = &str> + Clone> {
        Some(self.get(setting)?.as_list()?.iter().filter_map(Value::as_str))
    }
}
