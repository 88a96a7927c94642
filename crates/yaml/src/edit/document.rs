//! Plans text edits, and verifies them by parsing the result.

use std::cmp::Reverse;
use std::ops::Range;

use mcpg_policies::value::Value;

use super::field_edit::FieldEdit;
use super::notation::Notation;
use super::planner::Planner;
use super::text_edit::{TextEdit, apply_edits, apply_edits_in_range};
use crate::load::{LoadedDocuments, load};
use crate::spanned::SpannedValue;
use crate::write::Layout;

/// The number of parses that [`EditableDocument::plan_edits`] may spend on telling valid edits from invalid ones.
const MAX_VERIFICATIONS: usize = 128;

/// One document of a text, whose fields can be edited.
///
/// An edit is returned only if the edited text parses to exactly the edited value. So there is none for a value that an
/// alias shares, or in a layout that is not supported.
///
/// ```
/// use mcpg_policies::value::{FieldPath, Value};
/// use mcpg_yaml::{EditOperation, EditableDocument, FieldEdit};
///
/// let text = "spec:\n  replicas: 8 # launch week\n";
/// let document = EditableDocument::parse(text, 0..text.len()).unwrap();
/// let edit = FieldEdit { path: FieldPath::from_dotted("spec.replicas"), operation: EditOperation::Set(Value::Int(3)) };
/// assert_eq!(document.apply_edit(edit).unwrap(), "spec:\n  replicas: 3 # launch week\n");
/// ```
pub struct EditableDocument<'a> {
    text: &'a str,
    byte_range: Range<usize>,
    /// Null if the document is empty.
    value: Value<'a>,
    root: Option<SpannedValue<'a>>,
    notation: Notation,
}

/// An edit that is not verified yet.
struct Candidate<'a> {
    /// The index of `field_edit` in the argument of [`EditableDocument::plan_edits`].
    index: usize,
    field_edit: &'a FieldEdit<'a>,
    text_edit: TextEdit,
}

impl<'a> EditableDocument<'a> {
    /// Parses `byte_range` of `text`. Returns `None` if it is invalid or has several documents. It may be empty.
    pub fn parse(text: &'a str, byte_range: Range<usize>) -> Option<Self> {
        let value = parse_value(text, byte_range.clone())?;
        let root = SpannedValue::parse_documents(text, byte_range.clone()).pop();
        let is_json = root.as_ref().is_some_and(|root| {
            text[root.span.clone()].strip_prefix('{').is_some_and(|fields| fields.trim_start().starts_with('"'))
        });
        Some(EditableDocument {
            text,
            byte_range,
            value,
            root,
            notation: Notation { layout: Layout::MANIFEST, is_json },
        })
    }

    /// Sets the key order of new mappings.
    pub fn with_layout(mut self, layout: Layout) -> Self {
        self.notation.layout = layout;
        self
    }

    /// Writes new values as JSON, also if the document has no key that shows it to be JSON.
    pub fn with_json_notation(mut self) -> Self {
        self.notation.is_json = true;
        self
    }

    /// Returns the parsed document, which is null if it is empty.
    pub fn value(&self) -> &Value<'a> {
        &self.value
    }

    /// Returns the document with its byte ranges, or `None` if it is empty.
    pub fn root(&self) -> Option<&SpannedValue<'a>> {
        self.root.as_ref()
    }

    /// Returns the full text with `edit` applied, or `None` if that is not possible.
    pub fn apply_edit(&self, edit: FieldEdit) -> Option<String> {
        apply_edits(self.text, &[self.plan_edits(&[edit]).pop()??])
    }

    /// Returns the text edit for each of `edits`, or `None` where there is none. Their offsets are relative to the start
    /// of the text. Each applies to the original document, and two can overlap.
    ///
    /// The edits are verified together, so the time is linear in the size of the document. If too many are invalid, the
    /// remaining ones are `None` too.
    pub fn plan_edits(&self, edits: &[FieldEdit]) -> Vec<Option<TextEdit>> {
        let planner =
            Planner { text: self.text, root: self.root.as_ref(), end: self.byte_range.end, notation: self.notation };
        let to_candidate =
            |(index, field_edit)| Some(Candidate { index, field_edit, text_edit: planner.plan_edit(field_edit)? });
        let mut candidates: Vec<_> = edits.iter().enumerate().filter_map(to_candidate).collect();
        // In this order, no edit changes the path of a later one.
        candidates.sort_by_key(|candidate| Reverse(&candidate.field_edit.path));

        let mut text_edits = vec![None; edits.len()];
        let mut pending_groups = vec![&candidates[..]];
        for _ in 0..MAX_VERIFICATIONS {
            match pending_groups.pop() {
                None | Some([]) => break,
                Some(group) if self.verify_candidates(group).is_some() => {
                    group.iter().for_each(|valid| text_edits[valid.index] = Some(valid.text_edit.clone()));
                }
                Some([_]) => {}
                Some(group) => pending_groups.extend(group.chunks(group.len().div_ceil(2))),
            }
        }
        text_edits
    }

    /// Returns `Some` if the text edits of `candidates` together have the effect of their field edits.
    fn verify_candidates(&self, candidates: &[Candidate]) -> Option<()> {
        let text_edits = candidates.iter().map(|candidate| &candidate.text_edit);
        let edited_text = apply_edits_in_range(self.text, self.byte_range.clone(), text_edits)?;
        let mut expected = self.value.clone();
        candidates.iter().try_for_each(|candidate| candidate.field_edit.apply_to(&mut expected))?;
        (parse_value(&edited_text, 0..edited_text.len())? == expected).then_some(())
    }
}

/// Returns the only document in `byte_range` of `text`, or null if there is none.
fn parse_value(text: &str, byte_range: Range<usize>) -> Option<Value<'_>> {
    let mut documents = load(text, byte_range).and_then(LoadedDocuments::into_strict).ok()?;
    let document = documents.pop().unwrap_or_default();
    documents.is_empty().then_some(document)
}
