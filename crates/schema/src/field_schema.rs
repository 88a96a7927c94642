//! The adapter between schemas and the search for the unknown fields that custom rules read.

use mcpg_cel::{Field, FieldSchema};
use mcpg_policies::value::ExpectedType;

use crate::schema::Schema;

impl FieldSchema for Schema {
    fn find_field(&self, name: &str) -> Field<'_> {
        let is_untyped = self.schema_type == ExpectedType::Any && self.properties.is_empty();
        match self.get_field(name) {
            _ if self.schema_type == ExpectedType::List => Field::Absent,
            Some(schema) => Field::Declared(schema),
            None if self.preserve_unknown_fields || is_untyped => Field::FreeForm,
            None => Field::Absent,
        }
    }

    fn find_element(&self) -> Option<&dyn FieldSchema> {
        Some(self.element_schema.as_deref().filter(|_| self.properties.is_empty())?)
    }

    fn list_field_names(&self) -> Vec<&str> {
        self.properties.iter().map(|(name, _)| name.as_str()).collect()
    }
}
