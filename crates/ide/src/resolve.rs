//! Finds the [`Field`] that a position in a document belongs to.

use mcpg_yaml::MAX_NESTING;

use crate::document::{Document, DocumentKind};
use crate::field::Field;
use crate::kinds::TypeFields;
use crate::outline::Node;

/// Returns the field whose value contains `node`: the mapping of a key, or the field or the item of a scalar value.
///
/// Returns `None` if `node` is nested deeper than a valid document can be.
pub(crate) fn resolve_parent<'a>(document: &Document<'a>, node: Node<'a>) -> Option<Field<'a>> {
    let mut ancestors: Vec<_> = node.ancestors().take(MAX_NESTING + 2).collect();
    let root = ancestors.pop().filter(|root| root.parent().is_none())?;
    let enter_object = |object: Node<'a>, inherited: TypeFields<'a>| {
        let type_fields = TypeFields {
            api_version: object.get_str("apiVersion").or(inherited.api_version),
            kind: object.get_str("kind").or(inherited.kind),
        };
        Field::from_object(type_fields, document.crds)
    };

    let mut field = match document.kind {
        DocumentKind::Manifests => enter_object(root, TypeFields::default()),
        kind => Field::from_document_kind(kind),
    };
    for ancestor in ancestors.into_iter().rev() {
        field = match (ancestor.text(), field.find_item_type_fields()) {
            (Some(key), _) => field.get_field(key),
            (None, Some(inherited)) => enter_object(ancestor, inherited),
            (None, None) => field.get_item(),
        };
        if field.is_case_object() {
            field = enter_object(ancestor, TypeFields::default());
        }
    }
    Some(field)
}
