//! One interface to the two ways in which types are declared: the schemas of CRDs, and setting definitions.

use std::fmt;

use mcpg_policies::settings::{Setting, SettingType};
use mcpg_policies::value::{ExpectedType, Value};
use mcpg_schema::Schema;

/// The type of a field, of a list item or of a document.
#[derive(Clone, Copy)]
pub(crate) enum FieldType<'a> {
    Schema(&'a Schema),
    Setting(&'static SettingType),
    /// The root of a file with these keys.
    Keys(&'static [&'static Setting]),
    /// No type is declared, as inside a gateway's `config`.
    Unknown,
}

/// A field that an object type declares.
pub(crate) struct Property<'a> {
    pub(crate) name: &'a str,
    pub(crate) field_type: FieldType<'a>,
    pub(crate) is_required: bool,
    /// The description in its definition, which only a top-level key has.
    pub(crate) description: Option<&'static str>,
}

impl<'a> FieldType<'a> {
    pub(crate) fn list_properties(self) -> Vec<Property<'a>> {
        match self {
            Self::Schema(schema) => (schema.properties.iter())
                .map(|(name, property)| Property {
                    name,
                    field_type: Self::Schema(property),
                    is_required: schema.required.contains(name) && property.default.is_none(),
                    description: None,
                })
                .collect(),
            Self::Setting(SettingType::Object(fields)) => (fields.iter())
                .map(|field| Property {
                    name: field.key,
                    field_type: Self::Setting(&field.value_type),
                    is_required: field.required,
                    description: None,
                })
                .collect(),
            Self::Keys(settings) => (settings.iter())
                .map(|setting| Property {
                    name: setting.key,
                    field_type: Self::Setting(&setting.value_type),
                    is_required: false,
                    description: Some(setting.description),
                })
                .collect(),
            Self::Setting(_) | Self::Unknown => Vec::new(),
        }
    }

    /// Returns the type of the items of a list, or of the values of a map.
    pub(crate) fn find_element_type(self) -> Option<Self> {
        match self {
            Self::Schema(schema) => schema.element_schema.as_deref().map(Self::Schema),
            Self::Setting(SettingType::List(element) | SettingType::Map(element) | SettingType::RuleMap(element)) => {
                Some(Self::Setting(element))
            }
            Self::Setting(_) | Self::Keys(_) | Self::Unknown => None,
        }
    }

    /// Returns the values of a boolean or an enumeration. Any other type has none.
    pub(crate) fn list_values(self) -> Vec<Value<'static>> {
        match self {
            _ if self.base_type() == ExpectedType::Bool => vec![Value::Bool(true), Value::Bool(false)],
            Self::Schema(schema) => {
                schema.constraints.enum_values.iter().filter_map(Value::non_null).cloned().collect()
            }
            Self::Setting(SettingType::Enum(values)) => values.iter().copied().map(Value::from).collect(),
            Self::Setting(_) | Self::Keys(_) | Self::Unknown => Vec::new(),
        }
    }

    /// Returns the value that the API server sets if the field is absent.
    pub(crate) fn find_default(self) -> Option<&'a Value<'static>> {
        if let Self::Schema(schema) = self { schema.default.as_ref() } else { None }
    }

    pub(crate) fn base_type(self) -> ExpectedType {
        use SettingType::*;
        match self {
            Self::Schema(schema) => schema.schema_type,
            Self::Setting(Any) | Self::Unknown => ExpectedType::Any,
            Self::Setting(Bool) => ExpectedType::Bool,
            Self::Setting(Integer) => ExpectedType::Integer,
            Self::Setting(String | NonBlankString | Namespace | Fingerprint | Timestamp | Enum(_) | RuleId) => {
                ExpectedType::String
            }
            Self::Setting(List(_)) => ExpectedType::List,
            Self::Setting(Map(_) | RuleMap(_) | Object(_)) | Self::Keys(_) => ExpectedType::Object,
        }
    }
}

/// Formats the name of the type, such as `list of string`.
impl fmt::Display for FieldType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Self::Setting(setting_type) = self {
            return setting_type.fmt(f);
        }
        match (self.base_type(), self.find_element_type()) {
            (ExpectedType::List, element_type) => write!(f, "list of {}", element_type.unwrap_or(Self::Unknown)),
            (ExpectedType::Object, Some(element_type)) => write!(f, "map of {element_type}"),
            (ExpectedType::Object, None) => f.write_str("object"),
            (ExpectedType::Any, _) => f.write_str("any"),
            (ExpectedType::Bool, _) => f.write_str("boolean"),
            (ExpectedType::Integer, _) => f.write_str("integer"),
            (ExpectedType::Number, _) => f.write_str("number"),
            (ExpectedType::String, _) => f.write_str("string"),
            (ExpectedType::IntOrString, _) => f.write_str("integer or string"),
        }
    }
}
