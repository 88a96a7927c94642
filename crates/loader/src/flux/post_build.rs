//! Applies what Flux does after kustomize to the sources of a deployment: variables, a namespace and common metadata.

use std::sync::Arc;

use mcpg_check::{Substitution, Variables};

use super::deployment::Deployment;
use super::index::{DeployedObject, ObjectIndex, get_items};
use super::kustomization::read_deployment;
use crate::load_cache::LoadCache;

/// Returns whether `index` has every ConfigMap and Secret from which `kustomization` takes variables.
pub(super) fn has_variable_sources(kustomization: &DeployedObject, index: &ObjectIndex) -> bool {
    let mut references = get_items(kustomization.value(), "spec.postBuild.substituteFrom").iter();
    references.all(|reference| index.get(&kustomization.resolve_reference(reference)).is_some())
}

/// Sets the changes that Flux makes to the objects of `deployment`, with the variables of `index` and of the project.
pub(super) fn configure_sources(deployment: &mut Deployment, index: &ObjectIndex, project_variables: &Variables) {
    let changes = Arc::new(deployment.kustomization().map(|owner| read_deployment(owner.value())).unwrap_or_default());
    let substitution = deployment.build.is_some().then(|| match deployment.kustomization() {
        Some(kustomization) => Arc::new(build_substitution(kustomization, index, project_variables)),
        // The Kustomization that deploys the root is not in the repository, and can have variables.
        None => Arc::new(Substitution::assumed(project_variables.clone())),
    });
    for source in &mut deployment.collected.sources {
        source.deployment = Some(Arc::clone(&changes));
        if let Some(substitution) = &substitution {
            source.substitution = Arc::clone(substitution);
        }
    }
}

/// Returns the objects to index of `deployment`, whose sources are [configured](configure_sources).
pub(super) fn parse_indexed_objects(
    deployment: &Deployment,
    deployment_index: usize,
    default_namespace: Option<&str>,
    cache: &LoadCache,
) -> Vec<DeployedObject> {
    let sources = deployment.collected.sources.iter();
    let sources: Vec<_> =
        sources.filter(|source| ObjectIndex::can_have_indexed_object(source.text())).cloned().collect();
    let manifests = cache.parse_owned_manifests(&sources, default_namespace);
    let destination = deployment.owner.as_ref().and_then(DeployedObject::get_target_destination);
    let to_object = |object_index| DeployedObject {
        manifests: Arc::clone(&manifests),
        object_index,
        deployment_index,
        destination: destination.clone(),
        variables: Arc::default(),
    };
    (0..manifests.objects().len()).map(to_object).filter(|object| ObjectIndex::is_indexed(object.manifest())).collect()
}

fn build_substitution(
    kustomization: &DeployedObject,
    index: &ObjectIndex,
    project_variables: &Variables,
) -> Substitution {
    let value = kustomization.value();
    let find_source =
        |kind: &str, name: &str| Some(index.get(&kustomization.build_key(kind, None, name))?.read_variables());
    let inline_variables = value.get_path("spec.postBuild.substitute").map(|_| kustomization.read_variables());
    let substitution =
        Substitution::from_kustomization(value, inline_variables.unwrap_or_default(), find_source, project_variables);
    // A patch carries a variable that its own Kustomization leaves unknown into the patched objects.
    let has_expression = get_items(value, "spec.patches").iter().any(|patch| patch.to_json().contains("${"));
    if has_expression && kustomization.manifest().has_unknown_values() {
        substitution.with_unknown_source()
    } else {
        substitution
    }
}
