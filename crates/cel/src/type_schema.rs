//! The CEL types that a CRD's schema gives to JSON values.

use std::fmt;

/// The schema of a value, as far as it determines the CEL types of the value and its members.
pub trait TypeSchema: fmt::Debug + Send + Sync {
    fn schema_type(&self) -> SchemaType;

    /// Returns the schema of the field `name` of an object or a map.
    fn get_field_schema(&self, name: &str) -> Option<&dyn TypeSchema>;

    /// Returns the schema of the items of a list.
    fn get_item_schema(&self) -> Option<&dyn TypeSchema>;
}

/// The schema of a value for which a CRD declares no type.
#[derive(Debug)]
pub(crate) struct Untyped;

impl TypeSchema for Untyped {
    fn schema_type(&self) -> SchemaType {
        SchemaType::Json
    }

    fn get_field_schema(&self, _: &str) -> Option<&dyn TypeSchema> {
        None
    }

    fn get_item_schema(&self) -> Option<&dyn TypeSchema> {
        None
    }
}

/// How a JSON value is converted to a CEL value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SchemaType {
    /// The value keeps its JSON type.
    Json,
    /// A number is a `double`, even without a fractional part.
    Double,
    /// A base64 string is `bytes`.
    Bytes,
    /// A string such as `2027-03-01` is a `timestamp`.
    Date,
    /// An RFC 3339 string is a `timestamp`.
    Timestamp,
    /// A string such as `1h30m` is a `duration`.
    Duration,
    /// A list equals any list with the same items.
    UnorderedList,
}

/// The escape sequences for the characters of a property name that an identifier cannot have.
const ESCAPE_SEQUENCES: [(&str, &str); 4] =
    [("__underscores__", "__"), ("__dot__", "."), ("__dash__", "-"), ("__slash__", "/")];

/// Returns the property name that Kubernetes escapes as `identifier`, such as `max-age` for `max__dash__age`.
pub(crate) fn unescape_property_name(identifier: &str) -> String {
    let (mut name, mut rest) = (String::new(), identifier);
    while let Some(offset) = rest.find("__") {
        name.push_str(&rest[..offset]);
        rest = &rest[offset..];
        let Some((sequence, text)) = ESCAPE_SEQUENCES.iter().find(|(sequence, _)| rest.starts_with(sequence)) else {
            // A name that is a keyword is enclosed, as in `__namespace__`.
            let keyword = identifier.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
            return keyword.unwrap_or(identifier).into();
        };
        name.push_str(text);
        rest = &rest[sequence.len()..];
    }
    name + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unescape_property_name_decodes_each_sequence_once() {
        for (identifier, expected) in [
            ("plain_name", "plain_name"),
            ("a__dot__b__slash__c__dash__d", "a.b/c-d"),
            ("a__underscores__dash__underscores__b", "a__dash__b"),
            ("__dash__", "-"),
            ("__namespace__", "namespace"),
            ("a__b", "a__b"),
        ] {
            assert_eq!(unescape_property_name(identifier), expected);
        }
    }
}
