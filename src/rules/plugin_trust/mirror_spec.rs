//! The spec of an MCPGPluginMirror.

use crate::engine::{Checker, define_rules};
use crate::model::mirror;
use crate::report;
use crate::rules::field_checks::{check_port, require_dns_label, require_non_blank};
use crate::rules::fixes::replace_scheme;
use crate::value::Node;

define_rules! {
    check check_mirror_spec for [mirror::RESOURCE] {
        Deny SERVICE_NAMESPACE = "pluginMirror.endpoint.service.namespace" {
            enforced_upstream: true,
            description: "The Service's namespace is blank.",
            rationale: "The mirror's address is derived from it.",
            invalid: "spec: {endpoint: {service: {namespace: ''}}}",
            valid: "spec: {endpoint: {service: {namespace: registries}}}",
        }
        Deny SERVICE_NAME = "pluginMirror.endpoint.service.name" {
            enforced_upstream: true,
            description: "The Service's name is blank.",
            rationale: "The mirror's address is derived from it.",
            invalid: "spec: {endpoint: {service: {name: ''}}}",
            valid: "spec: {endpoint: {service: {name: depot}}}",
        }
        Deny SERVICE_PORT = "pluginMirror.endpoint.service.port" {
            enforced_upstream: true,
            description: "The Service's port is not from 1 to 65535.",
            rationale: "No Service can have that port.",
            invalid: "spec: {endpoint: {service: {port: 0}}}",
            valid: "spec: {endpoint: {service: {port: 5000}}}",
        }
        Deny UPSTREAM_REGISTRY = "pluginMirror.upstream.registry" {
            enforced_upstream: true,
            description: "The upstream registry is blank.",
            rationale: "The mirror would match no image.",
            invalid: "spec: {upstream: {registry: ''}}",
            valid: "spec: {upstream: {registry: registry.example.com}}",
        }
        Deny REGISTRY_HOST = "pluginMirror.upstream.registryHost" {
            enforced_upstream: true,
            description: "The upstream registry has neither a dot nor a port.",
            rationale: "In an image reference, that would be part of a path rather than a host.",
            invalid: "spec: {upstream: {registry: ghcr}}",
            valid: "spec: {upstream: {registry: ghcr.io}}",
        }
        Deny UPSTREAM_NAMESPACE = "pluginMirror.upstream.namespace" {
            enforced_upstream: true,
            description: "The upstream namespace is blank.",
            rationale: "The mirror would match no image.",
            invalid: "spec: {upstream: {namespace: ''}}",
            valid: "spec: {upstream: {namespace: approved}}",
        }
        Deny AUTH_SECRET = "pluginMirror.auth.secretName" {
            enforced_upstream: true,
            description: "`auth` is set, and its Secret's name is blank.",
            rationale: "Every pull would fail to authenticate.",
            invalid: "spec: {auth: {secretRef: {secretName: ''}}}",
            valid: "spec: {auth: {secretRef: {secretName: depot-login}}}",
        }
        Deny MIRROR_FORMAT = "pluginMirror.format" {
            enforced_upstream: false,
            description: "The Service's name or namespace is not a DNS label, or the upstream or the `pathPrefix` has \
                          whitespace or `//`.",
            rationale: "The mirror would match no image, or rewrite references into invalid ones.",
            fixes: [Unsafe],
            invalid: "spec: {upstream: {registry: 'https://registry.example.com'}}",
            valid: "spec: {upstream: {registry: registry.example.com}}",
        }
    }
}

fn check_mirror_spec(checker: &mut Checker, mirror: Node) {
    check_endpoint(checker, mirror.get("spec.endpoint.service"));
    check_upstream(checker, mirror.get("spec.upstream"));
    if let Some(auth) = mirror.get("spec.auth").as_object() {
        require_non_blank(
            checker,
            AUTH_SECRET,
            auth.get("secretRef.secretName"),
            "the Secret that contains the mirror's credentials",
        );
    }
}

fn check_endpoint(checker: &mut Checker, service: Node) {
    let name_fields =
        [(SERVICE_NAMESPACE, "namespace", "a Service namespace"), (SERVICE_NAME, "name", "a Service name")];
    for (rule, key, expected) in name_fields {
        if require_non_blank(checker, rule, service.get(key), expected).is_some() {
            require_dns_label(checker, MIRROR_FORMAT, service.get(key), expected);
        }
    }
    let port = service.get("port");
    check_port(checker, SERVICE_PORT, port);
    if !port.is_present() {
        report!(checker, SERVICE_PORT, port, "is missing", "Set it to the Service's port.");
    }
    let path = service.get("pathPrefix");
    check_reference_part(checker, path, path.str_or_empty().trim_matches('/'));
}

fn check_upstream(checker: &mut Checker, upstream: Node) {
    let (registry, namespace) = (upstream.get("registry"), upstream.get("namespace"));
    if let Some(host) =
        require_non_blank(checker, UPSTREAM_REGISTRY, registry, "the host of the registry that is mirrored")
    {
        if !host.contains(['.', ':']) {
            let host = registry.quoted();
            report!(
                checker,
                REGISTRY_HOST,
                registry,
                "{host} is not a registry host",
                "Write it in full, like ghcr.io."
            );
        }
        check_reference_part(checker, registry, host.trim_end_matches('/'));
    }
    if let Some(path) =
        require_non_blank(checker, UPSTREAM_NAMESPACE, namespace, "the path that is mirrored, like an organization")
    {
        // With the slashes that surround it in the mirror's prefix, so that an empty path is reported as `//`.
        check_reference_part(checker, namespace, &["/", path.trim_matches('/'), "/"].concat());
    }
}

/// Reports `node` if `part`, the string that it contributes to an image reference, contains whitespace or `//`.
fn check_reference_part(checker: &mut Checker, node: Node, part: &str) {
    if part.contains(char::is_whitespace) || part.contains("//") {
        let value = node.quoted();
        report!(
            checker,
            MIRROR_FORMAT,
            node,
            "{value} cannot be part of an image reference",
            "Write it with no scheme, whitespace or empty path segment.",
            fix = replace_scheme(node, "")
        );
    }
}
