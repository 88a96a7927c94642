//! The `html` format, as a strict XML parser reads it.

use std::collections::BTreeSet;

use insta::assert_snapshot;
use roxmltree::{Document, Node, ParsingOptions};
use serde_json::json;

use crate::access_support::{build_document, delete_file};
use crate::report_support::{build_named_tenant, build_tenant_route, create_tenant_platform, exceed_route_quota};
use crate::support::{TestRepository, get_example_path};

const MARKUP: &str = "</style></title><script>a</script><img src=x>'&lt;";

/// Runs `check` with `arguments`, asserts the exit code, and returns the page.
#[track_caller]
fn render_page(repository: &TestRepository, arguments: &str, exit_code: i32) -> String {
    let output = repository.run_cli(&format!("check --format html {arguments}"));
    assert_eq!(output.exit_code, exit_code, "{}", output.stderr);
    output.stdout
}

fn parse_page(page: &str) -> Document<'_> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(page, options).unwrap_or_else(|error| panic!("{error}: {page}"))
}

/// Returns the text of each outermost element that has one of `names` as its tag, id or class, with single spaces.
fn select_texts(page: &str, names: &[&str]) -> Vec<String> {
    let is_selected = |node: &Node| {
        let attributes = ["id", "class"].into_iter().filter_map(|key| node.attribute(key));
        attributes.flat_map(str::split_whitespace).chain([node.tag_name().name()]).any(|name| names.contains(&name))
    };
    let format_text = |element: Node| {
        let texts = element.descendants().filter(Node::is_text).filter_map(|node| node.text());
        Vec::from_iter(texts.flat_map(str::split_whitespace)).join(" ")
    };
    let is_outermost = |node: &Node| !node.ancestors().skip(1).any(|ancestor| is_selected(&ancestor));
    parse_page(page).descendants().filter(is_selected).filter(is_outermost).map(format_text).collect()
}

/// Returns the names of the elements and of the attributes of `page`.
fn list_markup_names(page: &str) -> BTreeSet<String> {
    let list_names = |node: Node| {
        Vec::from_iter(
            node.attributes().map(|attribute| attribute.name()).chain([node.tag_name().name()]).map(String::from),
        )
    };
    parse_page(page).descendants().filter(Node::is_element).flat_map(list_names).collect()
}

/// Returns a platform that fills each section of a page, if it is compared with `.base`.
fn create_changed_platform() -> TestRepository {
    let repository = create_tenant_platform();
    exceed_route_quota(&repository, "cedar");
    delete_file(&repository, "tenants/birch/route.yaml");
    repository.write_file("widget.yaml", build_document("MCPGWidget", "alder-dev/a", json!({})));
    repository.write_file("tenant.yaml", build_named_tenant("elm", &["elm-dev"]));
    repository
}

#[test]
fn page_has_result_counts_exceptions_notes_access_and_details() {
    let page = render_page(&create_changed_platform(), "--base .base", 1);
    let mut lines = select_texts(&page, &["h1", "h2", "h3", "p", "dt", "dd", "tr", "li"]);
    assert!(lines.remove(1).contains(" UTC · mcpg-policy "));
    assert_snapshot!(lines.join("\n"));
}

#[test]
fn page_without_findings_has_only_result_and_tenants() {
    let page = render_page(&TestRepository::empty(), &shlex::try_quote(&get_example_path("platform")).unwrap(), 0);
    let expected =
        ["Passed 14 objects checked, and none is denied.", "Findings by tenant No findings: payments, research."];
    assert_eq!(select_texts(&page, &["section"]), expected);
}

#[test]
fn page_of_failed_run_has_error_and_no_counts() {
    let page = render_page(&TestRepository::empty(), "--settings missing.yaml", 2);
    assert_eq!(select_texts(&page, &["h2", "totals"]), ["Incomplete", "Errors"]);
    assert!(select_texts(&page, &["errors"])[0].contains("missing.yaml"));
}

#[test]
fn exception_is_highlighted_only_near_expiry() {
    let repository = create_tenant_platform();
    let get_exceptions = || select_texts(&render_page(&repository, "", 1), &["exceptions"]).concat();
    assert!(get_exceptions().contains(" 2 Jan 2999 cedar "), "{}", get_exceptions());
    let until = chrono::Utc::now() + chrono::TimeDelta::days(10);
    repository.replace_text("settings.yaml", "2999-01-02T03:00:00Z", &until.to_rfc3339());
    assert!(get_exceptions().contains(" days cedar "), "{}", get_exceptions());
}

#[test]
fn page_refers_only_to_itself() {
    let page = render_page(&create_changed_platform(), "--base .base", 1);
    assert!(list_markup_names(&page).is_disjoint(&["script", "link", "src"].map(String::from).into()));
    assert!(!page.contains("url(") && !page.contains("@import"));
    let document = parse_page(&page);
    let list_values = |key: &'static str| document.descendants().filter_map(move |node| node.attribute(key));
    let anchors = BTreeSet::from_iter(list_values("id").map(|id| format!("#{id}")));
    assert!(list_values("href").count() > 0 && list_values("href").all(|target| anchors.contains(target)));
}

#[test]
fn user_input_stays_text_in_each_section() {
    let repository = create_changed_platform();
    let expected_names = list_markup_names(&render_page(&repository, "--base .base", 1));

    let exception = json!({"rule": "quota.replicas", "namespace": "birch-dev", "reason": MARKUP});
    let validation = json!({"id": "custom.a", "kinds": ["MCPGRoute"], "expression": "false", "message": MARKUP});
    repository.write_file("settings.yaml", json!({"exceptions": [exception], "validations": [validation]}).to_string());
    repository.write_file("tenant.yaml", build_named_tenant("oak", &["elm-dev"]).replace("oak", MARKUP));
    repository.write_file("widget.yaml", build_document("MCPGWidget", &format!("alder-dev/{MARKUP}"), json!({})));
    repository
        .write_file(&format!("{MARKUP}.yaml"), build_tenant_route("alder", MARKUP, &[&format!("alder.{MARKUP}")]));
    let assert_text = |arguments: &str, exit_code, names: &[&str]| {
        let page = render_page(&repository, arguments, exit_code);
        assert!(list_markup_names(&page).is_subset(&expected_names), "{page}");
        for name in names {
            assert!(select_texts(&page, &[name]).concat().contains(MARKUP), "{name}: {page}");
        }
    };
    assert_text("--base .base", 1, &["tenants", "exceptions", "not-checked", "access", "details"]);
    assert_text(&format!("--tenant \"{MARKUP}\""), 1, &["title", "h1"]);
    assert_text(&format!("\"{MARKUP}\""), 2, &["errors"]);
}
