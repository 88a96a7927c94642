//! kustodian's `Cluster`: a file for its CLI, with no CRD.

use crate::store::ApiResource;
use crate::value::{Node, Value};

pub static RESOURCE: ApiResource = ApiResource {
    kind: "Cluster",
    group: "kustodian.io",
    versions: &["v1"],
    plural: None,
    namespaced: false,
    requires_spec: true,
};

/// A cursor at the root of a kustodian `Cluster`.
#[derive(Clone, Copy)]
pub struct KustodianCluster<'a>(pub Node<'a>);

impl<'a> KustodianCluster<'a> {
    pub fn templates(self) -> impl Iterator<Item = Node<'a>> {
        self.0.get("spec.templates").items()
    }

    /// Returns the override of each kustomization of each template: an object, or a boolean in older kustodian files.
    pub fn overrides(self) -> impl Iterator<Item = Node<'a>> {
        self.templates().flat_map(|template| template.get("kustomizations").entries()).map(|(_, node)| node)
    }

    pub fn preservations(self) -> impl Iterator<Item = Node<'a>> {
        self.overrides()
            .filter(|&node| !is_boolean_override(node))
            .filter_map(|node| node.get("preservation").as_object())
    }

    /// Returns the provider `name` under `spec.secrets`. In later kustodian releases that field is a list, which has
    /// no providers.
    pub fn secret_provider(self, name: &'a str) -> Option<Node<'a>> {
        let secrets = self.0.get("spec.secrets");
        if secrets.value().and_then(Value::as_list).is_some() { None } else { secrets.get(name).as_object() }
    }
}

/// Returns whether the override `node` is `true` or `false` rather than an object.
pub fn is_boolean_override(node: Node) -> bool {
    node.value().and_then(Value::as_bool).is_some()
}
