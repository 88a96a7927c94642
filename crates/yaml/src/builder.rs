//! The interface between the loader and the trees that it builds.

use std::borrow::Cow;
use std::ops::Range;

use mcpg_policies::value::{Map, Value};

/// A tree that the loader can build. Each `span` is a byte range of the source text.
pub(crate) trait NodeBuilder<'a>: Clone {
    fn from_scalar(value: Value<'a>, span: Range<usize>) -> Self;
    fn from_items(items: Vec<Self>, span: Range<usize>) -> Self;
    /// If `fields` has duplicate keys, keeps the last.
    fn from_fields(fields: Vec<(Cow<'a, str>, Self)>, span: Range<usize>) -> Self;
    fn with_key_span(self, key_span: Range<usize>) -> Self;
    /// Returns the items of a list, or `Err(self)` for any other node.
    fn into_items(self) -> Result<Vec<Self>, Self>;
    fn into_fields(self) -> Option<Vec<(Cow<'a, str>, Self)>>;
    fn as_scalar(&self) -> Option<&Value<'a>>;
}

impl<'a> NodeBuilder<'a> for Value<'a> {
    fn from_scalar(value: Value<'a>, _: Range<usize>) -> Self {
        value
    }

    fn from_items(items: Vec<Self>, _: Range<usize>) -> Self {
        Value::List(items)
    }

    fn from_fields(fields: Vec<(Cow<'a, str>, Self)>, _: Range<usize>) -> Self {
        Value::Map(Map::from(fields))
    }

    fn with_key_span(self, _: Range<usize>) -> Self {
        self
    }

    fn into_items(self) -> Result<Vec<Self>, Self> {
        if let Value::List(items) = self { Ok(items) } else { Err(self) }
    }

    fn into_fields(self) -> Option<Vec<(Cow<'a, str>, Self)>> {
        if let Value::Map(map) = self { Some(map.into_iter().collect()) } else { None }
    }

    fn as_scalar(&self) -> Option<&Value<'a>> {
        (!matches!(self, Value::List(_) | Value::Map(_))).then_some(self)
    }
}
