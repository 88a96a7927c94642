//! Digests, by which a check recognizes the withheld parts of a stored object in the manifest that updates it.

use std::collections::HashMap;

use mcpg_policies::value::{FieldPath, Value};
use sha2::{Digest, Sha256};

/// The number of bytes of a SHA-256 that a salt or a digest keeps.
const TRUNCATED_HASH_BYTES: usize = 16;

/// Differs for each object, so that a digest cannot be precomputed, or compared with one of another object.
#[derive(Clone, Debug)]
pub(crate) struct Salt(pub(super) String);

/// The digests in one item of a snapshot.
#[derive(Clone, Debug)]
pub(crate) struct Digests {
    pub(super) salt: Salt,
    /// An ancestor precedes its descendants.
    pub(super) by_path: Vec<(FieldPath, String)>,
}

impl Salt {
    /// Derives the salt from the random `uid` of `object`, so that every export of it has the same digests.
    pub(crate) fn from_object(object: &Value) -> Self {
        Salt(encode_hash(Sha256::new_with_prefix(object.get_str("metadata.uid").unwrap_or_default())))
    }

    /// Returns the digest of `value`. Values that are [semantically equal](Value::semantic_eq) have the same one.
    pub(super) fn compute_digest(&self, value: &Value) -> String {
        let mut hasher = Sha256::new_with_prefix(&self.0);
        hash_value(value, &mut hasher);
        encode_hash(hasher)
    }
}

impl Digests {
    /// Returns `stored`, with each part whose digest matches a part of `manifest`, at any path, replaced by that part.
    pub(crate) fn restore_matches<'a>(&self, stored: &Value<'a>, manifest: &Value<'a>) -> Value<'a> {
        let mut parts_by_digest = HashMap::new();
        let mut unvisited: Vec<_> =
            manifest.as_map().into_iter().flat_map(|map| map.iter().map(|(_, field)| field)).collect();
        while let Some(part) = unvisited.pop() {
            parts_by_digest.insert(self.salt.compute_digest(part), part);
            let fields = part.as_map().into_iter().flat_map(|map| map.iter().map(|(_, field)| field));
            unvisited.extend(fields.chain(part.as_list().unwrap_or_default()).filter(|child| is_container(child)));
        }

        let mut restored = stored.clone();
        let mut restored_path: Option<&FieldPath> = None;
        for (path, digest) in &self.by_path {
            if restored_path.is_none_or(|ancestor| !path.starts_with(ancestor))
                && let Some(&part) = parts_by_digest.get(digest)
                // The schema can have pruned the field.
                && stored.find_path(path.segments()).is_some()
            {
                restored.set(path, part.clone());
                restored_path = Some(path);
            }
        }
        restored
    }
}

pub(super) fn is_container(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Map(_))
}

/// Hashes the JSON of `value` without its null fields, with a comma after each item and field.
///
/// The digests of its parts are not reused: they are in the snapshot, so the parts would not have to be guessed.
fn hash_value(value: &Value, hasher: &mut Sha256) {
    match value {
        Value::List(items) => {
            hasher.update("[");
            for item in items {
                hash_value(item, hasher);
                hasher.update(",");
            }
            hasher.update("]");
        }
        Value::Map(map) => {
            hasher.update("{");
            for (key, field) in map.non_null_entries() {
                hasher.update(Value::from(key).to_json() + ":");
                hash_value(field, hasher);
                hasher.update(",");
            }
            hasher.update("}");
        }
        scalar => hasher.update(scalar.to_json()),
    }
}

fn encode_hash(hasher: Sha256) -> String {
    base16ct::lower::encode_string(&hasher.finalize()[..TRUNCATED_HASH_BYTES])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_digest(salt: &str, json: &str) -> String {
        Salt(salt.into()).compute_digest(&Value::from_json(json.as_bytes()).unwrap())
    }

    /// Stored snapshots contain digests, so the algorithm cannot change.
    #[test]
    fn digest_is_truncated_sha256_of_salt_and_canonical_json() {
        // printf 's{"a":[1,"x",],"b":true,}' | sha256sum
        assert_eq!(compute_digest("s", r#"{"b": true, "c": null, "a": [1, "x"]}"#), "1814399fc63d41553d126c170adcf5d3");
    }

    #[test]
    fn digest_differs_for_each_salt() {
        assert_ne!(compute_digest("a", "[1]"), compute_digest("b", "[1]"));
    }
}
