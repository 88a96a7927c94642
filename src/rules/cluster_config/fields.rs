//! The fields that kustodian's schema requires, and the values that it allows.

use crate::engine::{Checker, Correction, CorrectionKind, Fix, define_rules};
use crate::model::kustodian_cluster::{KustodianCluster, RESOURCE};
use crate::report;
use crate::rules::allowed_values::{OCI_PROVIDERS, PRESERVATION_MODES, TAG_STRATEGIES};
use crate::rules::field_checks::{require_non_blank, require_one_of, require_unique};
use crate::value::Node;

define_rules! {
    check check_required_fields for [RESOURCE] {
        Deny REQUIRED_FIELD = "cluster.fields.required" {
            enforced_upstream: true,
            description: "`metadata.name` is missing or empty, or one of these is, while its parent is set: \
                          `git.owner`, `git.repository`, `oci.registry`, `oci.repository`, `github.organization`, \
                          `github.repository`, the `name` of a template or a plugin, `secrets.doppler.project`, \
                          `secrets.doppler.config` or `secrets.onepassword.vault`.",
            rationale: "kustodian cannot load the file.",
            invalid: "spec: {git: {repository: clusters}}",
            valid: "spec: {git: {owner: platform, repository: clusters}}",
        }
    }
    check check_field_values for [RESOURCE] {
        Deny VALID_FIELD = "cluster.fields.valid" {
            enforced_upstream: true,
            description: "`oci.tag_strategy`, `oci.provider` or `preservation.mode` is not a known value, a template's \
                          value is not a string, or `node_defaults.ssh.port` is not an integer from 1 to 65535.",
            rationale: "kustodian cannot load the file, or connect to the nodes.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {templates: [{name: gateway, values: {replicas: 3}}]}",
            valid: "spec: {templates: [{name: gateway, values: {replicas: '3'}}]}",
        }
    }
    check check_unique_names for [RESOURCE] {
        Deny UNIQUE_NAME = "cluster.names.unique" {
            enforced_upstream: false,
            description: "Two templates, or two plugins, have the same name.",
            rationale: "Only one of the two takes effect, and later releases reject the file.",
            fixes: [Safe],
            invalid: "spec: {templates: [{name: gateway}, {name: gateway}]}",
            valid: "spec: {templates: [{name: gateway}, {name: routes}]}",
        }
    }
    check check_domain for [RESOURCE] {
        Warn DOMAIN_PRESENT = "cluster.domain.present" {
            enforced_upstream: false,
            description: "There is no `domain`.",
            rationale: "Schema 2.0.0 requires it. Later releases have no such field, so this only warns.",
            invalid: "spec: {domain: null}",
            valid: "spec: {domain: example.com}",
        }
    }
}

/// The lists whose items each require a unique `name`.
const NAMED_LIST_PATHS: [&str; 2] = ["spec.templates", "spec.plugins"];

fn check_required_fields(checker: &mut Checker, cluster: Node) {
    require_non_blank(checker, REQUIRED_FIELD, cluster.get("metadata.name"), "the cluster's name");
    let get_object = |path| cluster.get(path).as_object();
    let get_provider = |name| KustodianCluster(cluster).secret_provider(name);
    for (parent, key, expected) in [
        (get_object("spec.git"), "owner", "the user or organization that owns the repository"),
        (get_object("spec.git"), "repository", "the repository's name"),
        (get_object("spec.oci"), "registry", "the registry's host"),
        (get_object("spec.oci"), "repository", "the repository's path in the registry"),
        (get_object("spec.github"), "organization", "the organization that owns the repository"),
        (get_object("spec.github"), "repository", "the repository's name"),
        (get_provider("doppler"), "project", "the Doppler project"),
        (get_provider("doppler"), "config", "the config in that project"),
        (get_provider("onepassword"), "vault", "the 1Password vault"),
    ] {
        parent.and_then(|parent| require_non_blank(checker, REQUIRED_FIELD, parent.get(key), expected));
    }
    for item in NAMED_LIST_PATHS.into_iter().flat_map(|list_path| cluster.get(list_path).items()) {
        require_non_blank(checker, REQUIRED_FIELD, item.get("name"), "the name of the template or plugin");
    }
}

fn check_field_values(checker: &mut Checker, cluster: Node) {
    for (field, allowed_values) in
        [(cluster.get("spec.oci.tag_strategy"), TAG_STRATEGIES), (cluster.get("spec.oci.provider"), OCI_PROVIDERS)]
    {
        if field.is_present() {
            require_one_of(checker, VALID_FIELD, field, allowed_values);
        }
    }
    for preservation in KustodianCluster(cluster).preservations() {
        require_one_of(checker, VALID_FIELD, preservation.get("mode"), PRESERVATION_MODES);
    }
    for (_, field) in KustodianCluster(cluster).templates().flat_map(|template| template.get("values").entries()) {
        if let Some(actual_type) =
            field.value().filter(|value| value.as_str().is_none()).map(|value| value.value_type().name())
        {
            report!(
                checker,
                VALID_FIELD,
                field,
                "must be a string, but is {actual_type}",
                "Put the value in quotes.",
                fix = Fix::new_safe(Correction::new(field, CorrectionKind::Quote))
            );
        }
    }
    let port = cluster.get("spec.node_defaults.ssh.port");
    if port.is_present() && !port.lenient().as_i64().is_some_and(|port| (1..=65535).contains(&port)) {
        report!(
            checker,
            VALID_FIELD,
            port,
            "is not a port",
            "Use an integer from 1 to 65535, without quotes.",
            fix = Fix::new_safe(Correction::new(port, CorrectionKind::Unquote))
        );
    }
}

fn check_unique_names(checker: &mut Checker, cluster: Node) {
    for list_path in NAMED_LIST_PATHS {
        checker.set_violation_scope(list_path);
        require_unique(checker, UNIQUE_NAME, &mut cluster.get(list_path).items().map(|item| item.get("name")));
    }
}

fn check_domain(checker: &mut Checker, cluster: Node) {
    require_non_blank(
        checker,
        DOMAIN_PRESENT,
        cluster.get("spec.domain"),
        "the cluster's base domain, if you use schema 2.0.0",
    );
}
