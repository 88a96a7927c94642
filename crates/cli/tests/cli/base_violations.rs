//! Which violations `check --base` denies, and on which object.

use serde_json::json;

use crate::access_support::{
    assert_changes, build_document, build_route, check_base, create_platform_with_base, format_items,
};
use crate::support::TestRepository;

fn replace_in_both(repository: &TestRepository, path: &str, old: &str, new: &str) {
    [path, &format!(".base/{path}")].into_iter().for_each(|path| repository.replace_text(path, old, new));
}

#[test]
fn violation_warns_only_if_base_has_it() {
    let repository = create_platform_with_base();
    repository.replace_text("tenants.yaml", "maxReplicasPerGateway: 3", "maxReplicasPerGateway: 1");
    assert_changes(&check_base(&repository, ""), 1, &["deny quota.replicas checkout unchanged"]);
    // Admission would inherit the violation, because the old object has it under the new limit.
    repository.replace_text(".base/payments.yaml", "replicas: 2", "replicas: 3");
    assert_changes(&check_base(&repository, ""), 1, &["deny quota.replicas checkout updated"]);

    repository.write_file(".base/tenants.yaml", repository.read_file("tenants.yaml"));
    assert_changes(&check_base(&repository, ""), 0, &["warn quota.replicas checkout updated"]);
    repository.replace_text("payments.yaml", "replicas: 2", "replicas: 4");
    assert_changes(&check_base(&repository, ""), 1, &["deny quota.replicas checkout updated"]);
}

#[test]
fn misspelled_field_is_change_although_it_is_pruned() {
    let repository = create_platform_with_base();
    repository.replace_text("research.yaml", "spec:", "spec:\n  auditChian: []");
    assert_changes(&check_base(&repository, ""), 1, &["deny schema.unknownField papers updated"]);
    repository.write_file(".base/research.yaml", repository.read_file("research.yaml"));
    assert_changes(&check_base(&repository, ""), 0, &["warn schema.unknownField papers unchanged"]);
}

#[test]
fn conflict_is_reported_on_changed_object_and_names_other() {
    let repository = create_platform_with_base();
    repository.write_file("new.yaml", build_route("research/refunds", &["billing.refunds"], Some("research")));
    // An unrelated edit does not make the owner responsible.
    repository.replace_text(
        "payments.yaml",
        "      - id: billing.invoices",
        "      - id: billing.invoices\n      - id: billing.credits",
    );
    let expected = "route.tools.claimed refunds [MCPGRoute payments/invoices]";
    let list_conflicts = |arguments| {
        format_items(&check_base(&repository, arguments), "findings", &["/rule", "/name", "/conflictsWith"])
    };
    assert_eq!(list_conflicts(""), [expected]);

    repository
        .write_file(".settings.yaml", "exceptions: [{rule: route.tools.claimed, namespace: research, reason: audit}]");
    assert_changes(
        &check_base(&repository, "--settings .settings.yaml"),
        0,
        &["warn route.tools.claimed refunds created"],
    );
}

#[test]
fn activated_conflict_is_reported_on_gateway() {
    let repository = create_platform_with_base();
    replace_in_both(&repository, "research.yaml", "library.search", "billing.refunds");
    repository.replace_text(".base/shared-gateway.yaml", "[payments, research]", "[payments]");
    assert_changes(&check_base(&repository, ""), 1, &["deny gateway.routes.conflict shared updated"]);
}

#[test]
fn count_quota_denies_added_object_or_else_those_that_exceed_lower_limit() {
    let repository = create_platform_with_base();
    replace_in_both(&repository, "tenants.yaml", "maxRoutes: 2", "maxRoutes: 1");
    repository.write_file("new.yaml", build_route("research/loans", &["library.loan"], Some("research")));
    assert_changes(&check_base(&repository, ""), 1, &["deny quota.routes loans created"]);

    repository.write_file(".base/new.yaml", repository.read_file("new.yaml"));
    repository.replace_text(".base/tenants.yaml", "maxRoutes: 1", "maxRoutes: 2");
    assert_changes(
        &check_base(&repository, ""),
        1,
        &["deny quota.routes loans unchanged", "deny quota.routes papers unchanged"],
    );
}

#[test]
fn rename_at_full_quota_needs_deletion_first() {
    let repository = create_platform_with_base();
    replace_in_both(&repository, "tenants.yaml", "maxRoutes: 2", "maxRoutes: 1");
    repository.replace_text("research.yaml", "name: papers", "name: library");
    assert_changes(&check_base(&repository, ""), 0, &["warn apply.order library created"]);
}

#[test]
fn base_with_error_downgrades_no_violation() {
    let repository = create_platform_with_base();
    repository.write_file(".base/broken.yaml", "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGRoute\nspec: [\n");
    let output = check_base(&repository, "");
    assert_changes(&output, 0, &[]);
    assert!(
        output.get_note_examples("baseError").to_string().contains("broken.yaml")
            && output.parse_json()["accessIncomplete"] == true
    );
    check_base(&repository, "--strict").assert_error("in the base");

    replace_in_both(&repository, "payments.yaml", "replicas: 2", "replicas: 8");
    assert_changes(&check_base(&repository, ""), 1, &["deny quota.replicas checkout unchanged"]);
}

#[test]
fn hash_that_only_context_revokes_must_stay() {
    let repository = create_platform_with_base();
    let build_list = |hashes: &[String]| {
        let revocations: Vec<_> = hashes.iter().map(|hash| json!({"artifactSha256": hash, "reason": "leak"})).collect();
        build_document("MCPGRevocationList", "emergency", json!({"version": 1, "revocations": revocations}))
    };
    let hashes = ["a", "b"].map(|digit| digit.repeat(64));
    ["list.yaml", ".base/list.yaml"].into_iter().for_each(|path| repository.write_file(path, build_list(&hashes[..1])));
    repository.write_file(".cluster.yaml", build_list(&hashes));
    let output = check_base(&repository, "--context .cluster.yaml");
    assert!(
        format_items(&output, "findings", &["/level", "/rule"]).contains(&"deny revocationList.removed".into()),
        "{}",
        output.stdout
    );
}

#[test]
fn custom_rule_sees_base_as_old_object() {
    let repository = create_platform_with_base();
    let expression = "oldObject == null || object.spec.replicas >= oldObject.spec.replicas";
    let settings =
        json!({"validations": [{"id": "custom.noScaleDown", "kinds": ["MCPGGateway"], "expression": expression}]});
    repository.write_file(".settings.yaml", settings.to_string());
    assert_changes(&check_base(&repository, "--settings .settings.yaml"), 0, &[]);
    repository.replace_text("payments.yaml", "replicas: 2", "replicas: 1");
    assert_changes(
        &check_base(&repository, "--settings .settings.yaml"),
        1,
        &["deny custom.noScaleDown checkout updated"],
    );
}

#[test]
fn violation_of_policy_for_creation_is_not_inherited_from_base_that_lacks_it() {
    let repository = create_platform_with_base();
    let rule = json!({"apiGroups": ["mcpg.dev"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["mcpggateways"]});
    let validation = json!({"id": "custom.even", "expression": "object.spec.replicas % 2 == 0"});
    let policy = json!({"name": "even", "matchConstraints": {"resourceRules": [rule]}, "validations": [validation]});
    repository.write_file(".settings.yaml", json!({"policies": [policy]}).to_string());
    repository.replace_text("payments.yaml", "replicas: 2", "replicas: 3");
    assert_changes(&check_base(&repository, "--settings .settings.yaml"), 1, &["deny custom.even checkout updated"]);
}

#[test]
fn base_without_objects_is_noted() {
    let repository = create_platform_with_base();
    repository.write_file(".empty/README.md", "");
    assert_eq!(repository.run_check("--base .empty").get_note_examples("emptyBase"), json!(["the checked paths"]));
}

#[test]
fn violation_on_unchanged_object_names_changed_one() {
    let repository = create_platform_with_base();
    repository.replace_text("tenants.yaml", "maxReplicasPerGateway: 3", "maxReplicasPerGateway: 1");
    // The routes in the gateway's own namespace may list any tool.
    repository.write_file("ops.yaml", build_route("platform/ops", &["library.search"], Some("ops")));
    let expected =
        ["quota.replicas checkout [MCPGTenant payments]", "route.tools.claimed papers [MCPGRoute platform/ops]"];
    assert_eq!(format_items(&check_base(&repository, ""), "findings", &["/rule", "/name", "/conflictsWith"]), expected);
}
