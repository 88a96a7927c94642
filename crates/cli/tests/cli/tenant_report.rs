//! The tenant of a finding, and `--tenant`.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::access_support::{build_document, build_route, check_base, delete_file, format_items};
use crate::cluster::start_cluster_with_crds;
use crate::flux_support::{REPOSITORY_URL, build_kustomization, build_source, list_values};
use crate::report_support::{
    TENANT_NAMES, build_named_tenant, build_tenant_route, create_tenant_platform, exceed_route_quota,
};
use crate::support::{CliOutput, FORMATS, TestRepository, get_example_path, read_fixture};

const WITHHELD_ERROR: &str = "whose text is withheld";

/// Changes to [`create_tenant_platform`], each of which puts `birch` into another part of a report.
const CHANGES: [fn(&TestRepository); 8] = [
    // Conflicts, and values that name the other tenant.
    |repository| {
        let routes = build_tenant_route("alder", "claim", &["birch.read"])
            + &build_route("alder-dev/spoof", &["alder.b"], Some("birch-id"));
        repository.write_file("tenants/alder/claim.yaml", routes);
        repository
            .write_file("tenants/birch/route.yaml", build_tenant_route("birch", "main", &["birch.read", "alder.read"]));
    },
    // Overlapping tenants.
    |repository| {
        let tenant = build_named_tenant("alder", &["alder-dev", "birch-dev"]).replace("alder-id", "birch-id");
        repository.write_file("tenants/alder/tenant.yaml", tenant);
    },
    // Deletions, of a tenant and of an object that others refer to.
    |repository| {
        delete_file(repository, "tenants/birch/tenant.yaml");
        delete_file(repository, "tenants/alder/gateway.yaml");
        for path in ["tenants/cedar/route.yaml", ".base/tenants/cedar/route.yaml"] {
            repository.replace_text(
                path,
                r#"{"name":"shared","namespace":"platform"}"#,
                r#"{"name":"main","namespace":"alder-dev"}"#,
            );
        }
    },
    // One line of one file with the objects of two tenants.
    |repository| {
        let items = ["alder-dev", "birch-dev"].map(|namespace| {
            json!({"apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGRoute", "metadata": {"name": "a", "namespace": namespace}, "spec": {"x": 1}})
        });
        repository.write_file(
            "alder-and-birch.json",
            json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string(),
        );
    },
    // Notes, and a custom rule.
    |repository| {
        repository.write_file("tenants/birch/other.yaml", build_document("MCPGWidget", "birch-dev/a", json!({})));
        repository.write_file("tenants/birch/excluded.yaml", "");
        repository.write_file(".mcpg-policy.yaml", "{settings: settings.yaml, exclude: [excluded.yaml]}");
        let validation = json!({"id": "custom.birch", "kinds": ["MCPGRoute"], "expression": "object.spec.birch == 1", "message": "ask birch"});
        repository.write_file("settings.yaml", json!({"validations": [validation]}).to_string());
    },
    // Errors that hide the other tenant itself.
    |repository| {
        repository.write_file("tenants/birch/tenant.yaml", "birch: 1\nbirch: 2");
        repository.write_file(".base/tenants/birch/tenant.yaml", "[");
    },
    // Errors of the loader, and of the objects.
    |repository| {
        repository.write_file("tenants/birch/app/kustomization.yaml", "resources: [../../alder/missing.yaml]");
        repository.write_file("tenants/alder/copy.yaml", repository.read_file("tenants/birch/route.yaml"));
    },
    // An error that prevents any check.
    |repository| repository.write_file("settings.yaml", "rules: {birch: warn}"),
];

/// Asserts that `arguments` with `--tenant name` prints none of `other_names` in any format, and fails if it does without.
#[track_caller]
fn assert_isolated(repository: &TestRepository, arguments: &str, name: &str, other_names: &[&str]) {
    let full_report = repository.run_cli(&format!("{arguments} --format json")).parse_json();
    let is_own_denial = |finding: &Value| finding["tenant"] == name && finding["level"] == "deny";
    let min_exit_code = match full_report["findings"].as_array().expect("`findings` is an array") {
        _ if full_report["errors"].is_array() => 2,
        findings => findings.iter().any(is_own_denial).into(),
    };
    for format in FORMATS.into_iter().chain(["text --statistics", "json --statistics", "markdown --statistics"]) {
        let output = repository.run_cli(&format!("{arguments} --tenant {name} --format {format}"));
        let text = format!("{}{}", output.stdout, output.stderr).to_lowercase();
        assert!(other_names.iter().all(|other| !text.contains(other)), "{arguments} for {name} as {format}: {text}");
        assert!(output.exit_code >= min_exit_code, "{arguments} for {name} as {format}: {output:#?}");
    }
}

fn format_tenants(output: &CliOutput) -> Vec<String> {
    format_items(output, "findings", &["/tenant", "/rule", "/namespace", "/name"])
}

#[test]
fn output_names_no_other_tenant_in_any_format() {
    for change in CHANGES {
        let repository = create_tenant_platform();
        change(&repository);
        assert!(format!("{:?}", repository.run_cli("check --base .base")).contains("birch"));
        for arguments in ["check", "check --base .base --strict"] {
            assert_isolated(&repository, arguments, "alder", &["birch", "cedar"]);
        }
    }
}

#[test]
fn output_names_no_other_tenant_in_examples() {
    let fleet = TestRepository::from_directory(Path::new(&get_example_path("fleet"))).with_kubectl();
    let examples = TestRepository::from_directory(Path::new(&get_example_path("")));
    for (name, other_name) in [("payments", "research"), ("research", "payments")] {
        assert_isolated(&fleet, "check --as-is", name, &[other_name]);
        assert_isolated(&examples, "check scenarios --context platform", name, &[other_name]);
    }
}

#[test]
fn fix_is_omitted_if_its_file_name_has_other_tenant() {
    let repository = create_tenant_platform();
    let gateway = repository.read_file("tenants/alder/gateway.yaml").replace("main", "second");
    repository.write_file("tenants/birch/misplaced.yaml", gateway);
    let findings = format_items(&repository.run_check("--tenant alder"), "findings", &["/file", "/fix/applicability"]);
    assert_eq!(findings, ["tenants/alder/gateway.yaml unsafe", "*** null"]);
    assert_isolated(&repository, "check", "alder", &["birch", "cedar"]);
}

#[test]
fn audit_names_no_other_tenant() -> Result<()> {
    let server = start_cluster_with_crds()?;
    server.apply(&read_fixture("cluster.yaml"))?;
    let repository = TestRepository::empty().with_cluster(server.kubeconfig());
    let output = repository.run_cli("audit --tenant payments --format json");
    assert_eq!(format_tenants(&output), ["payments quota.replicas payments checkout"]);
    assert_isolated(&repository, "audit", "payments", &["research"]);
    repository.run_cli("audit --tenant research --statistics").expect_success();
    Ok(())
}

#[test]
fn report_has_findings_counts_and_status_of_tenant() {
    let repository = create_tenant_platform();
    exceed_route_quota(&repository, "cedar");
    let all_findings = format_tenants(&repository.run_check(""));
    for (name, exit_code, object_count) in [("alder", 1, 3), ("birch", 0, 3), ("cedar", 1, 8)] {
        let output = repository.run_check(&format!("--tenant {name}"));
        let expected = Vec::from_iter(all_findings.iter().filter(|finding| finding.starts_with(name)).cloned());
        assert_eq!((output.exit_code, format_tenants(&output)), (exit_code, expected));
        let report = output.parse_json();
        assert_eq!((&report["tenant"], &report["summary"]["checked"]), (&json!(name), &json!(object_count)));
    }
    let text = repository.run_cli("check --tenant birch").stdout;
    assert!(
        text.contains("Waived: the same launch as ***'s.") && text.contains("\nTenant: birch\nPassed: 3 "),
        "{text}"
    );
}

#[test]
fn clusters_are_counted_for_tenant_and_omitted_without_it() {
    let repository = create_tenant_platform();
    for (cluster, tenants) in [("all", &["alder", "birch"][..]), ("birch-only", &["birch"]), ("like-birch", &["alder"])]
    {
        let kustomizations = tenants.iter().map(|name| build_kustomization(name, &format!("./tenants/{name}"), ""));
        let contents = build_source("fleet", REPOSITORY_URL, "") + &String::from_iter(kustomizations);
        repository.write_file(&format!("clusters/{cluster}/sync.yaml"), contents);
    }
    let format_clusters = |arguments| {
        format_items(&repository.run_check(arguments), "clusters", &["/name", "/status", "/summary/checked"])
    };
    assert_eq!(format_clusters("clusters --tenant alder"), ["all denied 3", "*** denied 3"]);
    assert_eq!(format_clusters("clusters --tenant birch"), ["all passed 3", "birch-only passed 3"]);
    assert_isolated(&repository, "check", "alder", &["birch", "cedar"]);
}

#[test]
fn unknown_tenant_is_error_that_suggests_no_other() {
    let repository = create_tenant_platform();
    for format in FORMATS {
        let output =
            repository.run_cli(&format!("check --tenant aldr --allow-empty --allow-no-tenants --format {format}"));
        let text = format!("{}{}", output.stdout, output.stderr);
        assert!(output.exit_code == 2 && text.contains("there is no MCPGTenant"), "{output:#?}");
        assert!(TENANT_NAMES.iter().all(|name| !text.contains(name)), "{text}");
    }
}

#[test]
fn tenant_without_checked_object_is_error_unless_allowed() {
    let repository = create_tenant_platform();
    repository.run_cli("check tenants/alder --context . --tenant birch").assert_error("no object to check");
    repository.run_cli("check tenants/alder --context . --tenant birch --allow-empty").expect_success();
}

#[test]
fn error_is_shown_only_to_tenant_whose_file_has_it() {
    let repository = create_tenant_platform();
    repository.write_file("routes.yaml", build_tenant_route("cedar", "second", &["cedar.write"]) + "---\n[");
    repository.run_cli("check --tenant cedar").assert_error("routes.yaml:");
    let output = repository.run_cli("check --tenant birch");
    assert!(!output.assert_error(WITHHELD_ERROR).stderr.contains("routes.yaml"));
}

#[test]
fn error_about_argument_or_program_is_not_withheld() {
    let repository = create_tenant_platform();
    repository.run_cli("check --tenant alder --settings missing.yaml").assert_error("missing.yaml");
    repository.run_cli("audit --tenant alder").assert_error("kubectl");
}

#[test]
fn notes_name_only_own_inputs_and_count_all_unchecked_ones() {
    let repository = create_tenant_platform();
    repository.write_file(
        "other.yaml",
        TENANT_NAMES.map(|name| build_document("MCPGWidget", &format!("{name}-dev/a"), json!({}))).concat(),
    );
    (0..6).for_each(|index| repository.write_file(&format!("tenants/alder/{index}.old.yaml"), ""));
    repository.write_file("tenants/birch/a.old.yaml", "");
    let expected = json!([
        {"topic": "unknownKind", "count": 3, "examples": ["MCPGWidget birch-dev/a"]},
        {"topic": "excluded", "count": 1, "examples": ["tenants/birch/a.old.yaml"]},
    ]);
    assert_eq!(repository.run_check("--tenant birch --exclude *.old.yaml").parse_json()["notes"], expected);
    repository.run_cli("check --tenant birch --strict").assert_error("MCPGWidget birch-dev/a and 2 more");
}

#[test]
fn object_is_counted_in_note_if_its_tenant_depends_on_unknown_value() {
    for (namespace, owned_namespace) in [("${NS}", "payments"), ("payments", "${NS}")] {
        let metadata = json!({"name": "a", "namespace": namespace});
        let certificate = json!({"apiVersion": "cert-manager.io/v1", "kind": "Certificate", "metadata": metadata});
        let repository = TestRepository::new([
            ("certificate.yaml", certificate.to_string()),
            ("tenant.yaml", build_named_tenant("alder", &[owned_namespace])),
        ]);
        assert_eq!(repository.run_check("").parse_json()["findings"][0]["kind"], "Certificate");
        let notes = list_values(&repository.run_check("--tenant alder").parse_json(), "notes", "topic");
        assert!(notes.to_string().contains("unknownOwner"), "{notes}");
        repository.run_cli("check --tenant alder --strict").assert_error("whose tenant depends on an unknown value");
    }
}

#[test]
fn comparison_has_only_changes_of_tenant() {
    let repository = create_tenant_platform();
    repository.write_file("tenants/alder/new.yaml", build_tenant_route("alder", "new", &["birch.read"]));
    delete_file(&repository, "tenants/cedar/route.yaml");
    let format_changes =
        |output: &CliOutput| format_items(output, "accessChanges", &["/tool", "/before/tenants", "/after/tenants"]);

    let output = check_base(&repository, "--tenant birch");
    assert_eq!(format_changes(&output), ["birch.read [birch-id] [***,birch-id]"]);
    assert_eq!(output.parse_json()["changes"], json!({"created": 0, "updated": 0, "deleted": 0, "unchanged": 3}));
    let output = check_base(&repository, "--tenant cedar");
    assert_eq!(format_changes(&output), ["cedar.read [cedar-id] []"]);
    assert_eq!(output.parse_json()["changes"], json!({"created": 0, "updated": 0, "deleted": 1, "unchanged": 2}));
    assert!(
        repository
            .run_cli("check --base .base --tenant alder")
            .stdout
            .contains("conflicts with an object of another tenant")
    );
}

#[test]
fn deleted_object_belongs_to_its_tenant_in_base() {
    let repository = create_tenant_platform();
    ["tenant", "gateway", "route"]
        .iter()
        .for_each(|name| delete_file(&repository, &format!("tenants/alder/{name}.yaml")));
    assert_eq!(
        format_tenants(&check_base(&repository, "--tenant alder")),
        ["alder route.tools.exposed alder-dev main"]
    );
}

#[test]
fn contested_namespace_is_attributed_to_previous_owner_and_reported_to_both() {
    let repository = create_tenant_platform();
    repository.write_file("tenants/alder/tenant.yaml", build_named_tenant("alder", &["alder-dev", "birch-dev"]));
    for (arguments, expected) in [
        ("", "alder quota.replicas birch-dev main"),
        ("--base .base", "birch quota.replicas birch-dev main"),
        ("--tenant birch", "birch quota.replicas birch-dev main"),
        ("--tenant alder", "alder quota.replicas *** main"),
    ] {
        let findings = format_tenants(&repository.run_check(arguments));
        assert!(findings.iter().any(|finding| finding == expected), "{arguments}: {findings:?}");
    }
}

#[test]
fn wording_of_rules_survives_tenant_with_common_name() {
    let repository = create_tenant_platform();
    repository.write_file("platform.yaml", build_named_tenant("platform", &["platform"]));
    assert!(repository.run_cli("check --tenant alder").stdout.contains("ask the platform team"));
}
