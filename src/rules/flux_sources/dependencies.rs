//! Dependencies between Kustomizations. The messages name no Kustomization, because it may be another tenant's.

use crate::engine::{Checker, Violation, define_rules};
use crate::model::dependency_graph::DependencyGraph;
use crate::model::flux_source::AZURE;
use crate::model::kustomization::{self, DEPENDENCIES, list_blocking_dependencies, read_dependencies};
use crate::report;
use crate::value::Node;

define_rules! {
    check check_dependency_cycles for [kustomization::RESOURCE, AZURE] reads [DEPENDENCIES] {
        Deny ACYCLIC = "kustomization.dependsOn.acyclic" {
            enforced_upstream: false,
            description: "`dependsOn` forms a cycle that includes this Kustomization. An entry with `readyExpr` is not \
                          counted, because that expression replaces the wait for Ready.",
            rationale: "Each Kustomization in the cycle waits for the next, so none of them is applied again.",
            invalid: "spec: {dependsOn: [{name: routes}]}",
            valid: "spec: {dependsOn: [{name: certificates}]}",
        }
    }
    check check_dependencies_exist for [kustomization::RESOURCE] reads [kustomization::BY_NAME] {
        Warn DEPENDENCY_EXISTS = "kustomization.dependsOn.exists" {
            enforced_upstream: false,
            description: "`dependsOn` names a Kustomization that does not exist.",
            rationale: "Nothing is applied until the dependency exists. This only warns, so that objects can be \
                        applied in any order.",
            invalid: "spec: {dependsOn: [{name: certificate}]}",
            valid: "spec: {dependsOn: [{name: certificates}]}",
        }
    }
}

fn check_dependencies_exist(checker: &mut Checker, object: Node) {
    let subject = [checker.namespace(), checker.request().name];
    for (entry, namespace, name) in read_dependencies(object, checker.namespace()) {
        let key = [namespace, name];
        if key != subject
            && !entry.get("namespace").has_type_mismatch()
            && checker.lookup(&kustomization::BY_NAME, &key).is_some_and(|targets| targets.is_empty())
        {
            report!(
                checker,
                DEPENDENCY_EXISTS,
                entry,
                "this dependency does not exist, so the Kustomization is not applied yet",
                "Check its name and namespace, or create it.",
                Violation::from_values(key)
            );
        }
    }
}

fn check_dependency_cycles(checker: &mut Checker, object: Node) {
    if checker.resource() == Some(&AZURE) {
        check_inline_cycles(checker, object)
    } else {
        check_cluster_cycles(checker, object)
    }
}

/// Reports each dependency of the Kustomization `object` that depends on it, directly or through stored Kustomizations.
fn check_cluster_cycles(checker: &mut Checker, object: Node) {
    let subject = (checker.namespace().into(), checker.request().name.into());
    let entries: Vec<_> = list_blocking_dependencies(object, checker.namespace()).collect();
    let stored_kustomizations =
        entries.iter().any(|(_, id)| *id != subject).then(|| checker.lookup(&DEPENDENCIES, &[])).flatten();
    let graph = stored_kustomizations.as_ref().map(|kustomizations| kustomizations.graph());
    let mut depends_on_subject = graph.map(|graph| graph.depends_on(&subject));
    for (entry, id) in &entries {
        if *id == subject || depends_on_subject.as_mut().is_some_and(|predicate| predicate(id)) {
            report_cycle(checker, *entry, &|| Violation::from_values(id));
        } else if graph.is_some_and(|graph| graph.has_unknown_dependencies(id)) {
            checker.report_malformed_dependency(ACYCLIC, &kustomization::RESOURCE);
        }
    }
}

/// Reports each dependency that is part of a cycle within the `spec.kustomizations` of `configuration`.
fn check_inline_cycles(checker: &mut Checker, configuration: Node) {
    let kustomizations = configuration.get("spec.kustomizations");
    let iter_dependencies = || kustomizations.entries().map(|(key, spec)| (key, spec.get("dependsOn")));
    let graph: DependencyGraph<_> =
        iter_dependencies().map(|(key, dependencies)| (key, Some(dependencies.string_items().collect()))).collect();
    for (key, dependencies) in iter_dependencies() {
        let mut depends_on_subject = graph.depends_on(&key);
        for entry in dependencies.items().filter(|entry| entry.as_str().is_some_and(|name| depends_on_subject(&name))) {
            report_cycle(checker, entry, &|| Violation::from_node(entry));
        }
    }
}

fn report_cycle(checker: &mut Checker, entry: Node, build_violation: &dyn Fn() -> Violation) {
    report!(
        checker,
        ACYCLIC,
        entry,
        "this dependency forms a cycle, so the Kustomization would wait indefinitely",
        "Remove it, or another dependency in the cycle. To reverse a dependency, remove the old one first.",
        build_violation()
    );
}
