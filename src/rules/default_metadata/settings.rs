//! The `labels` and `annotations` settings, and their validation.
//!
//! An invalid default would make the API server reject every object that the module mutates.

use crate::display::Quoted;
use crate::engine::{Rule, RuleAction, RuleMetadata};
use crate::settings::{Setting, SettingType, SettingsErrorSink};
use crate::syntax::name::{LABEL_KEY_FORMAT, LABEL_VALUE_FORMAT, is_label_key, is_label_value};
use crate::value::{Map, Node, Value};

pub(super) const LABELS: Setting = Setting {
    key: "labels",
    value_type: SettingType::Map(&SettingType::String),
    description: "The labels to add to an object that lacks them. By default there are none.",
};

pub(super) const ANNOTATIONS: Setting = Setting {
    key: "annotations",
    value_type: SettingType::Map(&SettingType::String),
    description: "The annotations to add to an object that lacks them. By default there are none.",
};

const KEY_SYNTAX: &str = "metadata.settings.keySyntax";
const VALUE_SYNTAX: &str = "metadata.settings.valueSyntax";

pub(super) const METADATA: &[RuleMetadata] = &[
    document_rule(
        KEY_SYNTAX,
        "A key in the settings is not a name, after an optional DNS subdomain of at most 253 characters and `/`. A \
         name is 1 to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends.",
    ),
    document_rule(
        VALUE_SYNTAX,
        "A value in the settings is not a string, or a label's value is neither empty nor a name.",
    ),
];

const fn document_rule(id: &'static str, description: &'static str) -> RuleMetadata {
    let rationale = "The API server would reject every object that the default is added to.";
    RuleMetadata {
        rule: Rule::with_action(id, RuleAction::RejectSettings),
        resources: &[],
        enforced_upstream: true,
        description,
        rationale,
        fixes: &[],
        example: None,
    }
}

/// Reports each default whose key or value Kubernetes would reject.
pub(super) fn validate_settings(settings: Node, report_error: SettingsErrorSink) {
    for (setting, is_label) in [(LABELS.key, true), (ANNOTATIONS.key, false)] {
        let defaults = settings.get(setting);
        // Includes null entries, because a YAML key without a value is null.
        for (key, value) in defaults.value().and_then(Value::as_map).into_iter().flat_map(Map::iter) {
            let quoted_key = Quoted(key);
            if !is_label_key(key) {
                report_error(
                    defaults,
                    format!("[{KEY_SYNTAX}] {quoted_key} is not a valid key. Use {LABEL_KEY_FORMAT}."),
                );
            }
            match value.as_str() {
                None => report_error(
                    defaults,
                    format!("[{VALUE_SYNTAX}] the value of {quoted_key} is not a string. Quote it."),
                ),
                Some(value) if is_label && !value.is_empty() && !is_label_value(value) => {
                    let value = Quoted(value);
                    report_error(
                        defaults.get_key(key),
                        format!("[{VALUE_SYNTAX}] {value} is not valid in a label. Use {LABEL_VALUE_FORMAT}."),
                    );
                }
                Some(_) => {}
            }
        }
    }
}
