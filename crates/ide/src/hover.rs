//! Explains the key or the value at an offset.

use std::ops::Range;

use crate::document::Document;
use crate::field::{Field, Reference};
use crate::kinds::TypeFields;
use crate::markdown::{format_code, join_paragraphs};
use crate::resolve::resolve_parent;
use crate::rules::explain_rule;

/// The explanation of a key or a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The byte range of the key or the value.
    pub range: Range<usize>,
    pub markdown: String,
}

impl Document<'_> {
    /// Explains the field, the setting, the kind or the rule id at the byte `offset`. Returns `None` if it is unknown.
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let outline = self.parse_at(offset);
        let (node, scalar) = outline.find_cursor().filter(|(_, scalar)| !scalar.span.is_empty())?;
        let (text, parent) = (node.text()?, resolve_parent(self, node)?);
        let markdown = match parent.find_reference() {
            _ if parent.is_rule_map() => explain_rule(text, self.find_settings_text()),
            _ if scalar.has_colon => parent.find_field(text).as_ref().map(explain_field),
            Some(Reference::Rule(_)) => explain_rule(text, self.find_settings_text()),
            Some(Reference::Kind(type_fields)) => {
                let description =
                    Field::from_object(TypeFields { kind: Some(text), ..type_fields }, self.crds).description;
                description.map(|description| format!("{}\n\n{description}", format_code(text)))
            }
            Some(Reference::ApiVersion(_)) | None => None,
        };
        Some(Hover { range: scalar.span.clone(), markdown: markdown? })
    }
}

fn explain_field(field: &Field) -> String {
    let title = format!("{}: {}", format_code(field.name()), field.format_type());
    join_paragraphs([Some(title), field.format_documentation()])
}
