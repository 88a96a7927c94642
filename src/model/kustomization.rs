//! Flux's `Kustomization`, not to be confused with kustomize's file of the same kind.

use super::dependency_graph::DependencyGraph;
use super::flux_source;
use super::reference::Reference;
use crate::store::{ApiResource, Index, KeySink, LookupResult, Projection};
use crate::value::{CursorState, Node, Value};

pub static RESOURCE: ApiResource = ApiResource {
    kind: "Kustomization",
    group: "kustomize.toolkit.fluxcd.io",
    plural: Some("kustomizations"),
    ..flux_source::GIT
};

pub static BY_NAME: Index<()> = Index::by_name(&RESOURCE, &[]);

/// Every Kustomization, under the empty key, because a dependency cycle can include any of them.
pub static DEPENDENCIES: Index<Dependencies> = Index::new(&RESOURCE, extract_global_key, &["spec.dependsOn"]);

/// A Kustomization's namespace and name.
pub type NamespacedName = (String, String);

/// Returns each item of `dependsOn` that waits for readiness, with its target. An item with a `readyExpr` does not.
pub fn list_blocking_dependencies<'a: 'n, 'n>(
    kustomization: Node<'a>,
    namespace: &'n str,
) -> impl Iterator<Item = (Node<'a>, NamespacedName)> {
    read_dependencies(kustomization, namespace)
        .filter(|(entry, ..)| entry.get("readyExpr").is_blank())
        .map(|(entry, namespace, name)| (entry, (namespace.into(), name.into())))
}

/// Returns the field that refers to the source of the manifests.
pub fn get_source_ref(kustomization: Node) -> Node {
    kustomization.get("spec.sourceRef")
}

/// Returns the reference to the source, followed by the references in `dependsOn`.
pub fn collect_references<'a>(kustomization: Node<'a>, namespace: &'a str) -> Vec<Reference<'a>> {
    let to_reference = |(entry, namespace, name)| Reference::to_object(entry, &RESOURCE, namespace, name);
    let source = flux_source::read_source_reference(get_source_ref(kustomization), namespace);
    source.into_iter().chain(read_dependencies(kustomization, namespace).filter_map(to_reference)).collect()
}

/// Returns each item of `dependsOn` with the namespace and name of its target.
pub fn read_dependencies<'a: 'n, 'n>(
    kustomization: Node<'a>,
    namespace: &'n str,
) -> impl Iterator<Item = (Node<'a>, &'n str, &'a str)> {
    kustomization.get("spec.dependsOn").items().filter_map(move |entry| {
        Some((entry, entry.get("namespace").non_blank_str().unwrap_or(namespace), entry.get("name").non_blank_str()?))
    })
}

fn extract_global_key(kustomization: Node, add_key: KeySink) {
    let has_string = |path| kustomization.value().and_then(|object| object.get_str(path)).is_some();
    if has_string("metadata.name") && has_string("metadata.namespace") {
        add_key(&[]);
    }
}

/// The blocking dependencies of a Kustomization. `None` if `dependsOn` is malformed.
pub struct Dependencies(Option<Vec<NamespacedName>>);

impl Projection for Dependencies {
    fn from_object(kustomization: Node) -> Self {
        // All objects share one key, so a type mismatch on the index's cursor would fail every lookup in the
        // cluster.
        let cursor_state = CursorState::default();
        let object = cursor_state.root(kustomization.value().unwrap_or(&Value::Null));
        let ids = list_blocking_dependencies(object, object.get("metadata.namespace").str_or_empty())
            .map(|(_, id)| id)
            .collect();
        Dependencies(cursor_state.take_type_mismatches().is_empty().then_some(ids))
    }
}

impl LookupResult<Dependencies> {
    pub fn graph(&self) -> &DependencyGraph<NamespacedName> {
        self.get_or_init_aggregate(|kustomizations| {
            kustomizations.map(|object| ((object.namespace.into(), object.name.into()), object.0.clone())).collect()
        })
    }
}
