use mcpg_policies::model::{gateway, listed_size};
use mcpg_policies::registry;
use mcpg_policies::rules::quota_caps::{METADATA, MODULE};
use mcpg_policies::store::compute_field_mask;

use crate::support::{RuleTest, rule_test};

const KINDS: [&str; 4] = ["MCPGGateway", "MCPGPluginSet", "MCPGRoute", "MCPGServer"];
const KIB: usize = 1024;

fn format_annotation(byte_count: usize) -> String {
    format!("annotations: {{notes: '{}'}}", "x".repeat(byte_count))
}

fn test_metadata(kind: &str, metadata: &str) -> RuleTest {
    rule_test(&METADATA, kind, &format!("metadata: {{{metadata}}}"))
}

fn test_metadata_update(old_metadata: &str, metadata: &str) -> RuleTest {
    test_metadata("MCPGRoute", metadata).with_old_object(&format!("metadata: {{{old_metadata}}}"))
}

/// Stores `count` objects of `kind` in `search`, whose tenant has no quotas, and tests another one with `metadata`.
fn test_full_namespace(kind: &str, count: usize, stored_metadata: &str, metadata: &str) -> RuleTest {
    let format_object =
        |index| format!("{{kind: {kind}, metadata: {{name: n{index}, namespace: search, {stored_metadata}}}}}");
    test_metadata(kind, &format!("namespace: search, {metadata}")).with_objects(kind, (0..count).map(format_object))
}

#[test]
fn metadata_over_limit_is_denied_only_in_tenant_namespace() {
    for kind in KINDS {
        test_metadata(kind, &format_annotation(127 * KIB)).assert_no_findings();
        test_metadata(kind, &format_annotation(128 * KIB)).assert_findings(&["deny object.size metadata"]);
        test_metadata(kind, &format!("namespace: sandbox, {}", format_annotation(128 * KIB))).assert_no_findings();
    }
}

#[test]
fn metadata_size_counts_every_field_that_client_writes() {
    let text = "x".repeat(128 * KIB);
    for field in ["labels: {a: TEXT}", "finalizers: [TEXT]", "ownerReferences: [{name: TEXT}]", "generateName: TEXT"] {
        test_metadata_update("", &field.replace("TEXT", &text)).assert_denied("object.size");
    }
    for field in
        ["managedFields: [{manager: TEXT}]", "annotations: {kubectl.kubernetes.io/last-applied-configuration: TEXT}"]
    {
        test_metadata("MCPGRoute", &field.replace("TEXT", &text)).assert_no_findings();
    }
}

#[test]
fn spec_size_is_limited_only_for_routes() {
    let text = "x".repeat(3 * KIB * KIB);
    rule_test(&METADATA, "MCPGRoute", &format!("spec: {{auditChain: [{text}]}}"))
        .assert_findings(&["deny object.size spec"]);
    rule_test(&METADATA, "MCPGGateway", &format!("spec: {{config: {{mcp: {{notes: {text}}}}}}}")).assert_no_findings();
}

#[test]
fn metadata_update_is_evaluated_only_when_it_grows_beyond_threshold() {
    let [small, medium, large] = [3 * KIB, 5 * KIB, 200 * KIB].map(format_annotation);
    assert!(test_metadata_update("", &small).lookup_kinds().is_empty());
    assert!(test_metadata_update(&large, &medium).lookup_kinds().is_empty());
    let finalized = format!("{large}, generation: 9, finalizers: [a]");
    assert!(
        test_metadata_update(&finalized, &format!("{large}, generation: 10000000000000000")).lookup_kinds().is_empty()
    );
    assert_eq!(test_metadata_update(&small, &medium).lookup_kinds(), ["MCPGTenant", "MCPGRoute"]);
}

#[test]
fn metadata_update_runs_no_other_rule() {
    rule_test(
        &METADATA,
        "MCPGGateway",
        &format!("{{metadata: {{{}}}, spec: {{replicas: 9}}}}", format_annotation(5 * KIB)),
    )
    .with_old_object("spec: {replicas: 9}")
    .assert_no_findings();
}

#[test]
fn oversized_object_can_be_repaired_but_not_grown() {
    let old_object = format!("metadata: {{{}}}", format_annotation(200 * KIB));
    let test = |byte_count| {
        let patch = format!("{{metadata: {{{}}}, spec: {{auditChain: [a]}}}}", format_annotation(byte_count));
        rule_test(&METADATA, "MCPGRoute", &patch).with_old_object(&old_object)
    };
    test(200 * KIB).assert_warned("object.size");
    test(200 * KIB + 1).assert_denied("object.size");
}

#[test]
fn namespace_is_limited_to_2_mib_of_each_kind() {
    let padding = format_annotation(100 * KIB);
    for kind in KINDS {
        test_full_namespace(kind, 19, &padding, &padding).assert_no_findings();
        test_full_namespace(kind, 19, &padding, &padding).as_audit().assert_no_findings();
        test_full_namespace(kind, 20, &padding, &padding).assert_denied("namespace.size");
    }
}

#[test]
fn metadata_counts_as_8_kib_only_without_count_quota() {
    test_full_namespace("MCPGRoute", 230, "", "").assert_no_findings();
    test_full_namespace("MCPGRoute", 256, "", "").assert_denied("namespace.size");
    test_full_namespace("MCPGRoute", 512, "", "")
        .with_object("{kind: MCPGTenant, metadata: {name: search}, spec: {quotas: {maxRoutes: 1000}}}")
        .assert_no_findings();
}

#[test]
fn full_namespace_admits_update_that_does_not_grow() {
    test_full_namespace("MCPGServer", 600, "", "")
        .with_old_object("{metadata: {namespace: search}, spec: {replicas: 2}}")
        .assert_warned("namespace.size");
}

#[test]
fn namespace_size_help_states_excess() {
    let lines = test_full_namespace("MCPGRoute", 29, &format_annotation(100 * KIB), "").finding_lines();
    let mut sizes = lines[0].split(" KiB").filter_map(|text| text.rsplit(' ').next()?.parse::<usize>().ok());
    let [size, limit, excess] = std::array::from_fn(|_| sizes.next().unwrap());
    assert_eq!((limit, excess), (2048, size - 2048), "{lines:?}");
}

#[test]
fn namespace_size_counts_wrong_types_that_field_mask_keeps() {
    let text = "x".repeat(2 * KIB * KIB);
    for config in ["mcp: TEXT", "mcp: {federations: [[TEXT]]}", "mcp: {federations: [{name: {a: TEXT}}]}"] {
        let patch = format!("spec: {{config: {{{}}}}}", config.replace("TEXT", &text));
        rule_test(&METADATA, "MCPGGateway", &patch).assert_denied("namespace.size");
    }
}

#[test]
fn size_index_has_every_listed_field_of_its_resource() {
    for resource in MODULE.metadata_growth_resources() {
        let size_index = listed_size::find_index(resource.kind).unwrap().erased();
        // Only a custom rule that reads `gateway` lists whole gateways.
        let indexes = registry::indexes().iter().copied().filter(|&index| index != gateway::OBJECT_BY_NAME.erased());
        let mut masks = [vec![size_index], indexes.collect()].map(|indexes| compute_field_mask(resource, indexes));
        masks.iter_mut().for_each(|mask| mask.sort_unstable());
        assert_eq!(masks[0], masks[1], "{}", resource.kind);
    }
}
