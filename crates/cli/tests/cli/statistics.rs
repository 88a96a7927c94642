//! `--statistics`, and the counts in a long Markdown report.

use insta::assert_snapshot;
use serde_json::json;

use crate::access_support::format_items;
use crate::report_support::{create_tenant_platform, exceed_route_quota};
use crate::support::TestRepository;

fn create_denied_platform() -> TestRepository {
    let repository = create_tenant_platform();
    exceed_route_quota(&repository, "cedar");
    repository
}

#[test]
fn tables_replace_findings_in_text_and_markdown() {
    for format in ["text", "markdown"] {
        let output = create_denied_platform().run_cli(&format!("check --statistics --format {format}"));
        assert_eq!(output.exit_code, 1);
        assert_snapshot!(format, output.stdout);
    }
}

#[test]
fn json_gains_statistics_and_keeps_other_keys() {
    let repository = create_denied_platform();
    let mut report = repository.run_check("--statistics").parse_json();
    let expected = json!({
        "rules": [
            {"rule": "quota.routes", "denials": 6, "warnings": 0, "waived": 0, "fixable": 0},
            {"rule": "quota.replicas", "denials": 1, "warnings": 0, "waived": 2, "fixable": 1},
        ],
        "tenants": [
            {"tenant": "cedar", "objects": 8, "denials": 6, "warnings": 0, "waived": 1},
            {"tenant": "alder", "objects": 3, "denials": 1, "warnings": 0, "waived": 0},
            {"tenant": "birch", "objects": 3, "denials": 0, "warnings": 0, "waived": 1},
            {"tenant": null, "objects": 1, "denials": 0, "warnings": 0, "waived": 0},
        ],
    });
    assert_eq!(report.as_object_mut().unwrap().remove("statistics"), Some(expected));
    assert_eq!(report, repository.run_check("").parse_json());
}

#[test]
fn statistics_are_rejected_in_other_formats() {
    for command in ["check", "audit"] {
        for format in ["sarif", "junit", "github", "html"] {
            let output = TestRepository::empty().run_cli(&format!("{command} --statistics --format {format}"));
            assert_eq!(output.assert_error("--statistics needs --format text, json or markdown").stdout, "");
        }
    }
}

#[test]
fn statistics_report_input_errors() {
    let repository = create_denied_platform();
    repository.write_file("truncated.yaml", "[");
    for format in ["text", "json", "markdown"] {
        repository.run_cli(&format!("check --statistics --format {format}")).assert_error("truncated.yaml");
    }
}

#[test]
fn markdown_counts_findings_only_in_long_report() {
    let repository = create_denied_platform();
    let has_counts = || repository.run_cli("check --format markdown").stdout.contains("| `cedar` | 6 | 0 | 1 | 8 |");
    assert!(!has_counts());
    exceed_route_quota(&repository, "birch");
    assert!(has_counts());
}

#[test]
fn each_object_over_quota_states_same_excess() {
    let repository = create_denied_platform();
    for arguments in ["", "--context .base", "--base .base"] {
        let helps = format_items(&repository.run_check(arguments), "findings", &["/rule", "/help"]);
        let helps = Vec::from_iter(helps.iter().filter_map(|help| help.strip_prefix("quota.routes ")));
        let expected = "Remove any 2 of the 6, or ask the platform team to raise maxRoutes to 6.";
        assert!(helps.len() >= 5 && helps.iter().all(|help| *help == expected), "{arguments}: {helps:?}");
    }
}
