//! `test`, and the recipes in `examples/recipes`.

use std::fs;

use mcpg_check::example::resolve_example;
use mcpg_policies::engine::{RuleAction, RuleMetadata};
use mcpg_policies::registry;
use mcpg_testbed::repository_path;
use serde_json::json;

use crate::support::{CliOutput, TestRepository, build_gateway, build_tenant};

const CONFIG_MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: notes, namespace: payments}}";

/// Creates a repository with a tenant whose replica limit is 3, and the gateways `2.yaml`, `5.yaml` and `8.yaml`.
fn create_repository() -> TestRepository {
    TestRepository::new([
        ("tests/tenant.yaml", build_tenant(3)),
        ("tests/2.yaml", build_gateway(2)),
        ("tests/5.yaml", build_gateway(5)),
        ("tests/8.yaml", build_gateway(8)),
    ])
}

/// Writes `tests/a.test.yaml` with `settings` and one line for each of `cases`, which start at line 4.
fn write_cases(repository: &TestRepository, settings: &str, cases: &[&str]) {
    let cases: String = cases.iter().map(|case| format!("  - {{{case}}}\n")).collect();
    repository.write_file("tests/settings.yaml", settings);
    repository
        .write_file("tests/a.test.yaml", format!("settings: settings.yaml\ncontext: [tenant.yaml]\ncases:\n{cases}"));
}

fn run_cases(settings: &str, cases: &[&str]) -> CliOutput {
    let repository = create_repository();
    write_cases(&repository, settings, cases);
    repository.run_cli("test")
}

#[track_caller]
fn assert_all_passed(output: &CliOutput, case_count: usize) {
    let summary = format!("Passed: {case_count} passed, 0 failed\n");
    assert!(output.expect_success().ends_with(&summary), "{output:#?}");
}

#[test]
fn recipes_pass_and_make_each_of_their_rules_fail() {
    let repository = TestRepository::from_directory(&repository_path("examples"));
    let directories = fs::read_dir(repository.resolve_path("recipes")).unwrap().map(|entry| entry.unwrap().file_name());
    let page = fs::read_to_string(repository_path("docs/custom-rules.md")).unwrap();
    let mut recipe_count = 0;
    for name in directories.map(|name| name.into_string().unwrap()) {
        let output = repository.run_cli(&format!("test recipes/{name}"));
        let report = output.expect_success();
        assert!(!report.contains("note:") && !report.contains("warning["), "{report}");
        assert!(page.contains(&format!("/recipes/{name}/")), "docs/custom-rules.md does not list {name}");
        recipe_count += 1;
    }
    assert_eq!(recipe_count, page.matches("](../examples/recipes/").count());
}

/// A new rule is covered as soon as it has an example.
#[test]
fn example_of_each_rule_passes_as_a_policy_test() {
    let (repository, mut case_count) = (TestRepository::empty(), 0);
    for (module, RuleMetadata { rule, .. }, example) in registry::rules()
        .filter_map(|(module, metadata)| Some((module?, metadata, resolve_example(module?, metadata)?)))
        .filter(|(_, metadata, _)| metadata.rule.action != RuleAction::Patch)
    {
        let mut settings = json!(example.settings);
        settings["rules"] = json!({"*": "warn", rule.id: "deny"});
        let mut denied = vec![rule.id];
        match rule.id {
            // It reports only the conflicts for which the route would be denied.
            "gateway.routes.conflict" => settings["rules"]["route.tools.overridesRule"] = json!("deny"),
            // The CRD rejects its example too.
            "server.federate.objects" => denied.push("object.malformed"),
            _ => {}
        }
        let build_case = |name, object, denied: &[&str]| {
            let mut case = json!({"name": name, "object": object, "expect": {"denied": denied}});
            case.as_object_mut().unwrap().extend(example.old_object.iter().map(|old| ("oldObject".into(), json!(old))));
            case
        };
        let cases = [build_case("invalid", &example.invalid, &denied), build_case("valid", &example.valid, &[])];
        case_count += cases.len();
        let directory = format!("{}/{}", module.module.name, rule.id);
        for (path, contents) in [
            ("settings.json", settings),
            ("context/objects.json", json!({"apiVersion": "v1", "kind": "List", "items": example.cluster})),
            ("example.test.yaml", json!({"settings": "settings.json", "context": ["context"], "cases": cases})),
        ] {
            repository.write_file(&format!("{directory}/{path}"), contents.to_string());
        }
    }
    assert_all_passed(&repository.run_cli("test"), case_count);
}

#[test]
fn failure_shows_its_location_the_rule_ids_and_the_findings() {
    let cases = [
        "name: within the limit, object: 2.yaml, expect: {denied: []}",
        "name: over the limit, object: 8.yaml, expect: {denied: [quota.gateways], warned: [quota.replicas]}",
    ];
    let output = run_cases("validations: [{id: custom.unused, expression: 'true'}]", &cases);
    assert_eq!((output.exit_code, output.stderr.as_str()), (1, ""));
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn case_fails_unless_the_denials_are_exactly_the_expected_ones() {
    for (expect, exit_code) in [
        ("denied: [quota.replicas]", 0),
        ("denied: [quota.replicas, quota.replicas]", 0),
        ("denied: []", 1),
        ("warned: []", 1),
        ("denied: [quota.replicas, quota.gateways]", 1),
    ] {
        let output = run_cases("", &[&format!("name: a, object: 8.yaml, expect: {{{expect}}}")]);
        assert_eq!(output.exit_code, exit_code, "{expect}: {output:#?}");
    }
}

#[test]
fn warnings_are_compared_only_if_warned_is_given() {
    for (expect, exit_code) in [("denied: []", 0), ("warned: [quota.replicas]", 0), ("denied: [], warned: []", 1)] {
        let case = format!("name: a, object: 8.yaml, expect: {{{expect}}}");
        assert_eq!(run_cases("rules: {quota.replicas: warn}", &[&case]).exit_code, exit_code, "{expect}");
    }
}

#[test]
fn update_inherits_a_violation_unless_it_grows() {
    let cases = [
        "name: lowered, oldObject: 8.yaml, object: 5.yaml, expect: {denied: [], warned: [quota.replicas]}",
        "name: raised, oldObject: 5.yaml, object: 8.yaml, expect: {denied: [quota.replicas]}",
        "name: unchanged, oldObject: 8.yaml, object: 8.yaml, expect: {denied: [], warned: []}",
        "name: deleted, oldObject: 8.yaml, expect: {denied: [], warned: []}",
    ];
    assert_all_passed(&run_cases("", &cases), 4);
}

#[test]
fn deletion_runs_the_rules_for_a_delete() {
    let repository = TestRepository::from_directory(&repository_path("examples/platform"));
    repository.write_file(
        "route.test.yaml",
        "
context: [.]
cases:
  - name: the only route of a tool
    oldObject:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
      metadata: {name: papers, namespace: research}
      spec:
        gatewayRef: {name: shared, namespace: platform}
        match: {tools: [{id: library.search}]}
        attributes: {tenant: research}
    expect: {denied: [route.tools.exposed]}",
    );
    assert_all_passed(&repository.run_cli("test"), 1);
}

#[test]
fn case_does_not_see_the_objects_of_other_cases() {
    let repository = create_repository();
    repository.replace_text("tests/tenant.yaml", "quotas:", "quotas:\n    maxGateways: 1");
    repository.write_file("tests/other.yaml", build_gateway(2).replace("checkout", "other"));
    let cases = ["name: a, object: 2.yaml, expect: {denied: []}", "name: b, object: other.yaml, expect: {denied: []}"];
    write_cases(&repository, "", &cases);
    assert_all_passed(&repository.run_cli("test"), 2);

    repository.replace_text("tests/a.test.yaml", "[tenant.yaml]", "[tenant.yaml, 2.yaml]");
    let output = repository.run_cli("test");
    assert!(output.stdout.contains("passed  a\n  failed  b\n") && output.stdout.contains("got [quota.gateways]"));
}

#[test]
fn now_decides_whether_an_exception_has_expired() {
    let settings =
        "exceptions: [{rule: quota.replicas, namespace: payments, reason: launch, until: 2027-03-01T00:00:00Z}]";
    let cases = [
        "name: before, object: 8.yaml, now: 2027-02-28T00:00:00Z, expect: {warned: [quota.replicas]}",
        "name: after, object: 8.yaml, now: 2027-03-02T00:00:00Z, expect: {denied: [quota.replicas]}",
    ];
    assert_all_passed(&run_cases(settings, &cases), 2);
}

#[test]
fn custom_rule_reads_the_user_info_of_its_case() {
    let settings = "
validations:
  - {id: custom.name, expression: \"request.userInfo.username == 'ada'\"}
  - {id: custom.group, expression: \"!('guests' in request.userInfo.groups)\"}";
    let cases = [
        "name: a, object: 2.yaml, userInfo: {username: ada}, expect: {denied: []}",
        "name: b, object: 2.yaml, userInfo: {username: ada, groups: [guests]}, expect: {denied: [custom.group]}",
        "name: c, object: 2.yaml, expect: {denied: [custom.name]}",
    ];
    let output = run_cases(settings, &cases);
    assert_eq!(output.expect_success().lines().last(), Some("Passed: 3 passed, 0 failed"));
    assert!(!output.stdout.contains("note:"), "{}", output.stdout);
}

#[test]
fn case_has_the_defaults_and_the_errors_of_its_crd() {
    let repository = create_repository();
    repository.write_file("tests/default.yaml", build_gateway(2).replace("  replicas: 2\n", ""));
    repository.write_file("tests/misspelled.yaml", build_gateway(2).replace("replicas", "replcas"));
    repository.write_file("tests/variable.yaml", build_gateway("${REPLICAS}"));
    let cases = [
        "name: default, object: default.yaml, expect: {denied: []}",
        "name: unknown field, object: misspelled.yaml, expect: {denied: [schema.unknownField]}",
        "name: a variable is text, object: variable.yaml, expect: {denied: [object.malformed, custom.0]}",
    ];
    write_cases(&repository, "validations: [{expression: object.spec.replicas == 1}]", &cases);
    assert_all_passed(&repository.run_cli("test"), 3);
}

#[test]
fn finding_on_an_inline_object_is_located_in_the_test_file() {
    let repository = create_repository();
    let object = textwrap::indent(&build_gateway(8), "      ");
    let file =
        format!("context: [tenant.yaml]\ncases:\n  - name: a\n    expect: {{denied: []}}\n    object:\n{object}");
    repository.write_file("tests/a.test.yaml", file);
    let output = repository.run_cli("test");
    assert!(output.exit_code == 1 && output.stdout.contains("--> tests/a.test.yaml:12:19\n"), "{output:#?}");
}

#[test]
fn invalid_case_is_an_error_with_its_location() {
    let repository = create_repository();
    repository.write_file("tests/none.yaml", "# no object");
    repository.write_file("tests/two.yaml", [build_gateway(1), build_tenant(1)].join("---\n"));
    repository.write_file("tests/no-namespace.yaml", build_gateway(8).replace("  namespace: payments\n", ""));
    let different_objects = format!("object: 2.yaml, oldObject: {CONFIG_MAP}, expect: {{denied: []}}");
    for (fields, message, location) in [
        ("object: 2.yaml", "cases[0].expect: is required", "a.test.yaml:4:6"),
        ("object: 2.yaml, expect: {}", "must have denied or warned", "a.test.yaml:4:31"),
        ("object: 2.yaml, expect: {denied: null}", "expect.denied: has no value", "a.test.yaml:4:40"),
        ("object: 2.yaml, expect: {denid: []}", r#"no field "denid""#, "a.test.yaml:4:40"),
        ("object: 2.yaml, expect: {denied: [quota.replica]}", r#"Did you mean "quota.replicas"?"#, "a.test.yaml:4:49"),
        (
            "object: 2.yaml, expect: {warned: [custom.absent]}",
            r#"there is no rule "custom.absent"."#,
            "a.test.yaml:4:49",
        ),
        ("object: 2.yaml, now: soon, expect: {denied: []}", "is not an RFC 3339 time", "a.test.yaml:4:36"),
        ("expect: {denied: []}", "needs an object, an oldObject, or both", "a.test.yaml:4:6"),
        ("object: null, oldObject: 2.yaml, expect: {denied: []}", "must be an object, or the path", "a.test.yaml:4:15"),
        ("object: {spec: {}}, expect: {denied: []}", "needs both an apiVersion and a kind", "a.test.yaml:4:15"),
        ("object: {kind: Pod}, expect: {denied: []}", "needs both an apiVersion and a kind", "a.test.yaml:4:15"),
        ("object: absent.yaml, expect: {denied: []}", "cannot read tests/absent.yaml", "a.test.yaml:4:23"),
        ("object: none.yaml, expect: {denied: []}", "exactly one object, but this has 0", "a.test.yaml:4:23"),
        ("object: two.yaml, expect: {denied: []}", "exactly one object, but this has 2", "a.test.yaml:4:23"),
        ("object: no-namespace.yaml, expect: {denied: []}", "Set metadata.namespace\n", "no-namespace.yaml:4:9"),
        (&different_objects, "oldObject is ConfigMap payments/notes", "a.test.yaml:4:23"),
    ] {
        write_cases(&repository, "", &[&format!("name: a, {fields}")]);
        repository.run_cli("test").assert_error(message).assert_error(&format!("--> tests/{location}\n"));
    }
}

#[test]
fn invalid_file_is_an_error_with_its_location() {
    let repository = create_repository();
    repository.write_file("tests/none.yaml", "");
    let case = "{name: a, object: 2.yaml, expect: {denied: []}}";
    for (file, message, location) in [
        ("".into(), "must list at least one case", "a.test.yaml:1:1"),
        ("cases: []".into(), "must list at least one case", "a.test.yaml:1:1"),
        (format!("cases: [{case}]\ncontxt: [tenant.yaml]"), r#""context""#, "a.test.yaml:2:1"),
        (format!("cases:\n- {case}\n- {case}"), r#"an earlier case is named "a""#, "a.test.yaml:3:10"),
        (format!("cases: [{case}]\n---\ncases: []"), "must have one document", "a.test.yaml:3:1"),
        (format!("settings: absent.yaml\ncases: [{case}]"), "cannot read tests/absent.yaml", "a.test.yaml:1:11"),
        (format!("context: [absent]\ncases: [{case}]"), "cannot read tests/absent", "a.test.yaml:1:11"),
        (format!("context: [none.yaml]\ncases: [{case}]"), "has no Kubernetes object", "none.yaml:1:1"),
    ] {
        repository.write_file("tests/a.test.yaml", file);
        repository.run_cli("test").assert_error(message).assert_error(&format!("--> tests/{location}\n"));
    }
}

#[test]
fn case_is_an_error_if_a_rule_needs_an_unknown_value_of_the_context() {
    let repository = create_repository();
    repository.replace_text("tests/tenant.yaml", "PerGateway: 3", "PerGateway: ${LIMIT}");
    write_cases(&repository, "", &["name: a, object: 8.yaml, expect: {denied: []}"]);
    repository.run_cli("test").assert_error("the variable LIMIT is needed by quota.replicas");
}

#[test]
fn case_is_an_error_if_its_namespace_is_read_and_not_in_the_context() {
    for level in ["deny", "warn"] {
        let output = run_cases(
            &format!("validations: [{{expression: has(namespaceObject.metadata.labels), level: {level}}}]"),
            &["name: a, object: 2.yaml, expect: {denied: []}"],
        );
        output.assert_error(r#"the Namespace "payments", which is not among the objects. Add it to the context"#);
    }
}

#[test]
fn case_has_a_note_if_no_rule_applies_to_its_kind() {
    let case = format!("name: notes, object: {CONFIG_MAP}, expect: {{denied: []}}");
    let note = "note: 1 case with a kind that no rule applies to: notes\n";
    for (kinds, has_note) in [("Secret", true), ("ConfigMap", false), ("", false)] {
        let output = run_cases(&format!("validations: [{{kinds: [{kinds}], expression: 'true'}}]"), &[&case]);
        assert_eq!(output.expect_success().contains(note), has_note, "{kinds}");
    }
}

#[test]
fn policy_evaluates_the_operation_of_each_case() {
    let settings = "
policies:
  - name: keep
    matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [DELETE], resources: [configmaps]}]}
    validations: [{expression: \"object == null && request.userInfo.username == oldObject.metadata.name\"}]";
    let cases = [
        format!("name: create, object: {CONFIG_MAP}, expect: {{denied: []}}"),
        format!("name: delete, oldObject: {CONFIG_MAP}, expect: {{denied: [custom.keep.0]}}"),
        format!("name: owner, oldObject: {CONFIG_MAP}, userInfo: {{username: notes}}, expect: {{denied: []}}"),
    ];
    assert_all_passed(&run_cases(settings, &cases.each_ref().map(String::as_str)), 3);
}

#[test]
fn error_in_one_file_does_not_stop_the_others() {
    let repository = create_repository();
    repository.write_file("0.test.yml", "cases: [");
    write_cases(&repository, "", &["name: a, object: 2.yaml, expect: {denied: []}"]);
    let output = repository.run_cli("test");
    assert!(output.assert_error("--> 0.test.yml:1:8").stdout.ends_with("Incomplete: 1 passed, 0 failed\n"));
}

#[test]
fn directory_without_a_test_file_is_an_error() {
    let repository = create_repository();
    repository.write_file("gateway.test.yaml", build_gateway(1));
    repository.run_cli("test").assert_error("no test was found");
    repository.run_cli("test absent").assert_error("cannot read absent");
}

#[test]
fn file_without_settings_uses_those_of_the_project() {
    let repository = create_repository();
    repository.write_file(".mcpg-policy.yaml", "settings: tests/settings.yaml");
    write_cases(&repository, "rules: {quota.replicas: ignore}", &["name: a, object: 8.yaml, expect: {denied: []}"]);
    repository.replace_text("tests/a.test.yaml", "settings: settings.yaml\n", "");
    assert_all_passed(&repository.run_cli("test tests"), 1);
}

#[test]
fn rule_is_untested_only_if_no_file_with_its_settings_makes_it_fail() {
    let repository = create_repository();
    let settings = "
validations:
  - {id: custom.a, kinds: [MCPGGateway], expression: 'false'}
  - {id: custom.b, kinds: [ConfigMap], expression: 'false', level: warn}
  - {id: custom.c, expression: 'true'}";
    write_cases(&repository, settings, &["name: a, object: 2.yaml, expect: {denied: [custom.a]}"]);
    let file =
        format!("settings: ../tests/settings.yaml\ncases: [{{name: b, object: {CONFIG_MAP}, expect: {{denied: []}}}}]");
    repository.write_file("other/b.test.yaml", file);
    let output = repository.run_cli("test");
    let notes: Vec<_> = output.expect_success().lines().filter(|line| line.starts_with("note:")).collect();
    assert_eq!(notes, ["note: no case makes these rules of tests/settings.yaml fail: custom.c"]);
}

#[test]
fn junit_report_keeps_names_as_text() {
    let repository = create_repository();
    let cases = [
        r#"name: "</testcase> & \"]]>\" \e[2J", object: 8.yaml, expect: {denied: []}"#,
        "name: b, object: 2.yaml, expect: {denied: []}",
    ];
    write_cases(&repository, "validations: [{id: custom.unused, expression: 'true'}]", &cases);
    repository.write_file("tests/b.test.yaml", "cases: []");
    let output = repository.run_cli("test --format junit");
    let document = roxmltree::Document::parse(&output.assert_error("at least one case").stdout).unwrap();
    let test_cases: Vec<_> = (document.descendants().filter(|node| node.has_tag_name("testcase")))
        .map(|node| (node.attribute("name").unwrap(), node.first_element_child().map(|child| child.tag_name().name())))
        .collect();
    assert_eq!(
        test_cases,
        [
            (r#"</testcase> & "]]>" \u{1b}[2J"#, Some("failure")),
            ("b", None),
            ("custom.unused", Some("skipped")),
            ("tests/b.test.yaml:1:1", Some("error")),
        ]
    );
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.attribute("message"), Some("expected denied: [], but got [quota.replicas]"));
    assert!(failure.text().unwrap().contains("\ntests/8.yaml:7:13: [quota.replicas]"));
}

#[test]
fn check_ignores_inline_objects_and_excluded_object_files() {
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3)), ("gateway.yaml", build_gateway(2))]);
    let object = textwrap::indent(&build_gateway(8), "    ");
    let header = "context: [../tenant.yaml]\ncases:\n- name: a\n  expect: {denied: [quota.replicas]}\n  object:";
    repository.write_file("tests/inline.test.yaml", format!("{header}\n{object}"));
    repository.run_check("").assert_findings(0, &[]);

    // A test file cannot hide a manifest from a check, but the project file can.
    repository.write_file("tests/file.test.yaml", format!("{header} large.yaml"));
    repository.write_file("tests/large.yaml", build_gateway(8).replace("checkout", "large"));
    repository.run_check("").assert_findings(1, &["deny quota.replicas tests/large.yaml:7:13"]);
    repository.write_file(".mcpg-policy.yaml", "exclude: [tests/]");
    repository.run_check("--strict").assert_findings(0, &[]);
    assert_all_passed(&repository.run_cli("test"), 2);
}
