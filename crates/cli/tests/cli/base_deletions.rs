//! The deletions that `check --base` finds, and the access that they open.

use serde_json::json;

use crate::access_support::{assert_changes, check_base, create_platform_with_base, delete_file, format_items};
use crate::support::{CliOutput, TestRepository};

const EXPOSED_SEARCH: &str = "library.search true tenants authenticated";

fn format_access_changes(output: &CliOutput) -> Vec<String> {
    format_items(output, "accessChanges", &["/tool", "/widened", "/before/audience", "/after/audience"])
}

/// Removes the documents of the file at `path` that contain `pattern`.
fn delete_documents(repository: &TestRepository, path: &str, pattern: &str) {
    let text = repository.read_file(path);
    assert!(text.contains(pattern), "{path} does not contain {pattern:?}");
    repository.write_file(
        path,
        Vec::from_iter(text.split("---\n").filter(|document| !document.contains(pattern))).join("---\n"),
    );
}

#[test]
fn deleted_route_is_denied_at_its_location_in_base() {
    let repository = create_platform_with_base();
    delete_file(&repository, "research.yaml");
    let output = check_base(&repository, "");
    output.assert_findings(1, &["deny route.tools.exposed research.yaml:10:13"]);
    assert_eq!(format_access_changes(&output), [EXPOSED_SEARCH]);

    repository.replace_text(
        ".base/research.yaml",
        "  name: papers",
        "  name: papers\n  annotations: {mcpg-policies/allow-exposure: 'true'}",
    );
    let output = check_base(&repository, "");
    assert_changes(&output, 0, &["warn route.tools.exposed papers deleted"]);
    assert_eq!(format_access_changes(&output), [EXPOSED_SEARCH]);
}

#[test]
fn route_deleted_with_its_accepted_namespace_is_denied_unless_tool_is_removed() {
    let repository = create_platform_with_base();
    delete_file(&repository, "research.yaml");
    repository.replace_text("shared-gateway.yaml", "[payments, research]", "[payments]");
    assert_changes(
        &check_base(&repository, ""),
        1,
        &["warn apply.order shared updated", "deny route.tools.exposed papers deleted"],
    );

    repository.replace_text("shared-gateway.yaml", "tool_prefix: library.", "tool_prefix: books.");
    let output = check_base(&repository, "");
    assert_changes(&output, 0, &[]);
    let expected =
        ["books.* false null authenticated", "library.search false tenants null", "library.* false authenticated null"];
    assert_eq!(format_access_changes(&output), expected);
}

#[test]
fn renamed_or_moved_route_changes_no_access() {
    let repository = create_platform_with_base();
    repository.write_file("library/route.yaml", repository.read_file("research.yaml").replace("papers", "library"));
    delete_file(&repository, "research.yaml");
    let output = check_base(&repository, "");
    assert_changes(&output, 0, &[]);
    assert_eq!(output.parse_json()["accessChanges"], json!([]));
}

#[test]
fn deleted_object_is_denied_while_another_refers_to_it() {
    for (path, pattern, expected) in [
        ("shared-gateway.yaml", "kind: MCPGGateway", "MCPGRoute payments/invoices, MCPGRoute research/papers"),
        ("shared-gateway.yaml", "kind: MCPGPluginSet", "MCPGGateway platform/shared"),
        ("shared-gateway.yaml", "kind: MCPGCluster", "MCPGGateway platform/shared"),
        ("plugins.yaml", "name: redactor", "MCPGPluginSet payments/filters"),
    ] {
        let repository = create_platform_with_base();
        delete_documents(&repository, path, pattern);
        let output = check_base(&repository, "");
        let expected =
            format!("deny change.deletesReferenced this object is deleted, but is still referred to by {expected}");
        assert!(
            format_items(&output, "findings", &["/level", "/rule", "/message"]).contains(&expected),
            "{}",
            output.stdout
        );
    }

    let repository = create_platform_with_base();
    delete_documents(&repository, "plugins.yaml", "name: web-scraper");
    assert_changes(&check_base(&repository, ""), 0, &[]);
}

#[test]
fn namespace_with_objects_keeps_a_tenant() {
    let repository = create_platform_with_base();
    repository.replace_text("tenants.yaml", "[payments, payments-staging]", "[payments]");
    assert_changes(&check_base(&repository, ""), 0, &[]);
    repository.replace_text("tenants.yaml", "namespaces: [research]", "namespaces: [research-next]");
    assert!(
        format_items(&check_base(&repository, ""), "findings", &["/level", "/rule", "/change"])
            .contains(&"deny change.removesTenant updated".into())
    );
    delete_documents(&repository, "tenants.yaml", "name: research");
    assert_changes(&check_base(&repository, ""), 1, &["deny change.removesTenant research deleted"]);
}

#[test]
fn deleted_revocation_list_is_denied() {
    let repository = create_platform_with_base();
    delete_documents(&repository, "plugins.yaml", "kind: MCPGRevocationList");
    assert_changes(&check_base(&repository, ""), 1, &["deny revocationList.removed cluster-default deleted"]);
}

#[test]
fn object_that_cannot_be_parsed_is_not_deleted() {
    let repository = create_platform_with_base();
    repository.replace_text("research.yaml", "namespace: platform}", "namespace: platform");
    let output = check_base(&repository, "");
    assert_changes(&output, 2, &[]);
    assert_eq!(output.parse_json()["accessIncomplete"], true);
    assert_eq!(output.parse_json()["accessChanges"], json!([]));
}

#[test]
fn context_serves_lookups_and_only_warns_of_regressions() {
    let repository = create_platform_with_base();
    for file_name in ["payments.yaml", "plugins.yaml", "research.yaml", "shared-gateway.yaml"] {
        repository.write_file(&format!(".cluster/{file_name}"), repository.read_file(file_name));
    }
    for file_name in
        ["payments.yaml", "shared-gateway.yaml", ".base/payments.yaml", ".base/shared-gateway.yaml", "research.yaml"]
    {
        delete_file(&repository, file_name);
    }
    repository.replace_text("tenants.yaml", "maxReplicasPerGateway: 3", "maxReplicasPerGateway: 1");
    let output = check_base(&repository, "--context .cluster");
    assert_changes(&output, 1, &["deny route.tools.exposed papers deleted", "warn change.breaks checkout null"]);
    assert_eq!(format_access_changes(&output), [EXPOSED_SEARCH]);
}

#[test]
fn route_to_unknown_gateway_leaves_access_incomplete() {
    let repository = create_platform_with_base();
    ["shared-gateway.yaml", ".base/shared-gateway.yaml", "research.yaml"]
        .into_iter()
        .for_each(|path| delete_file(&repository, path));
    let output = check_base(&repository, "");
    assert_eq!(output.get_note_examples("missingGateway"), json!(["platform/shared"]));
    assert_eq!(output.parse_json()["accessIncomplete"], true);
}

#[test]
fn source_that_flux_instance_creates_is_not_deleted() {
    let repository = create_platform_with_base();
    let build_flux_object = |api_version: &str, kind: &str, name: &str, spec| {
        let metadata = json!({"name": name, "namespace": "flux-system"});
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}).to_string()
    };
    let source = json!({"url": "https://git.example.com/charts", "interval": "5m", "ref": {"branch": "main"}});
    repository.write_file(
        ".base/source.json",
        build_flux_object("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", source),
    );
    let chart = json!({"spec": {"chart": "./web", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}});
    let release =
        build_flux_object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", json!({"interval": "5m", "chart": chart}));
    ["release.json", ".base/release.json"].into_iter().for_each(|path| repository.write_file(path, &release));
    assert_changes(&check_base(&repository, "--as-is"), 1, &["deny change.deletesReferenced flux-system deleted"]);

    let sync = json!({"sync": {"kind": "GitRepository", "url": "https://git.example.com/charts"}});
    repository
        .write_file("instance.json", build_flux_object("fluxcd.controlplane.io/v1", "FluxInstance", "flux", sync));
    assert_changes(&check_base(&repository, "--as-is"), 0, &[]);
}

#[test]
fn object_removed_from_kustomization_is_deleted_although_its_file_remains() {
    for (resource, route_path) in [("research.yaml", "research.yaml"), ("team", "team/route.yaml")] {
        let repository = create_platform_with_base().with_kubectl();
        let route = repository.read_file("research.yaml");
        let resources = "resources: [payments.yaml, plugins.yaml, shared-gateway.yaml, tenants.yaml";
        for (prefix, last_resource) in [("", String::new()), (".base/", format!(", {resource}"))] {
            delete_file(&repository, &format!("{prefix}research.yaml"));
            repository.write_file(&format!("{prefix}{route_path}"), &route);
            repository.write_file(&format!("{prefix}kustomization.yaml"), format!("{resources}{last_resource}]"));
            if resource == "team" {
                repository.write_file(&format!("{prefix}team/kustomization.yaml"), "resources: [route.yaml]");
            }
        }
        let output = check_base(&repository, "");
        assert_changes(&output, 1, &["deny route.tools.exposed papers deleted"]);
        assert_eq!(output.get_note_examples("unlisted"), json!(["MCPGRoute research/papers"]));

        delete_file(&repository, "kustomization.yaml");
        assert_changes(&check_base(&repository, ""), 0, &[]);
    }
}

#[test]
fn last_resource_of_kustomization_is_deleted_when_it_is_unlisted() {
    let repository = create_platform_with_base().with_kubectl();
    for (prefix, resources) in [("", "[]"), (".base/", "[route.yaml]")] {
        repository
            .write_file(&format!("{prefix}team/route.yaml"), repository.read_file(&format!("{prefix}research.yaml")));
        delete_file(&repository, &format!("{prefix}research.yaml"));
        let kustomization = format!("labels: [{{pairs: {{team: research}}}}]\nresources: {resources}");
        repository.write_file(&format!("{prefix}team/kustomization.yaml"), kustomization);
    }
    assert_changes(&check_base(&repository, ""), 1, &["deny route.tools.exposed papers deleted"]);
}

#[test]
fn deletion_is_evaluated_on_version_of_context_too() {
    let repository = create_platform_with_base();
    let stored_route = repository.read_file("research.yaml");
    repository.replace_text(".base/research.yaml", "library.search", "unserved.tool");
    delete_file(&repository, "research.yaml");
    repository.write_file(".cluster.yaml", &stored_route);
    assert_changes(
        &check_base(&repository, "--context .cluster.yaml"),
        1,
        &["deny route.tools.exposed papers deleted"],
    );

    repository.write_file(".base/research.yaml", &stored_route);
    repository.replace_text(
        ".cluster.yaml",
        "  name: papers",
        "  name: papers\n  annotations: {mcpg-policies/allow-exposure: 'true'}",
    );
    assert_changes(
        &check_base(&repository, "--context .cluster.yaml"),
        0,
        &["warn route.tools.exposed papers deleted"],
    );
}

#[test]
fn renamed_gateway_is_noted_if_it_widens_tool() {
    let repository = create_platform_with_base();
    repository.replace_text("shared-gateway.yaml", "name: shared\n", "name: hub\n");
    repository.replace_text("payments.yaml", "name: shared,", "name: hub,");
    delete_file(&repository, "research.yaml");
    let expected = "library.search on platform/hub: tenants (research) -> authenticated";
    assert_eq!(check_base(&repository, "").get_note_examples("replacedGateway"), json!([expected]));
}

#[test]
fn hashes_can_move_to_default_list_but_not_from_it() {
    for (renamed_path, exit_code, expected) in
        [(".base/plugins.yaml", 0, &[][..]), ("plugins.yaml", 1, &["deny revocationList.removed"])]
    {
        let repository = create_platform_with_base();
        repository.replace_text(renamed_path, "name: cluster-default", "name: security");
        let output = check_base(&repository, "");
        let mut findings = format_items(&output, "findings", &["/level", "/rule"]);
        findings.retain(|finding| finding.starts_with("deny"));
        assert_eq!((output.exit_code, findings), (exit_code, Vec::from_iter(expected.iter().map(|&text| text.into()))));
    }
}

#[test]
fn route_that_was_not_accepted_can_be_deleted_when_its_namespace_is() {
    let repository = create_platform_with_base();
    repository.replace_text(".base/shared-gateway.yaml", "[payments, research]", "[payments]");
    delete_file(&repository, "research.yaml");
    assert_changes(&check_base(&repository, ""), 0, &[]);
}
