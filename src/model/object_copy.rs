//! The projection that gives custom rules a whole object.

use crate::store::Projection;
use crate::value::{Node, Value};

/// An object without its `status`.
pub struct ObjectCopy(pub Value<'static>);

impl Projection for ObjectCopy {
    fn from_object(object: Node) -> Self {
        // Only the fields that every host and snapshot keeps, so that an expression has the same result everywhere.
        ObjectCopy(copy_fields(object, &["apiVersion", "kind", "metadata", "spec"]))
    }
}

/// Returns an object with those `keys` of `parent` that are present.
pub(super) fn copy_fields(parent: Node, keys: &[&'static str]) -> Value<'static> {
    Value::Map(keys.iter().filter_map(|&key| Some((key, parent.get(key).value()?.to_static()))).collect())
}
