//! The comments in the manifests pane that mark an object of the cluster pane as deleted.
//!
//! A mark is part of the pane's text, so drafts, share links and the undo history include it. The CLI reads it as any
//! other comment: a file must not be able to hide an object of the context from a check.

use std::collections::{BTreeSet, HashSet};

use mcpg_check::{InputError, Manifest, ManifestSet, ObjectRef, SourceFile, SourceLocation};
use mcpg_yaml::TextEdit;
use serde::Serialize;
use tsify::Tsify;

use crate::edit::PaneEdit;
use crate::object_ref::ObjectName;

/// What a mark starts with, at the start of a line. `KIND NAMESPACE/NAME` or `KIND NAME` follows.
const MARK_PREFIX: &str = "# playground: delete ";

/// The mark of one object.
#[derive(Clone, Serialize, Tsify)]
pub(crate) struct DeletionMark {
    #[serde(flatten)]
    object: ObjectName,
    /// Removes the mark.
    removal: Option<PaneEdit>,
    #[serde(skip)]
    location: SourceLocation,
}

/// Returns the marks in `source`.
pub(crate) fn parse_marks(source: &SourceFile) -> Vec<DeletionMark> {
    let parse_line = |line: &str| {
        let reference = line.strip_prefix(MARK_PREFIX)?.trim();
        let (kind, full_name) =
            reference.split_once(' ').map_or((reference, ""), |(kind, name)| (kind, name.trim_start()));
        let (namespace, name) =
            full_name.split_once('/').map_or((None, full_name), |(namespace, name)| (Some(namespace), name));
        let range = source.text().substr_range(line)?;
        Some(DeletionMark {
            object: ObjectRef { group: "", kind, namespace, name }.into(),
            removal: PaneEdit::new(source, TextEdit { range: range.start..range.end, replacement: String::new() }),
            location: source.locate_range(range.start..range.start + line.trim_end().len()),
        })
    };
    source.text().split_inclusive('\n').filter_map(parse_line).collect()
}

/// Returns the objects of `cluster` that a mark can name, sorted and without duplicates.
pub(crate) fn list_deletable_objects(cluster: &ManifestSet) -> impl Iterator<Item = ObjectName> {
    let object_refs: BTreeSet<_> = cluster.objects().iter().map(Manifest::object_ref).map(remove_group).collect();
    object_refs.into_iter().filter(|object_ref| !object_ref.name.is_empty()).map(ObjectName::from)
}

/// Returns the edit that adds a mark for `object` to `source`.
pub(crate) fn insert_mark(source: &SourceFile, object: &ObjectName) -> Option<PaneEdit> {
    let ObjectName { kind, namespace, name } = object;
    let full_name = namespace.as_ref().map_or_else(|| name.clone(), |namespace| format!("{namespace}/{name}"));
    // A line break in a name would end the comment.
    let reference = format!("{kind} {full_name}").replace(char::is_control, " ");
    let text = source.text();
    // A stream of JSON values cannot have a comment, and is recognized by its first character.
    let (offset, separator) = if text.trim_start().starts_with('{') { (text.len(), "\n---\n") } else { (0, "") };
    let replacement = format!("{separator}{MARK_PREFIX}{reference}\n");
    PaneEdit::new(source, TextEdit { range: offset..offset, replacement })
}

/// Returns the references of the objects of `cluster` that have one of `marks`.
///
/// # Errors
///
/// Returns an error for each mark whose object `cluster` lacks, or `manifests` declare.
pub(crate) fn resolve_marks<'a>(
    marks: &[DeletionMark],
    manifests: &ManifestSet,
    cluster: &'a ManifestSet,
) -> Result<HashSet<ObjectRef<'a>>, Vec<InputError>> {
    if marks.is_empty() {
        return Ok(HashSet::new());
    }
    let marked_refs: HashSet<_> = marks.iter().map(DeletionMark::object_ref).collect();
    let deleted_refs: HashSet<_> = cluster
        .objects()
        .iter()
        .map(Manifest::object_ref)
        .filter(|&object_ref| marked_refs.contains(&remove_group(object_ref)))
        .collect();
    let found_refs: HashSet<_> = deleted_refs.iter().copied().map(remove_group).collect();
    let declared_refs: HashSet<_> = manifests.objects().iter().map(Manifest::object_ref).map(remove_group).collect();
    let find_error = |mark: &DeletionMark| {
        let object = mark.object_ref();
        let message = if object.name.is_empty() {
            format!("this mark names no object. Write it as `{MARK_PREFIX}KIND NAMESPACE/NAME`")
        } else if !found_refs.contains(&object) {
            format!("{object} is marked as deleted, but is not in the Cluster pane. Correct or remove the mark")
        } else if declared_refs.contains(&object) {
            format!("{object} is marked as deleted, but is also in the Manifests pane. Remove the mark or the manifest")
        } else {
            return None;
        };
        Some(InputError::other(message).with_locations([mark.location.clone()]))
    };
    let errors: Vec<_> = marks.iter().filter_map(find_error).collect();
    if errors.is_empty() { Ok(deleted_refs) } else { Err(errors) }
}

impl DeletionMark {
    /// Returns the reference of the marked object. A mark names no API group.
    fn object_ref(&self) -> ObjectRef<'_> {
        let ObjectName { kind, namespace, name } = &self.object;
        ObjectRef { group: "", kind, namespace: namespace.as_deref(), name }
    }
}

fn remove_group(object_ref: ObjectRef) -> ObjectRef {
    ObjectRef { group: "", ..object_ref }
}
