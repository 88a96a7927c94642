//! `explain` and `completions`.

use mcpg_policies::registry;

use crate::support::TestRepository;

#[test]
fn every_rule_is_listed_and_explained() {
    let repository = TestRepository::empty();
    let list = repository.run_cli("explain");
    for (_, metadata) in registry::rules() {
        assert!(list.expect_success().contains(&format!("  {} ", metadata.rule.id)), "{}", metadata.rule.id);
        let page = repository.run_cli(&format!("explain {}", metadata.rule.id));
        assert_eq!(page.expect_success().contains("\nFails:\n"), metadata.example.is_some(), "{}", page.stdout);
        assert_eq!(page.stdout.contains("\nFix: "), !metadata.fixes.is_empty(), "{}", page.stdout);
    }
}

#[test]
fn rule_page_shows_lookups_and_exception() {
    let page = TestRepository::empty().run_cli("explain quota.replicas");
    for expected in [
        "quota.replicas (deny, in quota-caps)",
        "kind: MCPGTenant",
        "replicas: 5",
        "Fix: unsafe. ",
        "- rule: quota.replicas",
    ] {
        assert!(page.expect_success().contains(expected), "{expected}: {}", page.stdout);
    }
    assert!(
        TestRepository::empty()
            .run_cli("explain lookup.failed")
            .expect_success()
            .ends_with("No setting changes this rule.\n")
    );
}

#[test]
fn unknown_rule_error_suggests_closest_match() {
    TestRepository::empty().run_cli("explain quota.replica").assert_error("The closest match is quota.replicas");
}

#[test]
fn unknown_rule_error_suggests_listing_when_no_name_is_similar() {
    TestRepository::empty().run_cli("explain failurePolicy").assert_error("\"failurePolicy\". To list them, run");
}

#[test]
fn completion_scripts_contain_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            TestRepository::empty()
                .run_cli(&format!("completions {shell}"))
                .expect_success()
                .contains("allow-no-tenants")
        );
    }
}
