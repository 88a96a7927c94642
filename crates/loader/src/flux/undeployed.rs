//! Prepares the manifests that no cluster deploys for a check.

use std::collections::HashSet;

use mcpg_check::NoteKind;
use rayon::prelude::*;

use crate::load_cache::LoadCache;
use crate::sources::{CollectError, CollectedSources, list_object_references};

/// Merges each of `parts` into the first group that has none of its objects, so that alternative versions of an
/// object do not conflict.
pub(super) fn group_undeployed(
    mut parts: Vec<CollectedSources>,
    default_namespace: Option<&str>,
    cache: &LoadCache,
) -> Vec<CollectedSources> {
    parts.iter_mut().for_each(convert_render_errors_to_notes);
    let references: Vec<_> =
        parts.par_iter().map(|part| list_object_references(&part.sources, default_namespace, cache)).collect();
    let mut groups = Vec::<(CollectedSources, HashSet<String>)>::new();
    for (part, references) in parts.into_iter().zip(references) {
        match groups.iter_mut().find(|(_, group_references)| group_references.is_disjoint(&references)) {
            Some((group, group_references)) => {
                group.append(part);
                group_references.extend(references);
            }
            None => groups.push((part, references)),
        }
    }
    groups.into_iter().map(|(group, _)| group).collect()
}

/// Replaces the errors of rendering with notes, because no cluster needs `collected`.
fn convert_render_errors_to_notes(collected: &mut CollectedSources) {
    let is_render_error = |error: &mut CollectError| match error {
        CollectError::Syntax(_)
        | CollectError::Helm(_)
        | CollectError::Render { .. }
        | CollectError::RemoteResource { .. }
        | CollectError::Flux { .. } => true,
        CollectError::File(_)
        | CollectError::HelmChart { .. }
        | CollectError::Project(_)
        | CollectError::UnknownCluster { .. } => false,
    };
    for error in
        collected.errors.extract_if(.., is_render_error).filter(|error| !matches!(error, CollectError::Syntax(_)))
    {
        collected.notes.add(NoteKind::UndeployedNotRendered, error);
    }
}
