//! `waive`.

use mcpg_check::example::resolve_example;
use mcpg_policies::store::InMemoryStore;
use mcpg_policies::{Policy, Request, Timestamp, registry};
use serde_json::json;

use crate::support::{CliOutput, TestRepository, build_gateway, build_tenant};

const TERMS: &str = "--reason migration --until 2099-01-01";
const REPLICAS_DENIAL: &str = "deny quota.replicas";

/// Returns a repository with a gateway that has six replicas instead of three, and with `settings`.
fn create_repository(settings: &str) -> TestRepository {
    TestRepository::new([
        ("tenant.yaml", build_tenant(3)),
        ("gateway.yaml", build_gateway(6)),
        ("settings.yaml", settings.into()),
    ])
}

/// Adds the tenant `search` with a gateway that violates two rules.
fn add_second_tenant(repository: &TestRepository) {
    let objects = format!("{}---\n{}  service: {{port: 70000}}\n", build_tenant(3), build_gateway(8));
    repository.write_file("search/objects.yaml", objects.replace("payments", "search"));
}

fn run_waive(repository: &TestRepository, arguments: &str) -> CliOutput {
    repository.run_cli(&format!("waive --settings settings.yaml {arguments}"))
}

/// Returns `level rule` for each finding of a check with the settings.
fn list_findings(repository: &TestRepository) -> Vec<String> {
    let report = repository.run_cli("check --settings settings.yaml --format json").parse_json();
    assert_eq!(report["errors"], json!(null));
    let format_finding = |finding: &serde_json::Value| {
        [&finding["level"], &finding["rule"]].map(|field| field.as_str().unwrap()).join(" ")
    };
    report["findings"].as_array().unwrap().iter().map(format_finding).collect()
}

/// Returns the `reason` of each exception in the settings.
fn list_reasons(repository: &TestRepository) -> Vec<String> {
    let text = repository.read_file("settings.yaml");
    let settings = mcpg_yaml::parse_documents(&text).unwrap().remove(0);
    let exceptions = settings.get("exceptions").unwrap().as_list().unwrap();
    exceptions.iter().map(|exception| exception.get_str("reason").unwrap().into()).collect()
}

#[test]
fn exception_is_appended_and_other_text_is_kept() {
    let settings = "# the platform's settings\r\nairGapped: false # for now\r\n\r\n# end\r\n";
    let repository = create_repository(settings);
    let output = run_waive(&repository, TERMS);
    insta::assert_snapshot!(output.expect_success());
    let exceptions = "\
exceptions:
  - rule: quota.replicas
    kind: MCPGGateway
    namespace: payments
    name: checkout
    reason: migration
    until: \"2099-01-01T00:00:00Z\"
    violation:
      summary: \"spec.replicas: this gateway can scale to 6, but its tenant's replica limit is 3\"
      fingerprint: d89f35f1cb5616db
      max: 6
";
    let expected = settings.replace("now\r\n", &format!("now\r\n{}", exceptions.replace('\n', "\r\n")));
    assert_eq!(repository.read_file("settings.yaml"), expected);

    let report = repository.run_cli("check --settings settings.yaml --format json").parse_json();
    assert_eq!(report["findings"][0]["exception"], json!({"reason": "migration", "until": "2099-01-01T00:00:00Z"}));
    assert!(run_waive(&repository, TERMS).expect_success().contains("Added 0 exceptions"));
    assert_eq!(repository.read_file("settings.yaml"), expected);
}

#[test]
fn exception_covers_narrower_value_only() {
    let repository = create_repository("");
    run_waive(&repository, TERMS).expect_success();
    repository.write_file("gateway.yaml", build_gateway(5));
    assert_eq!(list_findings(&repository), ["warn quota.replicas"]);
    repository.write_file("gateway.yaml", build_gateway(600));
    assert_eq!(list_findings(&repository), [REPLICAS_DENIAL]);
}

#[test]
fn exception_of_custom_rule_covers_only_values_that_expression_reads() {
    let repository = create_repository(
        "
variables: [{name: containers, expression: 'object.spec.containers + object.spec.?initContainers.orValue([])'}]
validations: [{id: custom.registry, kinds: [Pod], expression: \"variables.containers.all(c, c.image.startsWith('ok/'))\"}]",
    );
    repository.write_file("gateway.yaml", build_gateway(1));
    let write_pod = |spec| {
        repository.write_file(
            "pod.yaml",
            format!("{{apiVersion: v1, kind: Pod, metadata: {{name: a, namespace: payments}}, spec: {{{spec}}}}}"),
        );
    };
    write_pod("containers: [{name: a, image: old/a}]");
    run_waive(&repository, TERMS).expect_success();
    write_pod("containers: [{name: renamed, image: old/a}], hostname: other");
    assert_eq!(list_findings(&repository), ["warn custom.registry"]);
    for spec in [
        "containers: [{name: a, image: evil/a}]",
        "containers: [{name: a, image: old/a}, {name: b, image: evil/b}]",
        "containers: [{name: a, image: old/a}], initContainers: [{name: b, image: evil/b}]",
    ] {
        write_pod(spec);
        assert_eq!(list_findings(&repository), ["deny custom.registry"], "{spec}");
    }
}

#[test]
fn exception_of_custom_rule_is_bound_to_gateway_reference_and_to_indirect_variables() {
    let route = "{apiVersion: mcpg.dev/v1alpha1, kind: MCPGRoute, metadata: {name: a, namespace: payments}, \
                 spec: {gatewayRef: {name: first}, match: {tools: [{id: a.b}]}}}";
    for expression in ["gateway != null", "dyn(variables).name == 'checkout'"] {
        let repository = create_repository(&format!(
            "
rules: {{'*': ignore, custom.gateway: deny}}
variables: [{{name: name, expression: object.spec.gatewayRef.name}}]
validations: [{{id: custom.gateway, kinds: [MCPGRoute], expression: \"{expression}\"}}]"
        ));
        repository.write_file("route.yaml", route);
        run_waive(&repository, TERMS).expect_success();
        assert_eq!(list_findings(&repository), ["warn custom.gateway"], "{expression}");
        repository.replace_text("route.yaml", "first", "second");
        assert_eq!(list_findings(&repository), ["deny custom.gateway"], "{expression}");
    }
}

#[test]
fn settings_keep_their_notation() {
    for (path, settings, expected) in [
        ("settings.json", "{}", r#"{"exceptions": [{"rule": "quota.replicas", "#),
        ("values.yaml", "mode: protect\nsettings: {} # ours\n", "settings: # ours\n  exceptions:\n    - rule: quota"),
        ("values.yaml", "settings:\nmode: protect\n", "settings:\n  exceptions:\n    - rule: quota"),
    ] {
        let repository = create_repository("");
        repository.write_file(path, settings);
        repository.run_cli(&format!("waive --settings {path} {TERMS}")).expect_success();
        assert!(repository.read_file(path).contains(expected), "{}", repository.read_file(path));
        repository.run_cli(&format!("check --settings {path}")).expect_success();
    }
}

#[test]
fn values_file_error_is_located_under_settings_key() {
    let repository = create_repository("settings:\n  airGaped: true\n");
    repository
        .run_cli("check --settings settings.yaml")
        .assert_error("settings.yaml:2:")
        .assert_error("settings.airGaped");
    repository.write_file("settings.yaml", "settings: {}\nairGapped: true\n");
    repository.run_cli("check --settings settings.yaml").assert_error("belongs under `settings`");
}

#[test]
fn missing_settings_file_is_created_and_reason_stays_text() {
    let repository = create_repository("");
    let reason = "a: b # c\nrules: {'*': ignore}";
    let mut command = repository.build_command("waive --settings new.yaml --until 2099-01-01T12:00:00+02:00");
    CliOutput::capture(command.args(["--reason", reason])).expect_success();
    let report = repository.run_cli("check --settings new.yaml --format json").parse_json();
    assert_eq!(report["findings"][0]["exception"], json!({"reason": reason, "until": "2099-01-01T12:00:00+02:00"}));
}

#[test]
fn rule_and_tenant_narrow_the_waived_denials() {
    let repository = create_repository("");
    add_second_tenant(&repository);
    run_waive(&repository, &format!("{TERMS} --tenant search --rule quota.replicas")).expect_success();
    assert_eq!(list_findings(&repository), [REPLICAS_DENIAL, "deny gateway.service", "warn quota.replicas"]);
}

#[test]
fn malformed_object_stays_denied() {
    let repository = create_repository("");
    repository.write_file("other.yaml", build_gateway("many").replace("checkout", "other"));
    let output = run_waive(&repository, TERMS);
    assert_eq!(output.exit_code, 1, "{}", output.stderr);
    assert!(output.stdout.contains("denied: [object.malformed] MCPGGateway payments/other"), "{}", output.stdout);
    assert_eq!(list_findings(&repository), ["warn quota.replicas", "deny object.malformed"]);
}

#[test]
fn invalid_input_is_rejected_and_nothing_is_written() {
    let settings = "params: &all []\nexceptions: *all\n";
    let repository = create_repository(settings);
    for (arguments, expected) in [
        ("--reason a --until 2020-01-01", "it is in the past"),
        ("--reason a --until 01.03.2099", "write it like 2027-03-01"),
        ("--reason ' ' --until 2099-01-01", "must not be blank"),
        ("--reason a", "--until <DATE>"),
        ("", "--reason <TEXT>|--prune"),
        ("--prune --rule quota.replica", r#"there is no rule "quota.replica". Did you mean "quota.replicas"?"#),
        ("--prune --tenant payment", r#"there is no MCPGTenant "payment""#),
        ("--prune --as-is", "cannot be used with"),
        ("--prune missing.yaml", "missing.yaml"),
        (TERMS, "cannot update settings.yaml: its `exceptions` use a YAML anchor"),
    ] {
        run_waive(&repository, arguments).assert_error(expected);
        assert_eq!(repository.read_file("settings.yaml"), settings);
    }
}

const MIXED_EXCEPTIONS: &str = "\
exceptions:
  # ticket 1
  - {rule: quota.replicas, namespace: payments, name: checkout, reason: used}
  - {rule: quota.replicas, namespace: payments, reason: also used}
  - {rule: quota.replicas, namespace: payments, reason: expired, until: '2020-01-01T00:00:00Z'}
  # ticket 2
  - rule: gateway.service
    namespace: payments
    name: checkout
    reason: repaired
  - {rule: quota.replicas, namespace: payments, name: removed, reason: deleted}
  - {rule: quota.replicas, namespace: search, name: checkout, reason: other tenant}
  - {rule: route.tools.exposed, namespace: payments, reason: for a deletion}
";

#[test]
fn prune_removes_expired_and_unused_exceptions_and_keeps_comments() {
    let repository = create_repository(MIXED_EXCEPTIONS);
    add_second_tenant(&repository);
    insta::assert_snapshot!(run_waive(&repository, "--prune").expect_success());
    assert_eq!(list_reasons(&repository), ["used", "also used", "other tenant", "for a deletion"]);
    assert_eq!(repository.read_file("settings.yaml").matches("# ticket").count(), 2);
}

#[test]
fn prune_evaluates_whole_repository_for_any_path() {
    for arguments in ["tenant.yaml gateway.yaml", "gateway.yaml --context .", "--context search"] {
        let repository = create_repository(MIXED_EXCEPTIONS);
        add_second_tenant(&repository);
        run_waive(&repository, &format!("--prune {arguments}")).expect_success();
        assert_eq!(list_reasons(&repository), ["used", "also used", "other tenant", "for a deletion"], "{arguments}");
    }
}

#[test]
fn prune_keeps_exceptions_of_objects_that_other_repository_can_have() {
    let (repository, platform) = (create_repository(""), create_repository(MIXED_EXCEPTIONS));
    let mut command = repository.build_command("waive --prune --settings");
    let output = CliOutput::capture(command.arg(platform.resolve_path("settings.yaml")));
    assert!(output.expect_success().contains("kept, object not evaluated: [quota.replicas] object search/checkout"));
    assert_eq!(list_reasons(&platform), ["used", "also used", "deleted", "other tenant", "for a deletion"]);
}

#[test]
fn prune_needs_flag_when_no_object_remains() {
    let repository = TestRepository::new([("settings.yaml", MIXED_EXCEPTIONS)]);
    run_waive(&repository, "--prune").assert_error("--allow-empty");
    run_waive(&repository, "--prune --allow-empty").expect_success();
    assert_eq!(list_reasons(&repository), ["for a deletion"]);
}

#[test]
fn prune_keeps_exceptions_of_rules_that_do_not_deny_at_present() {
    for level in ["warn", "ignore"] {
        let repository = create_repository("");
        run_waive(&repository, TERMS).expect_success();
        repository.replace_text("settings.yaml", "exceptions:", &format!("rules: {{'*': {level}}}\nexceptions:"));
        run_waive(&repository, "--prune").expect_success();
        assert_eq!(list_reasons(&repository), ["migration"]);
    }
}

#[test]
fn prune_and_waive_replace_exception_that_violation_outgrew() {
    let repository = create_repository("");
    run_waive(&repository, TERMS).expect_success();
    repository.write_file("gateway.yaml", build_gateway(9));
    run_waive(&repository, "--prune --reason growth --until 2099-01-01").expect_success();
    assert_eq!(list_reasons(&repository), ["growth"]);
}

/// Users' exceptions contain these values, so a release must not change one.
#[test]
fn violations_of_rule_examples_are_stable() {
    let mut lines = String::new();
    for (module, rule) in registry::rules() {
        let Some((module, example)) = module.and_then(|module| Some((module.module, resolve_example(module, rule)?)))
        else {
            continue;
        };
        let settings = registry::parse_settings(&example.settings, &[module]).unwrap();
        let policy = Policy::new([module], settings).with_recorded_violations();
        let request = Request { old_object: example.old_object.as_ref(), ..Request::create(&example.invalid) };
        let result = policy.evaluate(&request, &InMemoryStore::new(&example.cluster), Timestamp::from_unix(0));
        if let Some(finding) = result.findings.iter().find(|finding| finding.rule == rule.rule.id) {
            let mcpg_policies::Violation { fingerprint, extent } = finding.violation.as_deref().unwrap();
            let hashes = Vec::from_iter(extent.members.iter().chain(&extent.restriction).map(ToString::to_string));
            lines += format!("{} {fingerprint} {} {}", finding.rule, extent.magnitude, hashes.join(" ")).trim_end();
            lines.push('\n');
        }
    }
    insta::assert_snapshot!(lines);
}
