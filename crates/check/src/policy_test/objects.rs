//! Parses the objects of a test file's cases.

use std::collections::HashMap;
use std::sync::Arc;

use mcpg_schema::CrdRegistry;

use super::file::{CaseObject, TestCase, TestFile};
use crate::error::{InputError, InputErrorKind, TestError};
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::parse::{parse_inline_object, parse_source};
use crate::source::SourceFile;
use crate::substitution::Substitution;

/// Returns the file of each `object` and `oldObject` of `file`, in order. That of an inline object is `file` itself.
///
/// A request has the objects as the API server receives them, so `${…}` is literal text.
pub(super) fn list_sources(file: &TestFile, object_files: &HashMap<String, SourceFile>) -> Vec<SourceFile> {
    let substitution = Arc::new(Substitution::disabled());
    let get_source = |object: &CaseObject| match object {
        CaseObject::File(reference) => &object_files[&reference.path],
        CaseObject::Inline { .. } => &file.source,
    };
    iter_objects(file).map(|object| get_source(object).clone().with_substitution(Arc::clone(&substitution))).collect()
}

/// Parses `sources`, which [`list_sources`] returned for `file`. The set has exactly one object for each of them.
pub(super) fn parse_objects<'a>(
    file: &'a TestFile,
    sources: &'a [SourceFile],
    crds: &CrdRegistry,
) -> Result<ManifestSet<'a>, Vec<InputError>> {
    let parse_items = |(object, source): (&'a CaseObject, &'a SourceFile)| match object {
        CaseObject::File(_) => parse_source(source),
        CaseObject::Inline { value, path, .. } => parse_inline_object(source, value.clone(), path),
    };
    let manifests =
        ManifestSet::from_items(sources, iter_objects(file).zip(sources).map(parse_items).collect(), crds, None);
    if !manifests.errors.is_empty() {
        return Err(manifests.errors);
    }

    let mut objects_by_source = vec![Vec::new(); sources.len()];
    manifests.objects().iter().for_each(|object| objects_by_source[object.source_index].push(object));
    let find_error = |(object, manifests): (&CaseObject, Vec<&Manifest>)| {
        let kind = match (object, &manifests[..]) {
            (_, [manifest]) if !manifest.gvk().kind.is_empty() && !manifest.gvk().version.is_empty() => return None,
            (_, [_]) | (CaseObject::Inline { .. }, []) => InputErrorKind::IncompleteType,
            _ => TestError::ObjectCount(manifests.len()).into(),
        };
        Some(InputError::new(kind).with_locations([object.location().clone()]))
    };
    let errors: Vec<_> = iter_objects(file).zip(objects_by_source).filter_map(find_error).collect();
    if errors.is_empty() { Ok(manifests) } else { Err(errors) }
}

fn iter_objects(file: &TestFile) -> impl Iterator<Item = &CaseObject> {
    file.cases.iter().flat_map(TestCase::iter_objects)
}
