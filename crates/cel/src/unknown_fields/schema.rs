//! What the analysis needs to know about the kinds of a cluster.

/// The schema of a value, as far as it determines which fields the value can have.
pub trait FieldSchema {
    fn find_field(&self, name: &str) -> Field<'_>;

    /// Returns the schema of a list's items or of a map's values, or `None` if they have no common one.
    fn find_element(&self) -> Option<&dyn FieldSchema>;

    fn list_field_names(&self) -> Vec<&str>;
}

/// The result of [`FieldSchema::find_field`].
pub enum Field<'s> {
    Declared(&'s dyn FieldSchema),
    /// The value can have the field, with any contents.
    FreeForm,
    Absent,
}

/// The root schema of one version of a kind.
#[derive(Clone, Copy)]
pub struct KindSchema<'s> {
    /// How messages name the kind.
    pub kind: &'s str,
    pub schema: &'s dyn FieldSchema,
}

/// Selects the types of the objects that an identifier can be bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeSelector<'s> {
    /// `group` is `None` for a kind in any group.
    Kind {
        group: Option<&'s str>,
        kind: &'s str,
    },
    /// `plural` is the name of the resource in the API. Either field can be a wildcard.
    Resource {
        group: &'s str,
        plural: &'s str,
    },
    Any,
}

/// Returns the schemas that an object of the selected types can have, or `None` if it can have any field.
pub type SchemaResolver<'r, 's> = &'r dyn Fn(TypeSelector<'s>) -> Option<Vec<KindSchema<'s>>>;
