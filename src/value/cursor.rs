//! A cursor that tracks its own path and records type mismatches.
//!
//! Reading never fails: a field of the wrong type reads as absent, and the [`CursorState`] records the mismatch. A rule
//! therefore builds no path and handles no type error, and every malformed field that it reads is still reported.

use std::cell::RefCell;

use super::{ExpectedType, FieldPath, Map, PathSegment, TypeMismatch, Value, ValueType};
use crate::display::Quoted;

/// The number of type mismatches that one [`CursorState`] records. Once it is reached, every node counts as mismatched.
pub const MAX_TYPE_MISMATCHES: usize = 100;

/// The state that all cursors over one object share.
#[derive(Default)]
pub struct CursorState<'a> {
    /// The links of the nodes whose children were visited. A [`FieldPath`] is built from them only on demand.
    path_arena: RefCell<Vec<PathLink<'a>>>,
    type_mismatches: RefCell<Vec<TypeMismatch>>,
}

/// A cursor at one path in an object. The field at that path may be absent.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    state: &'a CursorState<'a>,
    value: Option<&'a Value<'a>>,
    link: PathLink<'a>,
    type_mode: TypeMode,
}

/// How a node treats a value of the wrong type.
#[derive(Clone, Copy, PartialEq)]
enum TypeMode {
    /// It is a type mismatch.
    Schema,
    /// It is absent. An empty list is absent too, because some tools write one for any empty value.
    Lenient,
    /// It is a type mismatch, but an empty list is absent.
    SchemalessStrict,
}

/// The last step of a path, with a link to the rest.
#[derive(Clone, Copy)]
struct PathLink<'a> {
    /// The index of the parent in the path arena.
    parent_index: usize,
    /// The list item of the parent at which `step` starts. It lets a long list be read without growing the arena.
    item_index: Option<usize>,
    step: PathStep<'a>,
}

#[derive(Clone, Copy)]
enum PathStep<'a> {
    Root,
    Dotted(&'a str),
    Key(&'a str),
    Index(usize),
}

impl PathLink<'_> {
    /// Compares strings by address. A false negative only adds a redundant link to the arena.
    fn is_identical_to(self, other: PathLink) -> bool {
        (self.parent_index, self.item_index) == (other.parent_index, other.item_index)
            && match (self.step, other.step) {
                (PathStep::Root, PathStep::Root) => true,
                (PathStep::Dotted(a), PathStep::Dotted(b)) | (PathStep::Key(a), PathStep::Key(b)) => std::ptr::eq(a, b),
                (PathStep::Index(a), PathStep::Index(b)) => a == b,
                _ => false,
            }
    }
}

impl<'a> CursorState<'a> {
    /// Returns a cursor at the root of `value`.
    pub fn root(&'a self, value: &'a Value<'a>) -> Node<'a> {
        let link = PathLink { parent_index: 0, item_index: None, step: PathStep::Root };
        Node { state: self, value: value.non_null(), link, type_mode: TypeMode::Schema }
    }

    /// Removes and returns the recorded type mismatches.
    pub fn take_type_mismatches(&self) -> Vec<TypeMismatch> {
        self.type_mismatches.take()
    }

    /// Returns the index of `link` in the arena. It is added unless it is the last link already.
    fn intern_link(&self, link: PathLink<'a>) -> usize {
        let mut path_arena = self.path_arena.borrow_mut();
        if !path_arena.last().is_some_and(|last| last.is_identical_to(link)) {
            path_arena.push(link);
        }
        path_arena.len() - 1
    }
}

impl<'a> Node<'a> {
    /// Returns the descendant at `dotted_path`, such as `image.tag`.
    pub fn get(self, dotted_path: &'a str) -> Node<'a> {
        let mut value = self.value;
        let mut offset = 0_usize;
        for key in dotted_path.as_bytes().split(|&byte| byte == b'.') {
            let Some(parent) = value else { break };
            if parent.as_map().is_none() {
                let parent_node = if offset == 0 {
                    self
                } else {
                    self.create_child(PathStep::Dotted(&dotted_path[..offset - 1]), value)
                };
                parent_node.record_type_mismatch(ExpectedType::Object);
            }
            value = self.filter_absent(parent.get(&dotted_path[offset..offset + key.len()]));
            offset += key.len() + 1;
        }
        self.create_child(PathStep::Dotted(dotted_path), value)
    }

    /// Returns the child named exactly `key`, which may contain dots.
    pub fn get_key(self, key: &'a str) -> Node<'a> {
        self.create_child(PathStep::Key(key), self.as_map().and_then(|map| map.get(key)))
    }

    /// Returns the items of a list. An absent list has none.
    pub fn items(self) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        let items = self.read_as(ExpectedType::List, Value::as_list).unwrap_or_default();
        let parent_index = if items.is_empty() { 0 } else { self.state.intern_link(self.link) };
        items.iter().enumerate().map(move |(index, item)| Node {
            value: item.non_null(),
            link: PathLink { parent_index, item_index: None, step: PathStep::Index(index) },
            ..self
        })
    }

    /// Returns the items of a list of strings.
    pub fn string_items(self) -> impl Iterator<Item = &'a str> + Clone {
        self.items().filter_map(Node::as_str)
    }

    /// Returns the non-null fields of an object, sorted by key.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let fields = self.as_map().into_iter().flat_map(Map::non_null_entries);
        fields.map(move |(key, value)| (key, self.create_child(PathStep::Key(key), Some(value))))
    }

    /// Like [`entries`](Self::entries), but also returns the null fields, as absent nodes.
    pub fn entries_with_nulls(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let fields = self.as_map().into_iter().flat_map(Map::iter);
        fields.map(move |(key, value)| (key, self.create_child(PathStep::Key(key), Some(value))))
    }

    /// Returns this node if its value is an object.
    pub fn as_object(self) -> Option<Node<'a>> {
        self.as_map().map(|_| self)
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.read_as(ExpectedType::String, Value::as_str)
    }

    /// Returns the string, or `""` if there is none.
    pub fn str_or_empty(self) -> &'a str {
        self.as_str().unwrap_or_default()
    }

    /// Returns the string, or `None` if it is [blank](Self::is_blank).
    pub fn non_blank_str(self) -> Option<&'a str> {
        self.as_str().filter(|string| !string.trim_start().is_empty())
    }

    /// Returns whether a string is absent or contains only whitespace.
    pub fn is_blank(self) -> bool {
        !self.is_opaque_string() && self.non_blank_str().is_none()
    }

    /// Returns whether the value is a withheld string. Such a string is not blank, and does not spell a boolean.
    pub fn is_opaque_string(self) -> bool {
        matches!(self.value, Some(Value::Opaque(opaque)) if opaque.value_type == ValueType::String)
    }

    pub fn as_i64(self) -> Option<i64> {
        self.read_as(ExpectedType::Integer, Value::as_i64)
    }

    pub fn as_bool(self) -> Option<bool> {
        self.read_as(ExpectedType::Bool, Value::as_bool)
    }

    pub fn is_true(self) -> bool {
        self.as_bool() == Some(true)
    }

    /// Returns whether a list is absent or has no items.
    pub fn is_empty_list(self) -> bool {
        self.items().len() == 0
    }

    /// Returns the value, without checking its type.
    pub fn value(self) -> Option<&'a Value<'a>> {
        self.value
    }

    pub fn is_present(self) -> bool {
        self.value.is_some()
    }

    /// Returns the string, sanitized for a message.
    pub fn quoted(self) -> Quoted<'a> {
        Quoted(self.str_or_empty())
    }

    /// Enters an object that has no schema. Inside it, a value of the wrong type reads as absent.
    pub fn schemaless(self) -> Node<'a> {
        Node { value: self.as_object().and_then(Node::value), type_mode: TypeMode::Lenient, ..self }
    }

    /// Stops recording type mismatches at and below this node, for a rule that reports them itself.
    pub fn lenient(self) -> Node<'a> {
        Node { type_mode: TypeMode::Lenient, ..self }
    }

    /// Records type mismatches again inside a schemaless object, where reading a value as absent would fail open.
    pub fn strict(self) -> Node<'a> {
        Node { type_mode: TypeMode::SchemalessStrict, ..self }
    }

    /// Records that this field is missing or not of the `expected` type.
    #[cold]
    pub fn record_type_mismatch(self, expected: ExpectedType) {
        if self.type_mode == TypeMode::Lenient || self.state.type_mismatches.borrow().len() >= MAX_TYPE_MISMATCHES {
            return;
        }
        let mismatch = TypeMismatch { path: self.path(), expected, actual: self.value.map(Value::value_type) };
        let mut mismatches = self.state.type_mismatches.borrow_mut();
        if !mismatches.contains(&mismatch) {
            mismatches.push(mismatch);
        }
    }

    /// Returns whether a type mismatch is recorded for this field or one of its ancestors.
    pub fn has_type_mismatch(self) -> bool {
        let mismatches = self.state.type_mismatches.borrow();
        match mismatches.len() {
            0 => false,
            MAX_TYPE_MISMATCHES.. => true,
            _ => {
                let path = self.path();
                mismatches.iter().any(|mismatch| path.starts_with(&mismatch.path))
            }
        }
    }

    /// Builds the path from the root to this node.
    pub fn path(self) -> FieldPath {
        let path_arena = self.state.path_arena.borrow();
        let mut segments = Vec::new();
        let mut link = self.link;
        loop {
            match link.step {
                PathStep::Root => return segments.into_iter().rev().collect(),
                PathStep::Dotted(keys) => segments.extend(keys.rsplit('.').map(|key| PathSegment::Key(key.into()))),
                PathStep::Key(key) => segments.push(PathSegment::Key(key.into())),
                PathStep::Index(index) => segments.push(PathSegment::Index(index)),
            }
            segments.extend(link.item_index.map(PathSegment::Index));
            link = path_arena[link.parent_index];
        }
    }

    fn create_child(self, step: PathStep<'a>, value: Option<&'a Value<'a>>) -> Node<'a> {
        let link = match self.link {
            PathLink { parent_index, step: PathStep::Index(index), .. } => {
                PathLink { parent_index, item_index: Some(index), step }
            }
            parent => PathLink { parent_index: self.state.intern_link(parent), item_index: None, step },
        };
        Node { value: self.filter_absent(value), link, ..self }
    }

    /// Returns `None` if `value` counts as absent in this node's type mode.
    fn filter_absent(self, value: Option<&'a Value<'a>>) -> Option<&'a Value<'a>> {
        match value? {
            Value::Null => None,
            Value::List(items) if items.is_empty() && self.type_mode != TypeMode::Schema => None,
            value => Some(value),
        }
    }

    fn as_map(self) -> Option<&'a Map<'a>> {
        self.read_as(ExpectedType::Object, Value::as_map)
    }

    fn read_as<T>(self, expected: ExpectedType, convert: impl FnOnce(&'a Value<'a>) -> Option<T>) -> Option<T> {
        let converted = convert(self.value?);
        if converted.is_none() {
            self.record_type_mismatch(expected);
        }
        converted
    }
}

impl From<Node<'_>> for FieldPath {
    fn from(node: Node) -> Self {
        node.path()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect_type_mismatches(json: &str, read_fields: impl FnOnce(Node)) -> Vec<String> {
        let object = Value::from_json(json.as_bytes()).unwrap();
        let state = CursorState::default();
        read_fields(state.root(&object));
        state.take_type_mismatches().iter().map(|mismatch| format!("{}: {mismatch}", mismatch.path)).collect()
    }

    #[test]
    fn absent_field_has_path() {
        let mismatches = collect_type_mismatches(r#"{"spec":{"hosts":[{},null]}}"#, |object| {
            let hosts = object.get("spec.hosts").items();
            let paths: Vec<_> = hosts.map(|host| host.get("tls.name").path().to_string()).collect();
            assert_eq!(paths, ["spec.hosts[0].tls.name", "spec.hosts[1].tls.name"]);
        });
        assert!(mismatches.is_empty());
    }

    #[test]
    fn path_arena_does_not_grow_with_list_items() {
        let (list, state) = (Value::from_json(br#"[{"a":1},{},{"b":[]}]"#).unwrap(), CursorState::default());
        for item in state.root(&list).items() {
            assert!(item.get("b").is_empty_list() && !item.get("c.d").is_present());
        }
        assert_eq!(state.path_arena.borrow().len(), 1);
    }

    #[test]
    fn type_mismatch_is_recorded_once_at_its_field() {
        let mismatches = collect_type_mismatches(r#"{"spec":{"image":"nginx","replicas":1.5}}"#, |object| {
            assert_eq!(object.get("spec.image.tag").as_str(), None);
            assert!(object.get("spec").get("image").get("repository").has_type_mismatch());
            assert_eq!(object.get("spec.replicas").as_i64(), None);
        });
        assert_eq!(
            mismatches,
            [
                "spec.image: must be an object, but is a string",
                "spec.replicas: must be an integer, but is a decimal number"
            ]
        );
    }

    #[test]
    fn wrong_type_is_absent_inside_schemaless_object() {
        let read_kind = |object: Node| assert_eq!(object.get("config").schemaless().get("cluster.kind").as_str(), None);
        assert!(collect_type_mismatches(r#"{"config":{"cluster":7}}"#, read_kind).is_empty());
        assert_eq!(
            collect_type_mismatches(r#"{"config":7}"#, read_kind),
            ["config: must be an object, but is an integer"]
        );
    }
}
