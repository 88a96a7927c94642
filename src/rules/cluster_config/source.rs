//! The Git or OCI source of a cluster's manifests.

use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::kustodian_cluster::RESOURCE;
use crate::report;
use crate::rules::fixes::replace_scheme;
use crate::value::Node;

define_rules! {
    check check_source_presence for [RESOURCE] {
        Deny SOURCE_REQUIRED = "cluster.source.required" {
            enforced_upstream: true,
            description: "A cluster has neither `git` nor `oci`. It may have both.",
            rationale: "Flux would have nothing to fetch.",
            invalid: "spec: {oci: null}",
            valid: "spec: {git: {owner: platform, repository: clusters}}",
        }
        Warn GIT_ONLY = "cluster.source.gitOnly" {
            enforced_upstream: false,
            description: "A cluster has `git` and no `oci`.",
            rationale: "That is valid, but `kustodian apply` then deploys no templates.",
            invalid: "spec: {git: {owner: platform, repository: clusters}, oci: null}",
            valid: "spec: {git: {owner: platform, repository: clusters}}",
        }
    }
    check check_oci_tag for [RESOURCE] {
        Deny MANUAL_TAG = "cluster.oci.manualTag" {
            enforced_upstream: false,
            description: "`oci.tag_strategy` is `manual`, and there is no `oci.tag`.",
            rationale: "Schema 2.0.0 falls back to `latest`, and later releases reject the file.",
            invalid: "spec: {oci: {tag_strategy: manual}}",
            valid: "spec: {oci: {tag_strategy: manual, tag: v1.4.0}}",
        }
        Warn TAG_IGNORED = "cluster.oci.tagIgnored" {
            enforced_upstream: false,
            description: "`oci.tag` is set with any strategy but `manual`. The default is `git-sha`.",
            rationale: "The cluster appears to be pinned to the tag, but is not.",
            fixes: [Unsafe],
            invalid: "spec: {oci: {tag: v1.4.0}}",
            valid: "spec: {oci: {tag: v1.4.0, tag_strategy: manual}}",
        }
    }
    check check_oci_reference for [RESOURCE] {
        Deny OCI_REFERENCE = "cluster.oci.reference" {
            enforced_upstream: false,
            description: "`oci.registry` has a scheme, or `oci.repository` starts with `/` or has `:`, `@` or \
                          uppercase letters.",
            rationale: "The two fields are joined into one reference, which no registry would accept.",
            fixes: [Unsafe],
            invalid: "spec: {oci: {repository: Platform/clusters}}",
            valid: "spec: {oci: {repository: platform/clusters}}",
        }
    }
    check check_oci_transport for [RESOURCE] {
        Warn OCI_INSECURE = "cluster.oci.insecure" {
            enforced_upstream: false,
            description: "`oci.insecure` is true.",
            rationale: "An attacker on the network path could change what the cluster applies.",
            fixes: [Unsafe],
            invalid: "spec: {oci: {insecure: true}}",
            valid: "spec: {oci: {insecure: false}}",
        }
    }
}

fn check_source_presence(checker: &mut Checker, cluster: Node) {
    let (git, oci) = (cluster.get("spec.git"), cluster.get("spec.oci"));
    match (git.is_present(), oci.is_present()) {
        (false, false) => report!(
            checker,
            SOURCE_REQUIRED,
            cluster.get("spec"),
            "has neither git nor oci, so Flux has nothing to fetch",
            "Add oci with a registry and a repository, or git with an owner and a repository.",
            Violation::default()
        ),
        (true, false) => report!(
            checker,
            GIT_ONLY,
            oci,
            "is missing, so kustodian apply will deploy no templates",
            "Add a registry and a repository, unless something else deploys them."
        ),
        (_, true) => {}
    }
}

fn check_oci_tag(checker: &mut Checker, cluster: Node) {
    let (strategy, tag) = (cluster.get("spec.oci.tag_strategy"), cluster.get("spec.oci.tag"));
    match (strategy.str_or_empty() == "manual", tag.is_blank()) {
        (true, true) => report!(
            checker,
            MANUAL_TAG,
            tag,
            "is required by the manual strategy",
            "Set it to the tag to deploy, or choose another tag_strategy.",
            Violation::default()
        ),
        (false, false) => report!(
            checker,
            TAG_IGNORED,
            tag,
            "is ignored, because tag_strategy is not manual",
            "Set tag_strategy to manual, or remove the tag.",
            Violation::from_node(tag).with_values(strategy.as_str().unwrap_or("git-sha")),
            fix = Fix::new_unsafe(Correction::set(strategy, "manual"))
        ),
        _ => {}
    }
}

/// The messages quote neither field, because a full reference pasted into one may contain a password.
fn check_oci_reference(checker: &mut Checker, cluster: Node) {
    let (registry, repository) = (cluster.get("spec.oci.registry"), cluster.get("spec.oci.repository"));
    if registry.str_or_empty().contains("://") {
        report!(
            checker,
            OCI_REFERENCE,
            registry,
            "has a scheme",
            "Use only the host, like registry.example.com.",
            fix = replace_scheme(registry, "")
        );
    }
    let message = match repository.str_or_empty() {
        path if path.starts_with('/') => "starts with a slash",
        path if path.contains([':', '@']) => "has a tag or a digest",
        path if path.contains(char::is_uppercase) => "has uppercase letters",
        _ => return,
    };
    report!(
        checker,
        OCI_REFERENCE,
        repository,
        "{message}",
        "Use only the path, in lowercase, like platform/clusters.",
        fix = normalize_repository(repository)
    );
}

/// Returns the fix that writes `repository` in lowercase and without a leading slash, unless it can contain a password.
fn normalize_repository(repository: Node) -> Option<Fix> {
    let path = repository.as_str().filter(|path| !path.contains([':', '@']))?;
    Some(Fix::new_unsafe(Correction::set(repository, path.trim_start_matches('/').to_ascii_lowercase())))
}

fn check_oci_transport(checker: &mut Checker, cluster: Node) {
    let field = cluster.get("spec.oci.insecure");
    if field.is_true() {
        report!(
            checker,
            OCI_INSECURE,
            field,
            "the manifests may be fetched without TLS",
            "Remove it, and serve the registry over HTTPS.",
            Violation::from_values(cluster.get("spec.oci.registry").value()),
            fix = Fix::new_unsafe(Correction::remove(field))
        );
    }
}
