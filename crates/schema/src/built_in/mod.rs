//! The built-in CRDs. Those of a project are parsed when one of its API groups is first used.

use std::sync::{Arc, LazyLock};

use mcpg_policies::value::Value;

use crate::crd::{Crd, CrdVersion};
use crate::schema::Schema;

type LazyCrds = LazyLock<Vec<Arc<Crd>>>;

/// The CRDs of each project, with the domain that its API groups end in.
static PROJECTS: [(&str, LazyCrds); 3] = [
    ("mcpg.dev", LazyLock::new(|| MCPG_CRDS.into_iter().map(read_crd).collect())),
    ("toolkit.fluxcd.io", LazyLock::new(|| read_spec_schemas(include_str!("flux.yaml")))),
    ("cert-manager.io", LazyLock::new(|| read_spec_schemas(include_str!("cert_manager.yaml")))),
];

const MCPG_CRDS: [&str; 9] = [
    include_str!("../../../../crds/mcpgclusters.yaml"),
    include_str!("../../../../crds/mcpggateways.yaml"),
    include_str!("../../../../crds/mcpgpluginmirrors.yaml"),
    include_str!("../../../../crds/mcpgplugins.yaml"),
    include_str!("../../../../crds/mcpgpluginsets.yaml"),
    include_str!("../../../../crds/mcpgrevocationlists.yaml"),
    include_str!("../../../../crds/mcpgroutes.yaml"),
    include_str!("../../../../crds/mcpgservers.yaml"),
    include_str!("../../../../crds/mcpgtenants.yaml"),
];

/// Returns every built-in CRD. A project's are parsed when the iterator reaches them.
pub(crate) fn iter_crds<'a>() -> impl Iterator<Item = &'a Arc<Crd>> {
    PROJECTS.iter().flat_map(|(_, crds)| crds.iter())
}

/// Returns the CRDs of the project that has the API `group`.
pub(crate) fn find_project_crds(group: &str) -> &'static [Arc<Crd>] {
    PROJECTS.iter().find(|(domain, _)| group.ends_with(domain)).map_or(&[], |(_, crds)| crds)
}

fn parse_document(text: &str) -> Value<'_> {
    mcpg_yaml::parse_documents(text).expect("a built-in schema is valid YAML").swap_remove(0)
}

fn read_crd(text: &str) -> Arc<Crd> {
    Crd::from_object(&parse_document(text)).expect("a built-in CRD is complete").into()
}

/// Reads a file that has only the schema of `spec` for each version of its `crds`.
fn read_spec_schemas(text: &str) -> Vec<Arc<Crd>> {
    let read_version = |(name, spec): (&str, &Value)| {
        let build_map = |key, value| Value::Map([(key, value)].into_iter().collect());
        let definition = build_map("properties", build_map("spec", spec.clone()));
        CrdVersion {
            name: name.into(),
            schema: Schema::from_root_definition(&definition, true),
            has_status_subresource: true,
        }
    };
    let read_entry = |entry: &Value| {
        Some(Arc::new(Crd {
            group: entry.get_str("group")?.into(),
            kind: entry.get_str("kind")?.into(),
            plural: None,
            namespaced: entry.get_str("scope") != Some("Cluster"),
            versions: entry.get("versions")?.as_map()?.iter().map(read_version).collect(),
            may_be_outdated: true,
        }))
    };
    let document = parse_document(text);
    let entries = document.get("crds").and_then(Value::as_list).unwrap_or_default();
    entries.iter().map(|entry| read_entry(entry).expect("a built-in schema is complete")).collect()
}

#[cfg(test)]
mod tests {
    use mcpg_policies::registry;

    use super::*;

    #[test]
    fn built_in_crds_have_each_version_that_rules_support() {
        let resources = registry::leaf_modules().flat_map(|module| module.target_resources());
        for resource in resources.filter(|resource| !find_project_crds(resource.group).is_empty()) {
            let crd = find_project_crds(resource.group).iter().find(|crd| crd.kind == resource.kind);
            let crd = crd.unwrap_or_else(|| panic!("{} has no schema", resource.kind));
            assert_eq!((crd.group.as_str(), crd.namespaced), (resource.group, resource.namespaced));
            for version in resource.versions {
                assert!(crd.find_version(version).is_some(), "{} {version}", resource.kind);
            }
        }
    }
}
