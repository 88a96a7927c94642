//! Finds the old state of each cluster among the clusters of the base.

use std::collections::HashSet;
use std::hash::Hash;
use std::slice;

use mcpg_check::SourceFile;

use crate::flux::{Cluster, Clusters};
use crate::load_cache::LoadCache;
use crate::sources::{CollectedSources, list_object_references};

/// The share of their objects that two clusters must have in common to count as one that was renamed.
const MIN_SIMILARITY: f64 = 0.5;

/// The old state of the [`Clusters`] of a work tree. Each has the errors and the notes that belong to no cluster too.
#[derive(Debug, Default)]
pub(crate) struct BaseStates {
    /// One item for each of [`Clusters::clusters`]. That of a new cluster has no sources.
    pub(crate) clusters: Vec<CollectedSources>,
    /// One item for each of [`Clusters::undeployed`], with those of its files that the base has.
    pub(crate) undeployed: Vec<CollectedSources>,
    /// The clusters that only the base has, each with its name.
    pub(crate) removed_clusters: Vec<(Option<String>, CollectedSources)>,
}

impl BaseStates {
    /// Pairs the clusters of `base` with those of `checked`: by name, and otherwise by the objects that they share.
    pub(crate) fn new(checked: &Clusters, base: Clusters, default_namespace: Option<&str>) -> Self {
        let Clusters { clusters: mut unpaired, undeployed, unassigned, .. } = base;
        let undeployed = select_undeployed(&checked.undeployed, &undeployed, &unpaired);
        let take_by_name = |cluster: &Cluster| {
            let index = unpaired.iter().position(|old| old.name == cluster.name)?;
            Some(unpaired.remove(index).collected)
        };
        let mut states: Vec<_> = checked.clusters.iter().map(take_by_name).collect();
        match &unpaired[..] {
            [] => {}
            // The base has no Flux, so its manifests are one cluster without a name.
            [Cluster { name: None, .. }] => {
                states = divide_state(&unpaired.remove(0).collected, checked, default_namespace);
            }
            _ if states.iter().all(Option::is_some) => {}
            _ => pair_renamed_clusters(&checked.clusters, &mut states, &mut unpaired, default_namespace),
        }

        let add_unassigned = |state| CollectedSources::from_iter([unassigned.clone(), state]);
        Self {
            clusters: states.into_iter().map(Option::unwrap_or_default).map(add_unassigned).collect(),
            undeployed: undeployed.into_iter().map(add_unassigned).collect(),
            removed_clusters: unpaired.into_iter().map(|old| (old.name, add_unassigned(old.collected))).collect(),
        }
    }
}

/// Returns the old version of the files of each of `groups`, from `old_groups` or else from `old_clusters`.
fn select_undeployed(
    groups: &[CollectedSources],
    old_groups: &[CollectedSources],
    old_clusters: &[Cluster],
) -> Vec<CollectedSources> {
    let select_sources = |(index, group): (usize, &CollectedSources)| {
        let mut missing_names = list_names(group);
        let mut sources = Vec::new();
        // Several of them can have a file, each rendered in its own way.
        let old_states = old_clusters.iter().map(|cluster| &cluster.collected);
        for old in old_groups.get(index).into_iter().chain(old_groups).chain(old_states) {
            let old_sources: Vec<_> =
                old.sources.iter().filter(|source| missing_names.contains(&source.name)).collect();
            old_sources.iter().for_each(|source| _ = missing_names.remove(&source.name));
            sources.extend(old_sources.into_iter().cloned());
        }
        CollectedSources { sources, ..CollectedSources::default() }
    };
    groups.iter().enumerate().map(select_sources).collect()
}

/// Moves clusters from `unpaired` to the empty items of `states`, which has one for each of `clusters`. The most
/// similar pairs are formed first.
fn pair_renamed_clusters(
    clusters: &[Cluster],
    states: &mut [Option<CollectedSources>],
    unpaired: &mut Vec<Cluster>,
    default_namespace: Option<&str>,
) {
    let list_references = |cluster: &Cluster| {
        list_object_references(&cluster.collected.sources, default_namespace, &LoadCache::default())
    };
    let old_references = unpaired.iter().map(list_references).collect::<Vec<_>>();
    let mut pairs = Vec::new();
    for (index, cluster) in clusters.iter().enumerate().filter(|(index, _)| states[*index].is_none()) {
        let references = list_references(cluster);
        for (old_index, old) in unpaired.iter().enumerate() {
            let similarity = compute_similarity(&references, &old_references[old_index]);
            // A cluster loses its name, and its Flux objects, if the work tree no longer uses Flux.
            if similarity >= MIN_SIMILARITY || cluster.name.is_none() && similarity > 0.0 {
                // Clusters often have the same objects with different values.
                let text_similarity = compute_similarity(&list_texts(cluster), &list_texts(old));
                pairs.push((similarity + text_similarity, index, old_index));
            }
        }
    }
    pairs.sort_by(|left, right| right.0.total_cmp(&left.0));

    let mut old_clusters: Vec<_> = unpaired.drain(..).map(Some).collect();
    for (_, index, old_index) in pairs {
        if states[index].is_none() {
            states[index] = old_clusters[old_index].take().map(|old| old.collected);
        }
    }
    unpaired.extend(old_clusters.into_iter().flatten());
}

fn list_names(collected: &CollectedSources) -> HashSet<&String> {
    collected.sources.iter().map(|source| &source.name).collect()
}

fn list_texts(cluster: &Cluster) -> HashSet<&str> {
    cluster.collected.sources.iter().map(SourceFile::text).collect()
}

/// Returns the Dice coefficient, which is 0 for disjoint sets and 1 for equal ones.
fn compute_similarity<T: Eq + Hash>(left: &HashSet<T>, right: &HashSet<T>) -> f64 {
    (2 * left.intersection(right).count()) as f64 / (left.len() + right.len()).max(1) as f64
}

/// Returns the part of `state` that belongs to each cluster of `checked`.
///
/// A source belongs to the clusters that have its file, or else to those that have one of its objects. If the work tree
/// has neither, the source was deleted from all.
fn divide_state(
    state: &CollectedSources,
    checked: &Clusters,
    default_namespace: Option<&str>,
) -> Vec<Option<CollectedSources>> {
    let targets: Vec<_> =
        checked.clusters.iter().map(|cluster| &cluster.collected).chain(&checked.undeployed).collect();
    let names: Vec<_> = targets.iter().copied().map(list_names).collect();
    let references: Vec<_> = targets
        .iter()
        .map(|target| list_object_references(&target.sources, default_namespace, &LoadCache::default()))
        .collect();

    let empty_part = CollectedSources { sources: Vec::new(), ..state.clone() };
    let mut parts = vec![empty_part; checked.clusters.len()];
    for source in &state.sources {
        let mut is_owner: Vec<_> = names.iter().map(|names| names.contains(&source.name)).collect();
        if !is_owner.contains(&true) {
            let source_references =
                list_object_references(slice::from_ref(source), default_namespace, &LoadCache::default());
            is_owner = references.iter().map(|references| !references.is_disjoint(&source_references)).collect();
        }
        let is_deleted = !is_owner.contains(&true);
        for (part, _) in parts.iter_mut().zip(is_owner).filter(|(_, is_owner)| *is_owner || is_deleted) {
            part.sources.push(source.clone());
        }
    }
    parts.into_iter().map(Some).collect()
}
