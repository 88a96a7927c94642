//! `access`. The property tests of `mcpg-check` compare its audiences with a model of the gateway.

use std::fs;

use mcpg_testbed::repository_path;
use serde_json::{Value, json};

use crate::access_support::{
    build_document, build_route, build_shared_gateway, create_platform_with_base, format_items,
};
use crate::base_support::start_change;
use crate::flux_support::REPOSITORY_URL;
use crate::support::{TestRepository, get_example_path};

fn list_audiences(repository: &TestRepository, arguments: &str) -> Vec<String> {
    let output = repository.run_cli(&format!("access --format json {arguments}"));
    output.expect_success();
    format_items(&output, "access", &["/tool", "/audience", "/tenants"])
}

fn build_federation(prefix: &str, governance: Value) -> Value {
    json!({"name": format!("upstream-{}", prefix.len()), "naming": {"tool_prefix": prefix}, "governance": governance})
}

#[test]
fn audience_comes_from_first_source_that_exists() {
    let rules = json!([
        {"tool_name": "crm.export", "cel_allow_if": "identity.is_admin"},
        {"tool_name": "crm.status", "minimum_trust": "unauthenticated"},
        {"tool_name": "unserved.tool"},
    ]);
    let config = json!({
        "governance": {"policy": {"tool_access": {"rules": rules}}},
        "mcp": {
            "capabilities": {"tools": [{"name": "ping"}, {"name": "report", "governance": {"required_scopes": ["read"]}}]},
            "federations": [build_federation("crm.", json!({"allow_if": "identity.is_staff"}))],
        },
    });
    let server = json!({"image": "registry.example.com/notes:1", "federate": {"gatewayRef": {"name": "shared"}}});
    let objects = [
        build_shared_gateway(config),
        build_document("MCPGServer", "platform/notes", server),
        build_route("payments/a", &["crm.read", "crm.export", "crm.*", "other.tool"], Some("payments")),
        build_route("research/b", &["crm.read", "notes.add"], Some("research")),
        build_route("payments/c", &["notes.add"], None),
        build_route("unaccepted/d", &["ping"], Some("unaccepted")),
    ];
    let output = TestRepository::new([("all.yaml", objects.concat())]).run_cli("access --format json");
    assert_eq!(
        format_items(&output, "access", &["/tool", "/audience", "/tenants", "/condition", "/scopes", "/routes"]),
        [
            "crm.export conditional [payments] identity.is_admin [] [payments/a]",
            "crm.read tenants [payments,research] null [] [payments/a,research/b]",
            "crm.status public [] null [] []",
            "crm.* conditional [] identity.is_staff [] []",
            "notes.add authenticated [] null [] [payments/c,research/b]",
            "notes.* authenticated [] null [] []",
            "ping authenticated [] null [] []",
            "report conditional [] null [read] []",
        ]
    );
}

#[test]
fn dynamic_catalog_is_one_row_with_widest_audience() {
    let conditional = json!([build_federation("", json!({"allow_if": "identity.is_staff"}))]);
    for (config, expected) in [
        (json!({"mcp": {"federations": conditional}}), "* conditional []"),
        (json!({"mcp": {"federations": conditional, "registries": [{"name": "all"}]}}), "* authenticated []"),
        (
            json!({"mcp": {"registries": [{"name": "all"}]}, "gateway": {"server": {"trust_subject_header": true}}}),
            "* public []",
        ),
    ] {
        assert_eq!(
            list_audiences(&TestRepository::new([("gateway.yaml", build_shared_gateway(config))]), ""),
            [expected]
        );
    }
}

#[test]
fn filters_select_rows() {
    let repository = create_platform_with_base();
    let [billing, library] = ["billing.* authenticated []", "library.* authenticated []"];
    for (arguments, expected) in [
        ("--tool billing.refunds", &["billing.refunds tenants [payments]"][..]),
        ("--tool billing.credits", &[billing]),
        ("--tool unserved", &[]),
        ("--tenant research", &[billing, "library.search tenants [research]", library]),
        ("--tenant research --tool billing.refunds", &[]),
        ("--open", &[billing, library]),
    ] {
        assert_eq!(list_audiences(&repository, arguments), expected, "{arguments}");
    }
    repository
        .run_cli("access --tenant research2")
        .assert_error(r#"no MCPGTenant "research2". Did you mean "research"?"#);
}

#[test]
fn context_without_path_omits_current_directory() {
    let repository = create_platform_with_base();
    repository.write_file("research.yaml", build_route("research/papers", &["library.loan"], Some("research")));
    assert_eq!(list_audiences(&repository, "--context .base --tool library.loan"), ["library.* authenticated []"]);
    assert_eq!(
        list_audiences(&repository, ". --context .base --tool library.loan"),
        ["library.loan tenants [research]"]
    );
}

#[test]
fn flux_clusters_are_listed_separately() {
    let repository = TestRepository::from_directory(get_example_path("fleet").as_ref()).with_kubectl();
    let output = repository.run_cli("access --format json --tool library.search");
    output.expect_success();
    assert_eq!(format_items(&output, "access", &["/cluster", "/audience"]), ["production tenants", "staging tenants"]);
}

#[test]
fn input_without_gateway_is_error() {
    let repository = TestRepository::new([("route.yaml", build_route("payments/a", &["crm.read"], Some("payments")))]);
    let output = repository.run_cli("access --format json");
    assert_eq!(
        output.assert_error("there is no MCPGGateway").get_note_examples("missingGateway"),
        json!(["platform/shared"])
    );
}

#[test]
fn audience_is_not_guessed_from_unavailable_value() {
    let config =
        |trust: &str| json!({"mcp": {"federations": [build_federation("crm.", json!({"minimum_trust": trust}))]}});
    let gateway = build_shared_gateway(config("verified"));
    let snapshot = json!({"apiVersion": "mcpg-policies/v1", "kind": "Snapshot", "wholeNamespaces": [], "items": [
        {"apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGGateway", "metadata": {"name": "shared", "namespace": "platform"},
         "spec": {"config": {"mcp": {"federations": [{"name": "crm", "naming": {"tool_prefix": "crm."}}]}}}},
    ]});
    for (text, expected) in [
        (snapshot.to_string(), "spec.config of MCPGGateway platform/shared, which the snapshot has masked"),
        (
            build_shared_gateway(config("${TRUST}")),
            "minimum_trust of MCPGGateway platform/shared, which is encrypted or",
        ),
        (
            gateway.clone() + &build_route("payments/a", &["crm.read"], Some("${TENANT}")),
            "spec.attributes.tenant of MCPGRoute payments/a",
        ),
        (
            gateway.replace(r#"["payments","research"]"#, "payments"),
            "acceptedRouteNamespaces of MCPGGateway platform/shared, which has the wrong type",
        ),
    ] {
        let output =
            TestRepository::new([("cluster.yaml", text)]).run_cli("access --context cluster.yaml --format json");
        assert_eq!(output.assert_error(expected).parse_json()["access"], json!([]));
    }
}

#[test]
fn csv_cells_stay_text() {
    let tools = json!([{"name": "=1+1", "governance": {"allow_if": "@SUM(A1), \"x\"\u{1b}[2J"}}, {"name": "007"}, {"name": "ping"}]);
    let objects = build_shared_gateway(json!({"mcp": {"capabilities": {"tools": tools}}}))
        + &build_route("payments/a", &["ping"], Some("-2+3"));
    let output = TestRepository::new([("all.yaml", objects)]).run_cli("access --format csv");
    let records = csv::Reader::from_reader(output.expect_success().as_bytes()).into_records().map(Result::unwrap);
    let cells: Vec<_> = records.map(|record| [2, 4, 6].map(|index| record[index].to_owned())).collect();
    assert_eq!(cells, [["'007", "", ""], ["'=1+1", "", "'@SUM(A1), \"x\"\u{fffd}[2J"], ["ping", "'-2+3", ""]]);
}

#[test]
fn documented_transcripts_match_output() {
    let repository = TestRepository::empty().with_remote(REPOSITORY_URL);
    for entry in fs::read_dir(get_example_path("platform")).unwrap().map(Result::unwrap) {
        repository
            .write_file(&format!("examples/platform/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
    }
    let repository = start_change(repository);
    let assert_documented = |page_path: &str, arguments: &str| {
        let transcript = format!("$ mcpg-policy {arguments}\n{}```", repository.run_cli(arguments).stdout);
        assert!(
            fs::read_to_string(repository_path(page_path)).unwrap().contains(&transcript),
            "{page_path} lacks:\n{transcript}"
        );
    };
    assert_documented("docs/access.md", "access examples/platform");
    repository.replace_text("examples/platform/payments.yaml", "      - id: billing.refunds\n", "");
    assert_documented("README.md", "check examples/platform --base main");
}

#[test]
fn source_without_minimum_trust_has_lower_of_both_defaults() {
    for (default_trust, trusts_header, expected) in
        [("unauthenticated", false, "public"), ("verified", true, "public"), ("verified", false, "authenticated")]
    {
        let gateway = build_shared_gateway(json!({
            "gateway": {"server": {"trust_subject_header": trusts_header}},
            "governance": {"policy": {"tool_access": {"default_minimum_trust": default_trust}}},
            "mcp": {"capabilities": {"tools": [{"name": "ping"}]}, "federations": [build_federation("crm.", Value::Null)]},
        }));
        let audiences = list_audiences(&TestRepository::new([("gateway.yaml", gateway)]), "");
        assert_eq!(audiences, ["crm.*", "ping"].map(|tool| format!("{tool} {expected} []")));
    }
}

#[test]
fn condition_is_shown_whole() {
    let condition = format!("identity.name in ['user:bob@example.com', 'a/b?c'] && '{}' != ''||true", "x".repeat(600));
    let config = json!({"mcp": {"federations": [build_federation("crm.", json!({"allow_if": condition}))]}});
    let repository = create_platform_with_base();
    repository.write_file("shared-gateway.yaml", build_shared_gateway(config));
    for arguments in
        ["access", "access --format markdown", "check --base .base", "check --base .base --format markdown"]
    {
        assert!(repository.run_cli(arguments).stdout.replace(r"\|", "|").contains(&condition), "{arguments}");
    }
}
