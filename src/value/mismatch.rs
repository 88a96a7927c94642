//! The error for a field that has the wrong type.

use std::fmt;

use super::{FieldPath, Value, ValueType};

/// A field whose value is missing or not of the expected type. Its `Display` output omits the path.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeMismatch {
    pub path: FieldPath,
    pub expected: ExpectedType,
    /// `None` if the field is missing.
    pub actual: Option<ValueType>,
}

/// The type that a rule or a schema requires of a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExpectedType {
    Any,
    Bool,
    Integer,
    /// An integer or a decimal number.
    Number,
    String,
    IntOrString,
    List,
    Object,
}

impl ExpectedType {
    /// Returns whether `value` has this type.
    pub fn matches(self, value: &Value) -> bool {
        match self {
            Self::Any => true,
            Self::Bool => value.as_bool().is_some(),
            Self::Integer => value.as_i64().is_some(),
            Self::Number => matches!(value, Value::Int(_) | Value::Float(_)),
            Self::String => value.as_str().is_some(),
            Self::IntOrString => Self::Integer.matches(value) || Self::String.matches(value),
            Self::List => value.as_list().is_some(),
            Self::Object => value.as_map().is_some(),
        }
    }

    /// Returns the name that messages use, with its article.
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "any value",
            Self::Bool => "true or false",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::String => "a string",
            Self::IntOrString => "an integer or a string",
            Self::List => "a list",
            Self::Object => "an object",
        }
    }
}

impl fmt::Display for TypeMismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "must be {}, but is {}", self.expected.name(), self.actual.map_or("missing", ValueType::name))
    }
}
