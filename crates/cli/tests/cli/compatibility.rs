//! Files that users stored with version 0.1.0. Every later version must read them completely.

use serde_json::{Value, json};

use crate::support::{EMPTY_SHA256, TestRepository, build_gateway, read_fixture};

/// The findings of `settings-objects.yaml` with the default settings, in the context of `cluster.yaml`.
const DEFAULT_FINDINGS: [&str; 6] = [
    "deny quota.gateways settings-objects.yaml:4:18",
    "deny gateway.tenant.image settings-objects.yaml:6:23",
    "deny quota.replicas settings-objects.yaml:7:13",
    "deny quota.gateways settings-objects.yaml:13:18",
    "deny gateway.tenant.image settings-objects.yaml:15:23",
    "deny route.tools.claimed settings-objects.yaml:25:24",
];

/// Returns a repository with the 0.1.0 fixtures, and with `gateway.yaml`, which has 4 replicas where 3 are allowed.
fn create_repository() -> TestRepository {
    let repository = TestRepository::from_fixture("v0.1.0");
    repository.write_file("gateway.yaml", build_gateway(4));
    repository.write_file("settings-objects.yaml", read_fixture("settings-objects.yaml"));
    repository
}

#[test]
fn snapshots_are_read_completely() {
    let repository = create_repository();
    for file_name in ["snapshot-masked.json", "snapshot-full.json"] {
        let snapshot: Value = serde_json::from_str(&repository.read_file(file_name)).unwrap();
        assert_eq!(snapshot["apiVersion"], "mcpg-policies/v1");
        // Each item of a snapshot among the checked paths is parsed, and then counted as skipped.
        let output = repository.run_check(&format!("{file_name} --allow-empty"));
        assert_eq!(
            output.assert_findings(0, &[]).parse_json()["summary"]["skipped"],
            snapshot["items"].as_array().unwrap().len()
        );

        let output = repository.run_cli(&format!("revoke --plugin redactor --reason test --context {file_name}"));
        assert!(
            output.expect_success().contains(EMPTY_SHA256) && output.stderr.contains("MCPGPluginSet payments/filters")
        );
    }
}

#[test]
fn masked_snapshot_serves_lookups_without_old_objects() {
    let repository = create_repository();
    let output = repository.run_check("gateway.yaml --context snapshot-masked.json");
    output.assert_findings(1, &["deny quota.replicas gateway.yaml:7:13"]);
    repository.run_check("settings-objects.yaml --context snapshot-masked.json").assert_findings(1, &DEFAULT_FINDINGS);
}

#[test]
fn full_snapshot_serves_lookups_and_old_objects() {
    let repository = create_repository();
    let output = repository.run_check("gateway.yaml --context snapshot-full.json");
    output.assert_findings(0, &["warn quota.replicas gateway.yaml:7:13"]);
    let expected = [&DEFAULT_FINDINGS[..], &["warn change.breaks snapshot-full.json:4:75"]].concat();
    repository.run_check("settings-objects.yaml --context snapshot-full.json").assert_findings(1, &expected);
}

#[test]
fn every_setting_key_takes_effect() {
    let output =
        create_repository().run_check("settings-objects.yaml --context snapshot-masked.json --settings settings.yaml");
    // `trustedRegistries` and `sharedTools` remove `gateway.tenant.image` and `route.tools.claimed` from the defaults.
    let expected = [
        "deny custom.evenReplicas settings-objects.yaml:7:13", // `variables`, `validations`, and `*` in `rules`
        "warn quota.gateways settings-objects.yaml:4:18",      // `rules`
        "warn quota.replicas settings-objects.yaml:7:13",      // `exceptions`
        "warn quota.gateways settings-objects.yaml:13:18",     // `rules`
        "deny namespace.unowned settings-objects.yaml:30:37",  // `platformNamespaces`
        "deny pluginSet.capabilityGrants.subset settings-objects.yaml:33:45", // `requiredCapabilities`
        "deny plugin.airGap settings-objects.yaml:42:3",       // `airGapped`
    ];
    assert_eq!(
        output.assert_findings(1, &expected).parse_json()["findings"][0]["message"],
        "7 replicas is an odd count."
    );
}

/// `labels` and `annotations` cause mutations, which a report does not show.
#[test]
fn metadata_settings_are_passed_to_module() {
    let repository = create_repository();
    repository.run_cli("request gateway.yaml --settings settings.yaml --module default-metadata").expect_success();
    let settings: Value = serde_json::from_str(&repository.read_file(".kwctl/settings.json")).unwrap();
    assert_eq!(settings["labels"], json!({"team": "platform"}));
    assert_eq!(settings["annotations"], json!({"example.com/owner": "platform"}));
}
