//! The size of the metadata that a client can write.

use crate::value::Value;

/// The size in bytes up to which an UPDATE of only metadata may grow it without being evaluated.
pub const METADATA_GROWTH_THRESHOLD: usize = 4 * 1024;

/// The fields of `metadata` that the API server maintains. A manifest lacks them, and a write changes them.
const SERVER_FIELDS: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// The annotation in which kubectl stores a copy of the applied object, including its passwords. Kubewarden removes it
/// from the objects that it lists.
pub const LAST_APPLIED_ANNOTATION: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Returns the size of the metadata of `object`, without the fields that the API server maintains and without
/// kubectl's last-applied annotation. `measure_field` returns the size of one field from its key and its value.
///
/// An empty map or list counts as absent, so a manifest, the stored object and its item in a list have the same size.
pub fn measure_metadata(object: &Value, measure_field: fn(&str, &Value) -> usize) -> usize {
    let Some(metadata) = object.get("metadata").and_then(Value::as_map) else { return 0 };
    let client_fields = metadata.non_null_entries().filter(|(key, _)| !SERVER_FIELDS.contains(key));
    let sizes = client_fields.map(|(key, value)| match value {
        Value::Map(entries) => entries
            .non_null_entries()
            .filter(|&(entry_key, _)| (key, entry_key) != ("annotations", LAST_APPLIED_ANNOTATION))
            .map(|(entry_key, entry)| measure_field(entry_key, entry))
            .sum(),
        Value::List(items) if items.is_empty() => 0,
        _ => measure_field(key, value),
    });
    sizes.sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measure_json(metadata: &str) -> usize {
        let json = format!(r#"{{"metadata":{metadata}}}"#);
        measure_metadata(&Value::from_json(json.as_bytes()).unwrap(), Value::json_field_len)
    }

    #[test]
    fn size_counts_json_bytes_of_client_fields() {
        let metadata = r#"{"name":"a","labels":{"b":"é\u0001"},"finalizers":["c"]}"#;
        assert_eq!(measure_json(metadata), r#""name":"a","b":"é\u0001","finalizers":["c"],"#.len());
    }

    #[test]
    fn size_is_equal_for_manifest_and_stored_object() {
        let stored = r#"{
            "name": "a", "uid": "1", "generation": 10, "managedFields": [{}], "finalizers": [], "labels": {},
            "annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{}"}
        }"#;
        assert_eq!(measure_json(stored), measure_json(r#"{"name":"a"}"#));
    }
}
