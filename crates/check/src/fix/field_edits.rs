//! Resolves the corrections of a fix against the object as its file declares it.

use std::cmp::Reverse;

use mcpg_policies::engine::{Correction, CorrectionKind, Fix};
use mcpg_policies::value::{FieldPath, PathSegment, Value};
use mcpg_yaml::{EditOperation, EditableDocument, FieldEdit, SpannedValue};

use super::declaration::Declaration;
use crate::locate::Locator;
use crate::manifest::Manifest;
use crate::source::{SourceFile, SourceOrigin};

/// A fix whose corrections apply to the declaration of its object.
pub(crate) struct ResolvedFix<'f> {
    pub(crate) fix: &'f Fix,
    /// One for each correction. The paths start at the object.
    pub(crate) edits: Vec<FieldEdit<'static>>,
}

/// One object in each stage between its file and admission.
pub(crate) struct DeclaredObject<'a, 'd> {
    locator: &'d Locator<'a>,
    source: &'a SourceFile,
    object: &'d Manifest<'d>,
    text: &'d str,
    declared_root: &'d SpannedValue<'d>,
    declared_value: &'d Value<'d>,
    /// The output of kustomize. `None` if the object is not rendered.
    rendered_value: Option<Value<'a>>,
}

impl<'a: 'd, 'd> DeclaredObject<'a, 'd> {
    /// `object` was parsed from `source`, and `document` from `declaration`.
    pub(crate) fn new(
        locator: &'d Locator<'a>,
        source: &'a SourceFile,
        object: &'d Manifest<'d>,
        Declaration { file, address }: &Declaration<'a>,
        document: &'d EditableDocument<'d>,
    ) -> Option<Self> {
        let rendered_value = match source.origin {
            SourceOrigin::Rendered(_) => {
                let loaded = mcpg_yaml::load_documents(source.text(), object.address.byte_range.clone()).ok()?;
                Some(loaded.documents.first()?.find_path(&object.address.item_path)?.clone())
            }
            _ => None,
        };
        Some(DeclaredObject {
            locator,
            source,
            object,
            text: file.text(),
            declared_root: document.root()?.find_path(&address.item_path).ok()?,
            declared_value: document.value().find_path(&address.item_path)?,
            rendered_value,
        })
    }

    /// Returns the object as Flux or kubectl reads it: rendered, but without variables, a namespace or defaults.
    pub(crate) fn deployed_value(&self) -> &Value<'d> {
        self.rendered_value.as_ref().unwrap_or(self.declared_value)
    }

    /// Returns `None` if a correction of `fix` does not apply, or if the file does not determine its field.
    pub(crate) fn resolve_fix<'f>(&self, fix: &'f Fix) -> Option<ResolvedFix<'f>> {
        let edits: Vec<_> =
            fix.corrections.iter().map(|correction| self.resolve_correction(correction)).collect::<Option<_>>()?;
        let is_determined = |edit| !self.is_changed_by_kustomize(edit) && !self.is_changed_by_variable(edit);
        (!edits.is_empty() && edits.iter().all(is_determined)).then_some(ResolvedFix { fix, edits })
    }

    fn resolve_correction(&self, Correction { path, kind }: &Correction) -> Option<FieldEdit<'static>> {
        let field = self.declared_value.find_path(path.segments());
        let operation = match kind {
            CorrectionKind::Set(value) => EditOperation::Set(value.into()),
            CorrectionKind::Append(item) => EditOperation::Append(vec![item.into()]),
            CorrectionKind::ReplaceText { offset, old, new } => {
                let range = *offset..offset + old.len();
                (field?.as_str()?.get(range.clone())? == old).then(|| EditOperation::Splice(range, new.clone()))?
            }
            CorrectionKind::Quote => {
                let scalar = self.declared_root.find_path(path.segments()).ok()?;
                matches!(field?, Value::Bool(_) | Value::Int(_) | Value::Float(_))
                    .then(|| EditOperation::Set(self.text[scalar.span.clone()].to_owned().into()))?
            }
            CorrectionKind::Unquote => EditOperation::Set(parse_json_scalar(field?.as_str()?)?),
            CorrectionKind::Rename(key) => EditOperation::Rename(key.clone()),
            CorrectionKind::Remove => EditOperation::Remove,
            CorrectionKind::RemoveDuplicate => {
                let [list_path @ .., PathSegment::Index(index)] = path.segments() else { return None };
                let earlier_items = self.declared_value.find_path(list_path)?.as_list()?.get(..*index)?;
                earlier_items.contains(field?).then_some(EditOperation::Remove)?
            }
        };
        Some(FieldEdit { path: path.clone(), operation })
    }

    fn is_changed_by_kustomize(&self, FieldEdit { path, operation }: &FieldEdit) -> bool {
        let Some(rendered_value) = &self.rendered_value else { return false };
        // A patch can replace or reorder a list, so the outermost item is compared as a whole.
        let segments = path.segments();
        let item_depth = segments.iter().position(|segment| matches!(segment, PathSegment::Index(_)));
        let compared_path = item_depth.map_or(segments, |depth| &segments[..=depth]);
        let patched_path = match (operation, segments) {
            // A JSON patch selects the later items by their indexes.
            (EditOperation::Remove, [list_path @ .., PathSegment::Index(_)]) if compared_path == segments => list_path,
            _ => compared_path,
        };
        self.declared_value.find_path(compared_path) != rendered_value.find_path(compared_path)
            || self.locator.is_patched(self.source, self.object, patched_path)
    }

    fn is_changed_by_variable(&self, FieldEdit { path, operation }: &FieldEdit) -> bool {
        let declared_field = self.declared_value.find_path(path.segments());
        match operation {
            // The schema has pruned the field, and its value does not change.
            EditOperation::Rename(_) => false,
            _ if self.has_unknown_value(path) => true,
            EditOperation::Remove => declared_field.is_some_and(|field| field.to_json().contains("${")),
            _ => declared_field.is_some_and(|field| Some(field) != self.object.value.find_path(path.segments())),
        }
    }

    fn has_unknown_value(&self, path: &FieldPath) -> bool {
        self.object.unknown_fields.as_ref().is_some_and(|fields| fields.has_path_under(path))
    }
}

/// Returns the number or the boolean whose canonical JSON is `text`. YAML reads other spellings differently: `010` is 8.
fn parse_json_scalar(text: &str) -> Option<Value<'static>> {
    let value = Value::from_json(text.as_bytes()).ok()?;
    (matches!(value, Value::Bool(_) | Value::Int(_) | Value::Float(_)) && value.to_json() == text)
        .then(|| value.to_static())
}

/// Returns `edits` without duplicates, in an order in which none changes the path or the offset of a later one.
pub(crate) fn merge_edits<'e>(edits: impl Iterator<Item = &'e FieldEdit<'static>>) -> Vec<FieldEdit<'static>> {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|edit| {
        let offset = if let EditOperation::Splice(range, _) = &edit.operation { range.start } else { 0 };
        Reverse((&edit.path, offset))
    });
    edits.dedup();
    edits.into_iter().cloned().collect()
}
