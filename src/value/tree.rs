//! The JSON value type.

use std::borrow::Cow;
use std::sync::Arc;

use super::{FieldPath, Opaque, PathSegment, ValueType};
use crate::syntax::prefix::find_prefix_entries;

/// A JSON value. Strings without escape sequences are borrowed from the input.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    /// Any number that is not an `i64`, as in Kubernetes.
    Float(f64),
    String(Cow<'a, str>),
    List(Vec<Value<'a>>),
    Map(Map<'a>),
    /// A value whose contents are withheld.
    Opaque(Arc<Opaque>),
}

/// The fields of an object, sorted by key so that their order in the input cannot affect a result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map<'a>(Vec<(Cow<'a, str>, Value<'a>)>);

impl<'a> Value<'a> {
    /// Returns the field `key`, or `None` if it is absent or null.
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.as_map()?.get(key)?.non_null()
    }

    /// Returns the field at `dotted_path`, such as `metadata.name`, or `None` if it is absent or null.
    pub fn get_path(&self, dotted_path: &str) -> Option<&Value<'a>> {
        dotted_path.split('.').try_fold(self, Value::get)
    }

    /// Returns the value at `path`, or `None` if it is absent or a null field.
    pub fn find_path(&self, path: &[PathSegment]) -> Option<&Value<'a>> {
        path.iter().try_fold(self, |parent, segment| match segment {
            PathSegment::Key(key) => parent.get(key),
            PathSegment::Index(index) => parent.as_list()?.get(*index),
        })
    }

    /// Returns the string at `dotted_path`.
    pub fn get_str(&self, dotted_path: &str) -> Option<&str> {
        self.get_path(dotted_path)?.as_str()
    }

    /// Returns the string at `dotted_path`, or `None` if it is empty.
    pub fn get_non_empty_str(&self, dotted_path: &str) -> Option<&str> {
        self.get_str(dotted_path).filter(|string| !string.is_empty())
    }

    /// Returns `None` if this value is null.
    pub fn non_null(&self) -> Option<&Self> {
        (!matches!(self, Value::Null)).then_some(self)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::String(string) => Some(string),
            Value::Opaque(opaque) => opaque.read_str(),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Value::Bool(boolean) => Some(*boolean),
            Value::Opaque(opaque) => opaque.read_as(&[]),
            _ => None,
        }
    }

    /// Returns the integer. As in the API server, `3.0` is an integer. One outside the range of `i64` saturates.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Value::Int(number) => Some(number),
            Value::Float(number) if number.trunc() == number => Some(number as i64),
            Value::Opaque(ref opaque) => opaque.read_as(&[ValueType::Integer, ValueType::Float]),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Value<'a>]> {
        match self {
            Value::List(items) => Some(items),
            Value::Opaque(opaque) => opaque.read_as(&[ValueType::List]),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map<'a>> {
        match self {
            Value::Map(map) => Some(map),
            Value::Opaque(opaque) => opaque.read_as(&[ValueType::Object]),
            _ => None,
        }
    }

    pub fn value_type(&self) -> ValueType {
        match self {
            Value::Null => ValueType::Null,
            Value::Bool(_) => ValueType::Bool,
            Value::Int(_) => ValueType::Integer,
            Value::Float(_) => ValueType::Float,
            Value::String(_) => ValueType::String,
            Value::List(_) => ValueType::List,
            Value::Map(_) => ValueType::Object,
            Value::Opaque(opaque) => opaque.value_type,
        }
    }

    /// Compares two values, treating a null field as equal to an absent one.
    pub fn semantic_eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::List(left), Value::List(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(a, b)| a.semantic_eq(b))
            }
            (Value::Map(left), Value::Map(right)) => left.semantic_eq_ignoring(right, &[]),
            _ => self == other,
        }
    }

    /// Sets the field at `path` to `value`, and creates missing parent objects. Does nothing if a list index in `path`
    /// is out of range.
    pub fn set(&mut self, path: &FieldPath, value: Value<'a>) {
        if let Some(target) = self.get_or_insert(path.segments()) {
            *target = value;
        }
    }

    /// Returns the field at `path`, after inserting null and its parent objects if it is absent. Returns `None` if a
    /// parent has another type, or a list index is out of range.
    pub fn get_or_insert(&mut self, path: &[PathSegment]) -> Option<&mut Value<'a>> {
        path.iter().try_fold(self, |parent, segment| {
            if matches!((&*parent, segment), (Value::Null, PathSegment::Key(_))) {
                *parent = Value::Map(Map::default());
            }
            match (parent, segment) {
                (Value::Map(map), PathSegment::Key(key)) => Some(map.entry(key.clone())),
                (Value::List(items), PathSegment::Index(index)) => items.get_mut(*index),
                _ => None,
            }
        })
    }

    /// Returns a deep copy that owns its strings.
    pub fn to_static(&self) -> Value<'static> {
        match self {
            Value::Null => Value::Null,
            Value::Bool(boolean) => Value::Bool(*boolean),
            Value::Int(number) => Value::Int(*number),
            Value::Float(number) => Value::Float(*number),
            Value::String(string) => Value::from(string.to_string()),
            Value::List(items) => Value::List(items.iter().map(Value::to_static).collect()),
            Value::Map(map) => {
                Value::Map(Map(map.iter().map(|(key, value)| (key.to_owned().into(), value.to_static())).collect()))
            }
            Value::Opaque(opaque) => Value::Opaque(Arc::clone(opaque)),
        }
    }

    /// Returns the first path at which lists and objects are nested more than `max_depth` levels deep.
    pub fn find_path_exceeding_depth(&self, max_depth: usize) -> Option<FieldPath> {
        match self {
            Value::List(_) | Value::Map(_) if max_depth == 0 => Some(FieldPath::default()),
            Value::List(items) => items.iter().enumerate().find_map(|(index, item)| {
                Some(item.find_path_exceeding_depth(max_depth - 1)?.prepend(PathSegment::Index(index)))
            }),
            Value::Map(map) => map.iter().find_map(|(key, value)| {
                Some(value.find_path_exceeding_depth(max_depth - 1)?.prepend(PathSegment::Key(key.into())))
            }),
            _ => None,
        }
    }
}

impl<'a> Map<'a> {
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        // String equality compares lengths first, so a linear scan is faster than a binary search on a small map.
        if self.0.len() <= 16 {
            return self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value);
        }
        self.search_key(key).ok().map(|index| &self.0[index].1)
    }

    /// Returns the value of the longest key that is a prefix of `text`. Null fields are skipped.
    pub fn get_by_longest_prefix(&self, text: &str) -> Option<&Value<'a>> {
        find_prefix_entries(&self.0, text).find_map(|(_, value)| value.non_null())
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value<'a>> {
        self.search_key(key).ok().map(|index| &mut self.0[index].1)
    }

    /// Returns the field `key`, after inserting null if it is absent.
    pub fn entry(&mut self, key: impl Into<Cow<'a, str>>) -> &mut Value<'a> {
        let key = key.into();
        let index = self.search_key(&key).unwrap_or_else(|index| {
            self.0.insert(index, (key, Value::Null));
            index
        });
        &mut self.0[index].1
    }

    pub fn remove(&mut self, key: &str) -> Option<Value<'a>> {
        self.search_key(key).ok().map(|index| self.0.remove(index).1)
    }

    pub fn retain(&mut self, mut predicate: impl FnMut(&str, &mut Value<'a>) -> bool) {
        self.0.retain_mut(|(key, value)| predicate(key, value));
    }

    /// Returns all fields, including null ones.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value<'a>)> {
        self.0.iter().map(|(key, value)| (key.as_ref(), value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut Value<'a>)> {
        self.0.iter_mut().map(|(key, value)| (&**key, value))
    }

    /// Returns the fields that are not null.
    pub fn non_null_entries(&self) -> impl Iterator<Item = (&str, &Value<'a>)> {
        self.iter().filter(|(_, value)| value.non_null().is_some())
    }

    /// Like [`Value::semantic_eq`], but skips the fields in `ignored_keys`.
    pub fn semantic_eq_ignoring(&self, other: &Map, ignored_keys: &[&str]) -> bool {
        let mut right = other.non_null_entries().filter(|(key, _)| !ignored_keys.contains(key));
        let mut left = self.non_null_entries().filter(|(key, _)| !ignored_keys.contains(key));
        left.all(|(key, value)| right.next().is_some_and(|(k, v)| key == k && value.semantic_eq(v)))
            && right.next().is_none()
    }

    fn search_key(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(name, _)| name.as_ref().cmp(key))
    }
}

/// Keeps the last of several fields with the same key.
impl<'a> From<Vec<(Cow<'a, str>, Value<'a>)>> for Map<'a> {
    fn from(mut fields: Vec<(Cow<'a, str>, Value<'a>)>) -> Self {
        if !fields.is_sorted_by(|(a, _), (b, _)| a < b) {
            fields.reverse();
            fields.sort_by(|(a, _), (b, _)| a.cmp(b));
            fields.dedup_by(|(a, _), (b, _)| a == b);
        }
        Map(fields)
    }
}

impl<'a, K: Into<Cow<'a, str>>> FromIterator<(K, Value<'a>)> for Map<'a> {
    fn from_iter<I: IntoIterator<Item = (K, Value<'a>)>>(fields: I) -> Self {
        Map::from(fields.into_iter().map(|(key, value)| (key.into(), value)).collect::<Vec<_>>())
    }
}

impl<'a> IntoIterator for Map<'a> {
    type Item = (Cow<'a, str>, Value<'a>);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(string: &'a str) -> Self {
        Value::String(string.into())
    }
}

impl From<String> for Value<'_> {
    fn from(string: String) -> Self {
        Value::String(string.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::track_opaque_reads;
    use crate::violation::Fingerprint;

    fn parse_json(json: &str) -> Value<'_> {
        Value::from_json(json.as_bytes()).unwrap()
    }

    #[test]
    fn map_sorts_fields_and_keeps_last_duplicate() {
        assert_eq!(parse_json(r#"{"b":1,"a":2,"b":3}"#).to_json(), r#"{"a":2,"b":3}"#);
    }

    #[test]
    fn null_field_equals_absent_field() {
        assert!(parse_json(r#"{"a":[{"b":null}],"c":null}"#).semantic_eq(&parse_json(r#"{"a":[{}]}"#)));
        assert!(!parse_json(r#"{"a":1}"#).semantic_eq(&parse_json(r#"{"a":1,"b":1}"#)));
        assert!(!parse_json("[null]").semantic_eq(&parse_json("[]")));
    }

    #[test]
    fn set_creates_parents_and_keeps_other_fields() {
        let mut object = parse_json(r#"{"metadata":{"labels":null,"name":"a"}}"#);
        object.set(&FieldPath::from_dotted("metadata.labels.team"), "search".into());
        assert_eq!(object.to_json(), r#"{"metadata":{"labels":{"team":"search"},"name":"a"}}"#);
    }

    #[test]
    fn opaque_read_is_recorded_only_when_contents_are_needed() {
        let opaque = Opaque { value_type: ValueType::String, json_len: 9, redacted_url: None, is_distinct: false };
        let value = Value::Opaque(Arc::new(opaque));
        let (description, reads) = track_opaque_reads(|| (value.value_type(), value.json_len(), value.as_map()));
        assert_eq!((description, reads.len()), ((ValueType::String, 9, None), 0));
        let (_, reads) = track_opaque_reads(|| (value.as_str(), Fingerprint::new(&value)));
        assert_eq!(reads.len(), 2);
    }

    #[test]
    fn depth_check_returns_first_path_over_limit() {
        let object = parse_json(r#"{"a":1,"b":[0,{"c":[]}]}"#);
        assert_eq!(object.find_path_exceeding_depth(4), None);
        assert_eq!(object.find_path_exceeding_depth(3).unwrap().to_string(), "b[1].c");
    }
}
