//! Setting definitions. Validation and the published JSON Schema are both derived from them.

use std::fmt;

/// The prefix of the ids of user-defined rules.
pub const CUSTOM_PREFIX: &str = "custom.";

/// The key in `rules` that sets the level of every rule without a key of its own.
pub const WILDCARD_RULE_ID: &str = "*";

/// The names that a settings object may use.
pub struct SettingsSchema<'a> {
    /// The top-level keys, including [`Setting::RULES`] and [`Setting::EXCEPTIONS`].
    pub settings: &'a [&'a Setting],
    pub rule_ids: &'a [&'a str],
    /// The ids in `rule_ids` that settings may not name.
    pub unconfigurable_ids: &'a [&'a str],
}

/// A top-level key of the settings.
pub struct Setting {
    pub key: &'static str,
    pub value_type: SettingType,
    /// Its effect and its default, in one or two sentences of Markdown.
    pub description: &'static str,
}

/// The type of a setting's value.
#[derive(Clone, Copy)]
pub enum SettingType {
    /// Any JSON value.
    Any,
    Bool,
    Integer,
    /// Any string, including the empty string.
    String,
    NonBlankString,
    /// The name of a namespace.
    Namespace,
    /// A [`Fingerprint`](crate::violation::Fingerprint).
    Fingerprint,
    /// An RFC 3339 date and time.
    Timestamp,
    /// One of these strings.
    Enum(&'static [&'static str]),
    /// The id of a configurable rule.
    RuleId,
    List(&'static SettingType),
    /// An object with arbitrary keys, and values of one type.
    Map(&'static SettingType),
    /// An object whose keys are rule ids or `*`.
    RuleMap(&'static SettingType),
    /// An object with only these fields.
    Object(&'static [SettingField]),
}

/// Formats the name of the type for documentation, such as `list of string`.
impl fmt::Display for SettingType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::Bool => f.write_str("boolean"),
            Self::Integer => f.write_str("integer"),
            Self::String
            | Self::NonBlankString
            | Self::Namespace
            | Self::Fingerprint
            | Self::Timestamp
            | Self::RuleId
            | Self::Enum(_) => f.write_str("string"),
            Self::List(item_type) => write!(f, "list of {item_type}"),
            Self::Map(value_type) | Self::RuleMap(value_type) => write!(f, "map of {value_type}"),
            Self::Object(_) => f.write_str("object"),
        }
    }
}

/// A field of a [`SettingType::Object`].
pub struct SettingField {
    pub key: &'static str,
    pub value_type: SettingType,
    pub required: bool,
}

impl SettingField {
    pub const fn required(key: &'static str, value_type: SettingType) -> Self {
        SettingField { key, value_type, required: true }
    }

    pub const fn optional(key: &'static str, value_type: SettingType) -> Self {
        SettingField { key, value_type, required: false }
    }
}

/// The violation to which an exception is bound.
const BOUND_VIOLATION: SettingType = SettingType::Object(&[
    SettingField::optional("summary", SettingType::String),
    SettingField::required("fingerprint", SettingType::Fingerprint),
    SettingField::optional("max", SettingType::Integer),
    SettingField::optional("members", SettingType::List(&SettingType::Fingerprint)),
    SettingField::optional("restriction", SettingType::Fingerprint),
]);

impl Setting {
    pub const RULES: Setting = Setting {
        key: "rules",
        value_type: SettingType::RuleMap(&SettingType::Enum(&["deny", "warn", "ignore"])),
        description: "Sets the level of rules, by id. `*` matches every rule that is not listed.",
    };

    pub const EXCEPTIONS: Setting = Setting {
        key: "exceptions",
        value_type: SettingType::List(&SettingType::Object(&[
            SettingField::required("rule", SettingType::RuleId),
            SettingField::optional("kind", SettingType::NonBlankString),
            SettingField::optional("namespace", SettingType::Namespace),
            SettingField::optional("name", SettingType::NonBlankString),
            SettingField::required("reason", SettingType::NonBlankString),
            SettingField::optional("until", SettingType::Timestamp),
            SettingField::optional("violation", BOUND_VIOLATION),
        ])),
        description: "Waives a rule for the matching objects: a denial becomes a warning that includes the reason.",
    };
}
