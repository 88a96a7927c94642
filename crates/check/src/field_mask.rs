//! Reduces an object to what Kubewarden lists of it.

use mcpg_policies::engine::LAST_APPLIED_ANNOTATION;
use mcpg_policies::value::Value;

/// The fields of `metadata` that the API server maintains.
const SERVER_FIELDS: [&str; 6] =
    ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

/// Removes the metadata that the API server and kubectl add to `object`.
pub(crate) fn strip_server_fields(object: &mut Value) {
    if let Value::Map(fields) = object
        && let Some(Value::Map(metadata)) = fields.get_mut("metadata")
    {
        metadata.retain(|key, _| !SERVER_FIELDS.contains(&key));
        if let Some(Value::Map(annotations)) = metadata.get_mut("annotations") {
            annotations.remove(LAST_APPLIED_ANNOTATION);
        }
    }
}

/// Removes the fields of `value` that are not in `field_mask`, as Kubewarden does. The mask has dotted paths, and a
/// path through a list applies to each item.
pub(crate) fn apply_field_mask(value: &mut Value, field_mask: &[&str]) {
    match value {
        Value::List(items) => items.iter_mut().for_each(|item| apply_field_mask(item, field_mask)),
        Value::Map(map) => map.retain(|key, field| {
            if field_mask.contains(&key) {
                return true;
            }
            let nested_mask: Vec<&str> =
                field_mask.iter().filter_map(|path| path.strip_prefix(key)?.strip_prefix('.')).collect();
            apply_field_mask(field, &nested_mask);
            !nested_mask.is_empty()
        }),
        _ => {}
    }
}
