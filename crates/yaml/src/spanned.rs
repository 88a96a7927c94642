//! A YAML tree with byte ranges. Building it takes a second parse, so callers do that only to locate a field.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use mcpg_policies::value::{PathSegment, Value};

use crate::builder::NodeBuilder;
use crate::load::load;

/// A value with its byte range in the source text. An alias has the range of its anchor's value.
#[derive(Clone, Debug)]
pub struct SpannedValue<'a> {
    /// The range of the key, or `None` for a list item or a document.
    pub key_span: Option<Range<usize>>,
    /// The range of the value. For a block list or mapping, it extends to the next token, including any comments.
    pub span: Range<usize>,
    content: Content<'a>,
}

#[derive(Clone, Debug)]
enum Content<'a> {
    Scalar(Value<'a>),
    List(Vec<SpannedValue<'a>>),
    Map(BTreeMap<Cow<'a, str>, SpannedValue<'a>>),
}

impl<'a> SpannedValue<'a> {
    /// Returns the non-empty documents in `byte_range` of `text`, or no documents if that range cannot be parsed.
    pub fn parse_documents(text: &'a str, byte_range: Range<usize>) -> Vec<Self> {
        load(text, byte_range).map(|loaded| loaded.documents).unwrap_or_default()
    }

    /// Returns the value of `key`, or `None` if it is absent or this is not a mapping.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?.get(key)
    }

    /// Returns the values of a mapping in key order. Any other value has none.
    pub fn fields(&self) -> impl Iterator<Item = &Self> {
        self.as_map().into_iter().flat_map(BTreeMap::values)
    }

    /// Like [`fields`](Self::fields), with the key of each value.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.as_map().into_iter().flatten().map(|(key, value)| (key.as_ref(), value))
    }

    /// Returns the items of a list. Any other value has none.
    pub fn items(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    /// Returns `None` for a list or a mapping.
    pub fn as_scalar(&self) -> Option<&Value<'a>> {
        if let Content::Scalar(value) = &self.content { Some(value) } else { None }
    }

    /// Returns the string at `dotted_path`, such as `metadata.name`.
    pub fn get_str(&self, dotted_path: &str) -> Option<&str> {
        dotted_path.split('.').try_fold(self, Self::get)?.as_scalar()?.as_str()
    }

    /// Returns the value at `path`, or `Err` with its nearest existing ancestor.
    pub fn find_path(&self, path: &[PathSegment]) -> Result<&Self, &Self> {
        path.iter().try_fold(self, |parent, segment| match segment {
            PathSegment::Key(key) => parent.get(key).ok_or(parent),
            PathSegment::Index(index) => parent.items().get(*index).ok_or(parent),
        })
    }

    fn as_map(&self) -> Option<&BTreeMap<Cow<'a, str>, Self>> {
        if let Content::Map(fields) = &self.content { Some(fields) } else { None }
    }
}

impl<'a> NodeBuilder<'a> for SpannedValue<'a> {
    fn from_scalar(value: Value<'a>, span: Range<usize>) -> Self {
        SpannedValue { key_span: None, span, content: Content::Scalar(value) }
    }

    fn from_items(items: Vec<Self>, span: Range<usize>) -> Self {
        SpannedValue { key_span: None, span, content: Content::List(items) }
    }

    fn from_fields(fields: Vec<(Cow<'a, str>, Self)>, span: Range<usize>) -> Self {
        let mut fields_by_key = BTreeMap::new();
        fields_by_key.extend(fields);
        SpannedValue { key_span: None, span, content: Content::Map(fields_by_key) }
    }

    fn with_key_span(self, key_span: Range<usize>) -> Self {
        SpannedValue { key_span: Some(key_span), ..self }
    }

    fn into_items(self) -> Result<Vec<Self>, Self> {
        if let Content::List(items) = self.content { Ok(items) } else { Err(self) }
    }

    fn into_fields(self) -> Option<Vec<(Cow<'a, str>, Self)>> {
        if let Content::Map(fields) = self.content { Some(fields.into_iter().collect()) } else { None }
    }

    fn as_scalar(&self) -> Option<&Value<'a>> {
        SpannedValue::as_scalar(self)
    }
}
