//! Builds trees from the events of the YAML parser.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use base64::Engine;
use granit_parser::{Event, Marker, Parser, ScalarStyle, StrInput, StructureStyle, Tag};
use mcpg_policies::value::Value;

use crate::builder::NodeBuilder;
use crate::diagnose::{diagnose_syntax_error, find_tab_before};
use crate::error::{ParseError, ParseErrorKind};
use crate::limits::{MAX_ALIAS_BYTES, MAX_ALIAS_GROWTH, MAX_NESTING};
use crate::scalar::resolve_scalar;

/// The size that each node adds to an alias expansion, in addition to the length of its text.
const NODE_OVERHEAD_BYTES: usize = 8;

/// The documents in a range of a text.
#[derive(Clone, Debug)]
pub struct LoadedDocuments<T> {
    /// Empty documents are omitted.
    pub documents: Vec<T>,
    /// The first construct that the loader can parse but Kubernetes rejects, such as a duplicate key.
    pub strict_error: Option<ParseError>,
}

impl<T> LoadedDocuments<T> {
    /// Returns `documents`, or `strict_error` if there is one.
    pub fn into_strict(self) -> Result<Vec<T>, ParseError> {
        self.strict_error.map_or(Ok(self.documents), Err)
    }
}

/// Loads the documents in `byte_range` of `text`. All offsets in the result are relative to the start of `text`.
pub(crate) fn load<'a, T: NodeBuilder<'a>>(
    text: &'a str,
    byte_range: Range<usize>,
) -> Result<LoadedDocuments<T>, ParseError> {
    let options = granit_parser::options! { block_scalar_indent_at_least_one: true };
    let input = &text[byte_range.clone()];
    let mut loader = Loader {
        parser: Parser::new_from_str_with_options(input, options),
        input,
        base_offset: byte_range.start,
        anchors: HashMap::new(),
        open_keys: Vec::new(),
        loaded_bytes: 0,
        max_depth: 0,
        remaining_alias_bytes: (byte_range.len() * MAX_ALIAS_GROWTH).min(MAX_ALIAS_BYTES),
        strict_error: None,
    };
    let mut documents = Vec::new();
    loop {
        match loader.next_event()? {
            (Event::StreamEnd { .. }, _) => {
                return Ok(LoadedDocuments { documents, strict_error: loader.strict_error });
            }
            (event, span) if event.is_node() => {
                let document: T = loader.load_node(event, span, 0)?;
                if document.as_scalar() != Some(&Value::Null) {
                    documents.push(document);
                }
            }
            _ => {}
        }
    }
}

struct Loader<'a, T> {
    parser: Parser<'a, StrInput<'a>>,
    input: &'a str,
    /// The offset of `input` in the full text.
    base_offset: usize,
    /// Keyed by the parser's anchor id.
    anchors: HashMap<usize, AnchoredNode<T>>,
    /// The keys of the mappings that have not ended yet, with their offsets.
    open_keys: Vec<(Cow<'a, str>, usize)>,
    /// The total size of the loaded nodes, with aliases expanded.
    loaded_bytes: usize,
    /// The greatest depth reached inside the current node.
    max_depth: usize,
    remaining_alias_bytes: usize,
    strict_error: Option<ParseError>,
}

struct AnchoredNode<T> {
    node: T,
    expanded_bytes: usize,
    /// The number of nested lists and mappings in `node`.
    height: usize,
}

impl<'a, T: NodeBuilder<'a>> Loader<'a, T> {
    fn next_event(&mut self) -> Result<(Event<'a>, Range<usize>), ParseError> {
        let to_offset = |marker: &Marker| self.base_offset + marker.byte_offset().unwrap_or_default();
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, to_offset(&span.start)..to_offset(&span.end))),
            Some(Err(error)) => {
                let parser_offset = error.marker().byte_offset().unwrap_or_default();
                let ParseError { kind, offset } = diagnose_syntax_error(self.input, error.kind(), parser_offset);
                Err(ParseError::new(kind, self.base_offset + offset))
            }
            None => Err(ParseError::new(ParseErrorKind::UnexpectedEnd, self.base_offset)),
        }
    }

    /// Loads the node that starts with `event`. `depth` is the number of lists and mappings that contain it.
    fn load_node(&mut self, event: Event<'a>, span: Range<usize>, depth: usize) -> Result<T, ParseError> {
        let anchor_id = event.anchor_id();
        let previous_bytes = self.loaded_bytes;
        let previous_max_depth = std::mem::replace(&mut self.max_depth, depth);
        self.loaded_bytes += NODE_OVERHEAD_BYTES;
        let node = match event {
            Event::Scalar { value, style, tag, .. } => {
                T::from_scalar(self.load_scalar(value, style, tag.as_deref(), span.start), span)
            }
            Event::Alias { anchor_id, .. } => {
                self.expand_alias(anchor_id, depth).map_err(|kind| ParseError::new(kind, span.start))?
            }
            _ if depth == MAX_NESTING => return Err(ParseError::new(ParseErrorKind::NestingTooDeep, span.start)),
            // The parser accepts a tab before the first key or dash of a block, which Kubernetes rejects.
            Event::SequenceStart { style: StructureStyle::Block, .. }
            | Event::MappingStart { style: StructureStyle::Block, .. }
                if let Some(offset) = find_tab_before(self.input, span.start - self.base_offset) =>
            {
                return Err(ParseError::new(ParseErrorKind::TabInIndentation, self.base_offset + offset));
            }
            Event::SequenceStart { .. } => self.load_list(span.start, depth + 1)?,
            _ => self.load_mapping(span.start, depth + 1)?,
        };
        if let Some(anchor_id) = anchor_id {
            let (expanded_bytes, height) = (self.loaded_bytes - previous_bytes, self.max_depth - depth);
            self.anchors.insert(anchor_id, AnchoredNode { node: node.clone(), expanded_bytes, height });
        }
        self.max_depth = self.max_depth.max(previous_max_depth);
        Ok(node)
    }

    fn load_scalar(&mut self, text: Cow<'a, str>, style: ScalarStyle, tag: Option<&Tag>, offset: usize) -> Value<'a> {
        self.loaded_bytes += text.len();
        let resolved = match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")) {
            None if matches!(style, ScalarStyle::Plain { .. }) => resolve_scalar(&text),
            Some(Some(name)) if matches!(&*name, "bool" | "int" | "float" | "null") => resolve_scalar(&text),
            Some(Some(name)) if name == "binary" => {
                let bytes = base64::prelude::BASE64_STANDARD.decode(text.replace('\n', "")).ok();
                bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned().into())
            }
            _ => None,
        };
        if matches!(resolved, Some(Value::Float(number)) if !number.is_finite()) {
            self.strict_error.get_or_insert(ParseError::new(ParseErrorKind::NonFiniteNumber, offset));
        }
        resolved.unwrap_or(Value::String(text))
    }

    fn expand_alias(&mut self, anchor_id: usize, depth: usize) -> Result<T, ParseErrorKind> {
        // The parser rejects an undefined anchor, so an anchor is only absent while its node is being loaded.
        let AnchoredNode { node, expanded_bytes, height } =
            self.anchors.get(&anchor_id).ok_or(ParseErrorKind::RecursiveAlias)?;
        self.remaining_alias_bytes =
            self.remaining_alias_bytes.checked_sub(*expanded_bytes).ok_or(ParseErrorKind::AliasExpansionTooLarge)?;
        self.loaded_bytes += expanded_bytes;
        self.max_depth = depth + height;
        if self.max_depth > MAX_NESTING { Err(ParseErrorKind::NestingTooDeep) } else { Ok(node.clone()) }
    }

    fn load_list(&mut self, start_offset: usize, depth: usize) -> Result<T, ParseError> {
        self.max_depth = depth;
        let mut items = Vec::new();
        loop {
            match self.next_event()? {
                (Event::SequenceEnd { .. }, span) => return Ok(T::from_items(items, start_offset..span.end)),
                (event, span) => items.push(self.load_node(event, span, depth)?),
            }
        }
    }

    fn load_mapping(&mut self, start_offset: usize, depth: usize) -> Result<T, ParseError> {
        self.max_depth = depth;
        let mut fields = Vec::new();
        let first_key_index = self.open_keys.len();
        loop {
            let (event, key_span) = self.next_event()?;
            if matches!(event, Event::MappingEnd { .. }) {
                self.close_keys(first_key_index);
                return Ok(T::from_fields(fields, start_offset..key_span.end));
            }
            let is_merge_key = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let key = self.load_node(event, key_span.clone(), depth)?;
            let (event, value_span) = self.next_event()?;
            let value = self.load_node(event, value_span, depth)?;
            if is_merge_key {
                // In a list of mappings, the first takes precedence, so it is appended last.
                for mapping in value.into_items().unwrap_or_else(|mapping| vec![mapping]).into_iter().rev() {
                    let error = ParseError::new(ParseErrorKind::InvalidMergeValue, key_span.start);
                    fields.extend(mapping.into_fields().ok_or(error)?);
                }
            } else if let Some(key) = key.as_scalar().and_then(to_key_string) {
                self.open_keys.push((key.clone(), key_span.start));
                fields.push((key, value.with_key_span(key_span)));
            } else {
                self.strict_error.get_or_insert(ParseError::new(ParseErrorKind::InvalidKey, key_span.start));
            }
        }
    }

    /// Removes the keys from `first_key_index` on, which belong to one mapping, and records a duplicate among them.
    fn close_keys(&mut self, first_key_index: usize) {
        let keys = &mut self.open_keys[first_key_index..];
        keys.sort_unstable_by(|left, right| left.0.len().cmp(&right.0.len()).then_with(|| left.cmp(right)));
        if let Some([(key, first_key_offset), (_, offset)]) =
            keys.array_windows().find(|[(left, _), (right, _)]| left == right)
        {
            let kind = ParseErrorKind::DuplicateKey { key: key.to_string(), first_key_offset: *first_key_offset };
            self.strict_error.get_or_insert(ParseError::new(kind, *offset));
        }
        self.open_keys.truncate(first_key_index);
    }
}

/// Converts the scalar `key` to a string, or returns `None` if it is null.
fn to_key_string<'a>(key: &Value<'a>) -> Option<Cow<'a, str>> {
    match key {
        Value::String(string) => Some(string.clone()),
        Value::Null => None,
        scalar => Some(scalar.to_json().into()),
    }
}
