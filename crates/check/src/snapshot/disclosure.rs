//! An object whose values start out opaque, and are disclosed as they are read.

use std::collections::HashSet;
use std::sync::Arc;

use mcpg_policies::value::{FieldPath, Opaque, PathSegment, Value, ValueType, track_opaque_reads};

use crate::opaque::OpaqueSet;

/// A key that no rule names, and that sorts before all others. A reader that reads its value reads every field.
const CANARY_KEY: &str = "\0";

/// Whether the scalars in a mapping are disclosed to a reader that reads all its strings, whatever their keys.
#[derive(Clone, Copy)]
pub(super) enum Enumeration<'a> {
    Discloses,
    /// Only those for whose path the predicate is true.
    DisclosesOnly(&'a dyn Fn(&FieldPath) -> bool),
}

pub(super) struct Disclosure<'o> {
    original: &'o Value<'o>,
    /// `original`, with an opaque value in place of each part that is not disclosed.
    pub(super) redacted: Value<'o>,
}

impl<'o> Disclosure<'o> {
    /// Discloses only the keys and the list lengths of the containers of `original` that `structure` has too.
    pub(super) fn new(original: &'o Value<'o>, structure: &Value) -> Self {
        Disclosure { original, redacted: withhold_outside(original, Some(structure)) }
    }

    /// Discloses the entire value at `dotted_path`, if there is one.
    pub(super) fn disclose_field(&mut self, dotted_path: &str) {
        if let Some(value) = self.original.get_path(dotted_path) {
            self.redacted.set(&FieldPath::from_dotted(dotted_path), value.clone());
        }
    }

    /// Discloses what `read_object` reads, and calls it again until it reads nothing new.
    ///
    /// A container discloses its keys or its length. A scalar is replaced by the result of `disclose_scalar`, if any.
    pub(super) fn disclose_reads(
        &mut self,
        enumeration: Enumeration,
        read_object: impl Fn(&Value),
        disclose_scalar: impl Fn(&FieldPath, &'o Value<'o>) -> Option<Value<'o>>,
    ) {
        let mut visited_paths = HashSet::new();
        loop {
            let with_canaries =
                matches!(enumeration, Enumeration::DisclosesOnly(_)).then(|| add_canaries(&self.redacted));
            let object = with_canaries.as_ref().unwrap_or(&self.redacted);
            let ((), reads) = track_opaque_reads(|| read_object(object));
            let read_paths = OpaqueSet::new(&reads).find_paths(object);
            let enumerated_paths: HashSet<_> = read_paths.iter().filter_map(strip_canary_key).collect();

            let mut has_changed = false;
            for path in read_paths.iter().filter(|&path| visited_paths.insert(path.clone())) {
                let segments = path.segments();
                let disclosed = match self.original.find_path(segments) {
                    Some(value @ (Value::List(_) | Value::Map(_))) => Some(withhold_outside(value, Some(&Value::Null))),
                    Some(scalar)
                        if let Enumeration::DisclosesOnly(is_disclosed) = enumeration
                            && (0..segments.len()).any(|length| enumerated_paths.contains(&segments[..length])) =>
                    {
                        is_disclosed(path).then(|| scalar.clone())
                    }
                    scalar => scalar.and_then(|scalar| disclose_scalar(path, scalar)),
                };
                if let Some(disclosed) = disclosed {
                    self.redacted.set(path, disclosed);
                    has_changed = true;
                }
            }
            if !has_changed {
                return;
            }
        }
    }
}

/// Returns the opaque form of `value`, or `value` itself if its type and its length would give it away.
pub(super) fn withhold_value<'a>(value: &Value<'a>, redacted_url: Option<String>) -> Value<'a> {
    let is_trivial = match value {
        Value::Null | Value::Bool(_) | Value::Opaque(_) => true,
        Value::Int(_) | Value::Float(_) => false,
        Value::String(text) => matches!(text.trim(), "" | "true" | "false"),
        Value::List(items) => items.is_empty(),
        Value::Map(map) => map.iter().len() == 0,
    };
    if is_trivial {
        return value.clone();
    }
    let (value_type, json_len) = (value.value_type(), value.json_len());
    Value::Opaque(Arc::new(Opaque { value_type, json_len, redacted_url, is_distinct: false }))
}

/// Withholds `value`, unless it is a container and `structure` is not `None`. Its children are then treated likewise.
fn withhold_outside<'a>(value: &'a Value<'a>, structure: Option<&Value>) -> Value<'a> {
    match (value, structure) {
        (Value::List(items), Some(structure)) => {
            let item_structures = structure.as_list().unwrap_or_default();
            Value::List(
                items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| withhold_outside(item, item_structures.get(index)))
                    .collect(),
            )
        }
        (Value::Map(map), Some(structure)) => {
            Value::Map(map.iter().map(|(key, field)| (key, withhold_outside(field, structure.get(key)))).collect())
        }
        _ => withhold_value(value, None),
    }
}

/// Returns a copy of `value` in which each non-empty mapping also has an opaque string at [`CANARY_KEY`].
fn add_canaries<'a>(value: &'a Value<'a>) -> Value<'a> {
    match value {
        Value::List(items) => Value::List(items.iter().map(add_canaries).collect()),
        Value::Map(map) if map.iter().len() > 0 => {
            let canary = Opaque { value_type: ValueType::String, json_len: 0, redacted_url: None, is_distinct: false };
            let fields = map.iter().map(|(key, field)| (key, add_canaries(field)));
            Value::Map([(CANARY_KEY, Value::Opaque(Arc::new(canary)))].into_iter().chain(fields).collect())
        }
        _ => value.clone(),
    }
}

/// Returns the path of the mapping, if `path` is that of its canary.
fn strip_canary_key(path: &FieldPath) -> Option<&[PathSegment]> {
    match path.segments() {
        [mapping_path @ .., PathSegment::Key(key)] if key == CANARY_KEY => Some(mapping_path),
        _ => None,
    }
}
