//! The null fields that an object of one of Kubernetes' own kinds has at admission, where custom rules can read them.
//!
//! The API server decodes such an object and encodes it again, which omits nearly every null field.

use mcpg_policies::GroupVersionKind;
use mcpg_policies::value::{FieldPath, Value};

use crate::resources::is_kubernetes_kind;

/// The fields that are maps of strings, in which a null value is decoded as an empty string.
const STRING_MAP_KEYS: [&str; 5] = ["annotations", "data", "labels", "matchLabels", "nodeSelector"];

/// Removes the null fields that the API server omits from `object`, and adds those that it never omits. An object of
/// another kind is not changed.
pub(crate) fn normalize_null_fields(object: &mut Value) {
    let gvk = GroupVersionKind::from_object(object);
    if !is_kubernetes_kind(&gvk) {
        return;
    }
    let nullable_paths = get_nullable_paths(&gvk);
    remove_null_fields(object, false);
    for path in nullable_paths {
        if object.get_path(path).is_none() {
            object.set(&FieldPath::from_dotted(path), Value::Null);
        }
    }
}

/// Returns the paths of the optional lists of `gvk` that are encoded as null when they are not set.
fn get_nullable_paths(gvk: &GroupVersionKind) -> &'static [&'static str] {
    match (gvk.group, gvk.kind) {
        ("", "LimitRange") => &["spec.limits"],
        ("discovery.k8s.io", "EndpointSlice") => &["endpoints", "ports"],
        ("rbac.authorization.k8s.io", "ClusterRole" | "Role") => &["rules"],
        _ => &[],
    }
}

/// `is_string_map` is whether `value` is a field with one of [`STRING_MAP_KEYS`].
fn remove_null_fields(value: &mut Value, is_string_map: bool) {
    match value {
        Value::Map(fields) => fields.retain(|key, field| {
            if is_string_map && field.non_null().is_none() {
                *field = "".into();
            }
            remove_null_fields(field, STRING_MAP_KEYS.contains(&key));
            field.non_null().is_some()
        }),
        Value::List(items) => items.iter_mut().for_each(|item| remove_null_fields(item, false)),
        _ => {}
    }
}
