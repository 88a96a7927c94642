//! Recognizes the objects that configure Flux itself, and applies the common metadata of a Kustomization.

use mcpg_policies::model::{flux_source, kustomization};
use mcpg_policies::value::{FieldPath, PathSegment};

use crate::manifest::Manifest;
use crate::object_ref::ObjectRef;
use crate::source::Deployment;

/// The group and the kind.
const FLUX_INSTANCE: (&str, &str) = ("fluxcd.controlplane.io", "FluxInstance");

pub fn is_flux_kustomization(object: &Manifest) -> bool {
    kustomization::RESOURCE.matches(&object.gvk())
}

/// Sets the `commonMetadata` of `deployment` on `object`.
pub(crate) fn apply_common_metadata(object: &mut Manifest, deployment: &Deployment) {
    for (field, entries) in [("labels", &deployment.labels), ("annotations", &deployment.annotations)] {
        for (key, value) in entries.iter() {
            let path: FieldPath =
                ["metadata", field, key].map(|key| PathSegment::Key(key.into())).into_iter().collect();
            object.value.set(&path, value.clone());
        }
    }
}

/// If `object` is a FluxInstance of the Flux Operator, returns the source and the Kustomization that its `sync` creates.
pub(crate) fn list_synced_objects<'a>(object: &'a Manifest) -> Option<[ObjectRef<'a>; 2]> {
    let instance = Some(object.object_ref()).filter(|instance| (instance.group, instance.kind) == FLUX_INSTANCE)?;
    let sync = object.value.get_path("spec.sync")?;
    let (namespace, name) = (instance.namespace, sync.get_str("name").or(instance.namespace)?);
    Some([
        ObjectRef { group: flux_source::GIT.group, kind: sync.get_str("kind")?, namespace, name },
        ObjectRef { group: kustomization::RESOURCE.group, kind: kustomization::RESOURCE.kind, namespace, name },
    ])
}
