//! Which lookups in one index depend on the unknown values of the indexed objects.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use mcpg_policies::model::tenant;
use mcpg_policies::store::ErasedIndex;
use mcpg_policies::value::{CursorState, Node, Value, track_opaque_reads};

use super::dependency::Dependency;
use crate::manifest::Manifest;

/// The maximum number of dependencies that a lookup reports, so that its time does not grow with its result.
const MAX_DEPENDENCY_COUNT: usize = 16;

#[derive(Default)]
pub(super) struct IndexAnalysis<'a> {
    /// The unknown fields that the projections of the objects with each key read.
    projected_by_key: HashMap<Vec<String>, Vec<Dependency<'a>>>,
    /// The keys that are not fully known, by the known text that they start with.
    patterns_by_prefix: HashMap<String, Vec<KeyPattern<'a>>>,
    prefix_lengths: BTreeSet<usize>,
    /// The addresses of the markers that the keys or the projections read.
    read_markers: HashSet<usize>,
}

/// A key with an unknown part. Its parts are joined and in lowercase, because an index can normalize the case.
struct KeyPattern<'a> {
    /// The known text that the key ends with.
    suffix: String,
    /// The other keys of the same object. A lookup of one of them finds the object whatever this key is.
    known_keys: Arc<HashSet<Vec<String>>>,
    dependencies: Arc<[Dependency<'a>]>,
}

impl<'a> IndexAnalysis<'a> {
    /// Adds `object`, which has unknown fields and is stored as `value`.
    pub(super) fn add_object(&mut self, index: &ErasedIndex, object: &'a Manifest<'a>, value: &Value) {
        let Some(unknown_fields) = &object.unknown_fields else { return };
        let probe = unknown_fields.replace_in(value, |_, field| Some(field.to_opaque_value()));
        let mut key_dependencies = self.find_reads(object, &probe, |root| index.visit_keys(root, &mut |_| {}));
        let mut projected = self.find_reads(object, &probe, |root| index.read_projection(root));
        let mut keys = Vec::<Vec<String>>::new();
        index.visit_keys(CursorState::default().root(value), &mut |key| keys.push(to_owned_key(key)));

        // A result has the namespace of each object, and rules identify a tenant by its name.
        let identity_key = if *index.resource == tenant::RESOURCE { "name" } else { "namespace" };
        projected.extend(Dependency::find_in_metadata(object, identity_key));

        let has_variable = |key: &mut Vec<String>| key.iter().any(|part| part.contains("${"));
        let mut patterns: Vec<_> = keys.extract_if(.., has_variable).map(|key| join_key(&key)).collect();
        let hides_keys = |Dependency { path, field, .. }: &Dependency| {
            // A derived key can have a default prefix, such as a registry, which the variable would have replaced.
            let text = value.find_path(path.segments()).and_then(Value::as_str).unwrap_or_default();
            let has_uncertain_prefix = !index.has_literal_keys && text.starts_with("${");
            field.is_encrypted() || field.required_type.is_some() || has_uncertain_prefix
        };
        if key_dependencies.iter().any(hides_keys) || (keys.is_empty() && patterns.is_empty()) {
            patterns = vec!["${}".into()];
        } else if patterns.is_empty() {
            // The keys do not contain the value, but it can decide whether the object has them.
            projected.append(&mut key_dependencies);
        }
        for key in keys.iter().filter(|_| !projected.is_empty()) {
            self.projected_by_key.entry(key.clone()).or_default().extend(&projected);
        }
        if !key_dependencies.is_empty() {
            self.add_patterns(&patterns, keys, key_dependencies);
        }
    }

    /// Returns the unknown fields in the projections of the objects that have `key`, except those of `subject`.
    pub(super) fn find_projected(&self, key: &[&str], subject: &Manifest) -> Vec<Dependency<'a>> {
        let dependencies = self.projected_by_key.get(&to_owned_key(key)).into_iter().flatten();
        dependencies
            .filter(|dependency| !is_same_object(dependency.owner, subject))
            .take(MAX_DEPENDENCY_COUNT)
            .copied()
            .collect()
    }

    /// Returns the unknown fields of an object other than `subject` that can give it `key`.
    pub(super) fn find_possible_match(&self, key: &[&str], subject: &Manifest) -> &[Dependency<'a>] {
        let (joined_key, key) = (join_key(key), to_owned_key(key));
        let prefixes = self.prefix_lengths.range(..=joined_key.len()).filter_map(|&length| joined_key.get(..length));
        let mut patterns = prefixes.filter_map(|prefix| self.patterns_by_prefix.get(prefix)).flatten();
        let is_match = |pattern: &&KeyPattern| {
            joined_key.ends_with(&pattern.suffix)
                && !pattern.known_keys.contains(&key)
                && !pattern.dependencies.iter().any(|dependency| is_same_object(dependency.owner, subject))
        };
        patterns.find(is_match).map_or(&[], |pattern| &pattern.dependencies)
    }

    /// Returns whether the keys or the projections read the value that `marker` stands for.
    pub(super) fn reads_marker<T>(&self, marker: &Arc<T>) -> bool {
        self.read_markers.contains(&Arc::as_ptr(marker).addr())
    }

    /// Returns the unknown fields of `object` that `read` needs of its `probe`.
    fn find_reads(&mut self, object: &'a Manifest<'a>, probe: &Value, read: impl FnOnce(Node)) -> Vec<Dependency<'a>> {
        let ((), reads) = track_opaque_reads(|| read(CursorState::default().root(probe)));
        let addresses: HashSet<_> = reads.iter().map(|marker| Arc::as_ptr(marker).addr()).collect();
        self.read_markers.extend(&addresses);
        Dependency::list(object)
            .filter(|dependency| addresses.contains(&Arc::as_ptr(&dependency.field.marker).addr()))
            .collect()
    }

    fn add_patterns(&mut self, patterns: &[String], known_keys: Vec<Vec<String>>, dependencies: Vec<Dependency<'a>>) {
        let (known_keys, dependencies) = (Arc::new(HashSet::from_iter(known_keys)), Arc::from(dependencies));
        for pattern in patterns {
            let prefix = pattern.split_once("${").map_or("", |(prefix, _)| prefix);
            let suffix = pattern.rsplit_once('}').map_or("", |(_, suffix)| suffix).into();
            self.prefix_lengths.insert(prefix.len());
            let (known_keys, dependencies) = (Arc::clone(&known_keys), Arc::clone(&dependencies));
            self.patterns_by_prefix.entry(prefix.into()).or_default().push(KeyPattern {
                suffix,
                known_keys,
                dependencies,
            });
        }
    }
}

fn join_key(parts: &[impl AsRef<str>]) -> String {
    parts.iter().map(|part| part.as_ref().to_lowercase()).collect::<Vec<_>>().join("\0")
}

/// Copies the `parts` of an index key.
pub(in crate::linter) fn to_owned_key(parts: &[&str]) -> Vec<String> {
    parts.iter().copied().map(String::from).collect()
}

fn is_same_object(first: &Manifest, second: &Manifest) -> bool {
    let object_ref = first.object_ref();
    std::ptr::addr_eq(first, second) || (object_ref.is_resolved() && object_ref == second.object_ref())
}
