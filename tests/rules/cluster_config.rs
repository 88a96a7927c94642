use mcpg_policies::rules::cluster_config::METADATA;

use crate::support::{RuleTest, rule_test};

fn test_cluster(spec: &str) -> RuleTest {
    rule_test(&METADATA, "Cluster", &format!("spec: {{{spec}}}"))
}

#[test]
fn later_schema_format_is_accepted() {
    test_cluster("secrets: [{name: a, provider: doppler}], values: {a: b}, flux: {}, scheduling: {}")
        .assert_no_findings();
}

#[test]
fn ssh_port_must_be_integer_in_range() {
    let cluster_with_port = |port: &str| test_cluster(&format!("node_defaults: {{ssh: {{port: {port}}}}}"));
    ["1", "65535"].map(cluster_with_port).iter().for_each(RuleTest::assert_no_findings);
    ["0", "65536", "22.5", "'22'"]
        .map(cluster_with_port)
        .iter()
        .for_each(|test| test.assert_denied("cluster.fields.valid"));
}

#[test]
fn names_must_be_unique_only_within_one_list() {
    test_cluster("plugins: [{name: gateway}]").assert_no_findings();
    test_cluster("plugins: [{name: a}, {name: a}]")
        .assert_findings(&["deny cluster.names.unique spec.plugins[1].name"]);
}

#[test]
fn inline_token_is_denied_and_not_quoted() {
    let cluster_with_token =
        |token| test_cluster(&format!("secrets: {{doppler: {{project: a, config: b, service_token: {token}}}}}"));
    cluster_with_token("{type: doppler, project: a, config: b, secret: c}").assert_no_findings();
    cluster_with_token("{type: doppler, project: a, config: b}").assert_denied("cluster.secrets.bootstrap");
    cluster_with_token("hunter2").assert_denied("cluster.secrets.bootstrap");
    assert!(!cluster_with_token("hunter2").finding_lines()[0].contains("hunter2"));
}

#[test]
fn boolean_override_warns_and_is_not_malformed() {
    test_cluster("templates: [{name: a, kustomizations: {b: false}}]").assert_warned("cluster.template.legacyToggle");
}
