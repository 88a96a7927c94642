//! A parsed document, and its address in the source text.

use std::ops::Range;

use mcpg_policies::value::{PathSegment, Value};
use mcpg_yaml::ParseError;

/// A YAML or JSON document, or an item of a list.
#[derive(Clone, Debug)]
pub(crate) struct Document<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) address: DocumentAddress,
    /// Why kubectl rejects the document although it can be parsed, such as a duplicate key.
    pub(crate) strict_error: Option<Box<ParseError>>,
    pub(crate) representation: Representation,
}

/// How to parse a document again: parse `byte_range`, take the result at `document_index`, and follow `item_path`.
#[derive(Clone, Debug)]
pub(crate) struct DocumentAddress {
    pub(crate) byte_range: Range<usize>,
    pub(crate) document_index: usize,
    pub(crate) item_path: Vec<PathSegment>,
}

/// Which form of an object a document contains.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Representation {
    /// The object as its author wrote it.
    Manifest,
    /// The object as an API server stores it.
    Stored,
    /// The stored object, with the markers of a snapshot in place of the values that no rule reads.
    Redacted,
    /// Only the fields that lookups read, as in a snapshot of version `v1`.
    Masked,
}

impl<'a> Document<'a> {
    /// Creates the first document in `byte_range`, as a manifest.
    pub(crate) fn new(value: Value<'a>, byte_range: Range<usize>) -> Self {
        let address = DocumentAddress { byte_range, document_index: 0, item_path: Vec::new() };
        Document { value, address, strict_error: None, representation: Representation::Manifest }
    }

    /// Returns whether the document has a `kind` or an `apiVersion`, and is therefore meant to be an object.
    pub(crate) fn has_type_field(&self) -> bool {
        self.value.get("kind").is_some() || self.value.get("apiVersion").is_some()
    }

    /// Returns whether the document has content, but lacks a `kind` or an `apiVersion`.
    pub(crate) fn is_incomplete(&self) -> bool {
        let is_empty = self.value.as_map().is_some_and(|fields| fields.iter().len() == 0);
        !is_empty && ["apiVersion", "kind"].iter().any(|key| self.value.get_non_empty_str(key).is_none())
    }
}

impl DocumentAddress {
    /// Returns whether `byte_range` contains the entire list that this document is an item of.
    ///
    /// An item of a list that was split has its own range, and at most the index 0 as its `item_path`.
    pub(crate) fn is_in_unsplit_list(&self) -> bool {
        self.item_path.len() > 1
    }
}
