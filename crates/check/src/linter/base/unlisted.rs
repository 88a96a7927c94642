//! Finds the objects that a change removes from a kustomization, without deleting their files.
//!
//! Without Flux, a file that no kustomization includes is checked on its own, so such an object looks unchanged.

use std::collections::{HashMap, HashSet};

use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::object_ref::ObjectRef;

/// Returns the objects of `manifests` that a kustomization includes in `base`, and no longer does although both it and
/// their file remain. An object that has moved to another kustomization of `base` is not among them.
pub(super) fn find_unlisted_objects<'a>(base: &'a ManifestSet, manifests: &'a ManifestSet) -> HashSet<ObjectRef<'a>> {
    let [base_kustomizations, kustomizations] = [base, manifests].map(|set| {
        let sources = set.sources().iter().filter(|source| source.deployment.is_none());
        sources.filter_map(|source| source.kustomization.as_deref()).collect::<HashSet<_>>()
    });
    if base_kustomizations.is_disjoint(&kustomizations) {
        return HashSet::new();
    }
    let is_included = |set: &ManifestSet, object: &Manifest, kustomizations: &HashSet<&str>| {
        set.get_source(object).kustomization.as_deref().is_some_and(|name| kustomizations.contains(name))
    };
    let included_objects = base.objects().iter().filter(|object| is_included(base, object, &kustomizations));
    let base_files: HashMap<_, _> =
        included_objects.filter_map(|object| Some((object.object_ref(), base.find_file_name(object)?))).collect();
    let is_unlisted = |object: &&Manifest| {
        !is_included(manifests, object, &base_kustomizations)
            && base_files.get(&object.object_ref()).is_some_and(|&name| Some(name) == manifests.find_file_name(object))
    };
    manifests.objects().iter().filter(is_unlisted).map(Manifest::object_ref).collect()
}
