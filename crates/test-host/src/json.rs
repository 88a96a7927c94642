//! JSON in the form in which Kubewarden sends it.

use serde_json::Value;

/// Serializes `value` without whitespace, and with object keys sorted at every depth.
pub fn to_canonical_json(mut value: Value) -> Vec<u8> {
    value.sort_all_objects();
    value.to_string().into_bytes()
}
