//! Kustomizations and HelmReleases in a tenant's namespace. The messages do not name the owner of another namespace.

use crate::engine::{Checker, Rule, Violation, define_rules};
use crate::model::{helm_release, kustomization, tenant};
use crate::report;
use crate::rules::namespace_owner::has_owner;
use crate::value::Node;

define_rules! {
    check check_kustomization_source for [kustomization::RESOURCE] reads [tenant::NAMESPACES_BY_NAMESPACE] {
        Deny KUSTOMIZATION_SOURCE = "kustomization.tenant.sourceRef" {
            enforced_upstream: false,
            description: "In a tenant's namespace, `sourceRef.namespace` belongs to another tenant. A namespace that \
                          no tenant owns passes.",
            rationale: "The tenant could apply, and therefore read, what the other tenant fetches with its own \
                        credentials.",
            invalid: "spec: {sourceRef: {namespace: search}}",
            valid: "spec: {sourceRef: {namespace: flux-system}}",
        }
    }
    check check_kustomization_account for [kustomization::RESOURCE] reads [tenant::BY_NAMESPACE] {
        Warn KUSTOMIZATION_ACCOUNT = "kustomization.tenant.serviceAccount" {
            enforced_upstream: false,
            description: "In a tenant's namespace, a Kustomization has neither `serviceAccountName` nor `kubeConfig`.",
            rationale: "It is applied with the controller's permissions, usually cluster-admin, unless the controller \
                        runs with `--default-service-account`.",
            invalid: "spec: {serviceAccountName: null}",
            valid: "spec: {serviceAccountName: deployer}",
        }
    }
    check check_release_source for [helm_release::RESOURCE] reads [tenant::NAMESPACES_BY_NAMESPACE] {
        Deny RELEASE_SOURCE = "helmRelease.tenant.sourceRef" {
            enforced_upstream: false,
            description: "In a tenant's namespace, the `namespace` of `chartRef` or `chart.spec.sourceRef` belongs to \
                          another tenant. A namespace that no tenant owns passes.",
            rationale: "The tenant could install, and therefore read, a chart that the other tenant fetches with its \
                        own credentials.",
            invalid: "spec: {chart: {spec: {sourceRef: {namespace: search}}}}",
            valid: "spec: {chart: {spec: {sourceRef: {namespace: flux-system}}}}",
        }
    }
    check check_release_account for [helm_release::RESOURCE] reads [tenant::BY_NAMESPACE] {
        Warn RELEASE_ACCOUNT = "helmRelease.tenant.serviceAccount" {
            enforced_upstream: false,
            description: "In a tenant's namespace, a HelmRelease has neither `serviceAccountName` nor `kubeConfig`.",
            rationale: "It is installed with the controller's permissions, usually cluster-admin, unless the \
                        controller runs with `--default-service-account`.",
            invalid: "spec: {serviceAccountName: null}",
            valid: "spec: {serviceAccountName: deployer}",
        }
    }
}

fn check_kustomization_source(checker: &mut Checker, object: Node) {
    check_source_owner(checker, KUSTOMIZATION_SOURCE, kustomization::get_source_ref(object));
}

fn check_kustomization_account(checker: &mut Checker, object: Node) {
    check_service_account(checker, KUSTOMIZATION_ACCOUNT, object);
}

fn check_release_source(checker: &mut Checker, release: Node) {
    // A repository contains many charts, so after an UPDATE to another chart, no violation is inherited.
    checker.set_violation_scope(release.get("spec.chart.spec.chart").value());
    for reference in helm_release::get_source_refs(release) {
        check_source_owner(checker, RELEASE_SOURCE, reference);
    }
}

fn check_release_account(checker: &mut Checker, release: Node) {
    check_service_account(checker, RELEASE_ACCOUNT, release);
}

fn check_source_owner(checker: &mut Checker, rule: Rule, reference: Node) {
    let field = reference.get("namespace");
    if let Some(namespace) = field.non_blank_str().filter(|&namespace| namespace != checker.namespace())
        && checker
            .lookup(&tenant::NAMESPACES_BY_NAMESPACE, &[checker.namespace()])
            .is_some_and(|owners| owners.is_foreign_namespace(namespace))
        && checker
            .lookup(&tenant::NAMESPACES_BY_NAMESPACE, &[namespace])
            .is_some_and(|source_owners| !source_owners.is_empty())
    {
        report!(
            checker,
            rule,
            field,
            "this namespace belongs to another tenant",
            "Use a source in one of your tenant's namespaces, or one that the platform shares.",
            // A different source in the same namespace exposes different data, so it is a new violation.
            Violation::from_node(field).with_values(["kind", "name"].map(|key| reference.get(key).value()))
        );
    }
}

fn check_service_account(checker: &mut Checker, rule: Rule, object: Node) {
    let field = object.get("spec.serviceAccountName");
    if field.is_blank() && object.get("spec.kubeConfig").as_object().is_none() && has_owner(checker) {
        report!(
            checker,
            rule,
            field,
            "is not set, so this tenant's manifests may be applied with the controller's permissions",
            "Set it to a service account in this namespace.",
            Violation::from_path(field)
        );
    }
}
