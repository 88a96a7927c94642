//! The output formats of a report, and how each escapes user input.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::cluster::start_cluster_with_crds;
use crate::support::{FORMATS, TestRepository, build_gateway, build_tenant, read_fixture};

fn create_denied_repository() -> TestRepository {
    TestRepository::new([("tenant.yaml", build_tenant(3)), ("gateway.yaml", build_gateway(12))])
}

/// Returns a repository with a denial, a warning and a syntax error. Names, values and a file name contain markup.
fn create_repository_with_control_characters() -> TestRepository {
    let untrusted_text = r#""x\n::error::injected ##[error]injected \e[2J]]></failure><injected/> [a](b) \uFFFF %0A""#;
    let manifest = build_gateway(12).replace("checkout", untrusted_text)
        + &format!("  {untrusted_text}: 1\n  clusterRef: {{name: {untrusted_text}}}\n");
    TestRepository::new([
        ("tenant.yaml", build_tenant(3)),
        ("a,b\n::error::injected \u{1b}[2J.yaml", manifest),
        ("truncated.yaml", "[".into()),
    ])
}

#[test]
fn text_highlights_source() {
    let output = create_denied_repository().run_cli("check");
    let lines: Vec<_> = output.stdout.lines().collect();
    assert!(lines[0].starts_with("denied[quota.replicas]: spec.replicas: "), "{output:?}");
    let expected_snippet =
        [" --> gateway.yaml:7:13", "  |", "7 |   replicas: 12", "  |             ^^ in MCPGGateway payments/checkout"];
    assert_eq!(lines[1..5], expected_snippet);
    assert!(lines[5].starts_with("  = help: "));
    assert_eq!(lines[6..8], ["  = unsafe fix: Set spec.replicas to 3", ""]);
    assert_eq!(
        lines[8..],
        ["Denied: 2 checked, 1 denied, 0 warned, 0 skipped", "Fixable: 1 with --fix --unsafe-fixes"]
    );
}

#[test]
fn text_omits_other_fields_and_comments_on_line() {
    let line = "  <<: {podAnnotations: {a: 日本}, replicas: 12, podLabels: {a: b}} # comment";
    let gateway = build_gateway(12).replace("  replicas: 12", line);
    let output = TestRepository::new([("tenant.yaml", build_tenant(3)), ("gateway.yaml", gateway)]).run_cli("check");
    let expected = [
        " --> gateway.yaml:7:43",
        "  |",
        "7 | … replicas: 12 …",
        "  |             ^^ in MCPGGateway payments/checkout",
    ];
    assert_eq!(output.stdout.lines().collect::<Vec<_>>()[1..5], expected);
}

#[test]
fn text_has_free_form_value_only_if_message_quotes_it() {
    let fields = "    plugins:\n      - id: com.example.inline\n  podAnnotations:\n    a: 123456\n  unknown: 123456\n";
    let output = TestRepository::new([("tenant.yaml", build_tenant(3)), ("gateway.yaml", build_gateway(1) + fields)])
        .run_cli("check");
    for expected_line in ["13 |       - id: com.example.inline", "15 |     a: ***", "16 |   unknown: …"] {
        assert!(output.stdout.lines().any(|line| line == expected_line), "{expected_line}: {}", output.stdout);
    }
}

#[test]
fn text_abbreviates_long_line_and_keeps_its_column() {
    let long_line = format!("  <<: {{podAnnotations: {{a: {}}}, replicas: 12}}", "x".repeat(10_000));
    let gateway = build_gateway(12).replace("  replicas: 12", &long_line);
    let output = TestRepository::new([("tenant.yaml", build_tenant(3)), ("gateway.yaml", gateway)]).run_cli("check");
    let expected = [
        " --> gateway.yaml:7:10041",
        "  |",
        "7 | … replicas: 12}",
        "  |             ^^ in MCPGGateway payments/checkout",
    ];
    assert_eq!(output.stdout.lines().collect::<Vec<_>>()[1..5], expected);
}

#[test]
fn color_follows_environment_variables() {
    let has_color = |variables: &[(&str, &str)]| {
        create_denied_repository()
            .build_command("check")
            .envs(variables.iter().copied())
            .output()
            .expect("the CLI starts")
            .stdout
            .contains(&0x1b)
    };
    assert!(!has_color(&[]));
    assert!(has_color(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_color(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn json_has_documented_fields() {
    let mut finding = create_denied_repository().run_check("").parse_json()["findings"][0].take();
    assert!(finding["message"].take().is_string() && finding["help"].take().is_string());
    let expected = json!({
        "rule": "quota.replicas", "level": "deny", "cluster": null, "kind": "MCPGGateway", "namespace": "payments",
        "tenant": "payments", "name": "checkout", "path": "spec.replicas", "message": null, "help": null,
        "file": "gateway.yaml", "line": 7, "column": 13, "exception": null,
        "fix": {
            "title": "Set spec.replicas to 3", "applicability": "unsafe",
            "edits": [{"start": {"line": 7, "column": 13}, "end": {"line": 7, "column": 15}, "replacement": "3"}],
        },
    });
    assert_eq!(finding, expected);
}

#[test]
fn exit_code_is_identical_in_every_format() {
    for format in FORMATS {
        for (arguments, exit_code) in [("tenant.yaml", 0), (".", 1), (". missing", 2), ("--settings missing", 2)] {
            assert_eq!(
                create_denied_repository().run_cli(&format!("check --format {format} {arguments}")).exit_code,
                exit_code,
                "{format} {arguments}"
            );
        }
    }
}

#[test]
fn every_format_includes_flag_hints() {
    let repository = TestRepository::new([
        ("tenant.yaml", build_tenant(3)),
        ("gateway.yaml", build_gateway(1)),
        ("unknown-field.yaml", build_gateway(1) + "  shards: 2\n"),
        ("no-namespace.yaml", build_gateway(1).replace("namespace: payments", "labels: {}")),
        ("empty.yaml", String::new()),
    ]);
    for (paths, expected_hint) in [
        ("empty.yaml", "--allow-empty"),
        ("gateway.yaml", "--allow-no-tenants"),
        ("tenant.yaml no-namespace.yaml", "--namespace"),
        ("tenant.yaml unknown-field.yaml", "--crds"),
    ] {
        for format in FORMATS {
            let output = repository.run_cli(&format!("check --format {format} {paths}"));
            // The text format prints errors only to standard error.
            let report = if format == "text" { format!("{}{}", output.stdout, output.stderr) } else { output.stdout };
            assert!(report.contains(expected_hint), "{format}: {report}");
        }
    }
    repository.run_cli("request tenant.yaml no-namespace.yaml").assert_error("--namespace");
}

#[test]
fn every_format_escapes_control_characters_and_ci_commands() {
    for format in FORMATS {
        let repository = create_repository_with_control_characters();
        // Color is forced, because the output stream otherwise strips escape sequences and would hide a missing escape.
        let output =
            repository.build_command(&format!("check --format {format}")).env("CLICOLOR_FORCE", "1").output().unwrap();
        let printed_text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed_text.contains("injected") && !printed_text.contains("\u{1b}[2J"), "{format}: {printed_text}");
        assert!(
            printed_text.lines().all(|line| !line.trim_start().starts_with("::error::")),
            "{format}: {printed_text}"
        );
    }
    assert!(!create_repository_with_control_characters().run_cli("check").stdout.contains("##["));
}

#[test]
fn github_has_one_command_per_finding() {
    let output = create_denied_repository().run_cli("check --format github");
    assert!(
        output
            .stdout
            .starts_with("::error file=gateway.yaml,line=7,col=13,title=quota.replicas::MCPGGateway payments/")
    );
    let output = create_repository_with_control_characters().run_cli("check --format github");
    let commands: Vec<_> = output.stdout.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands.len(), create_repository_with_control_characters().run_check("").format_findings().len() + 1);
    assert!(commands[0].starts_with("::error file=a%2Cb%0A%3A%3Aerror%3A%3Ainjected "), "{}", commands[0]);
}

#[test]
fn junit_has_one_test_case_per_object() {
    let output = create_repository_with_control_characters().run_cli("check --format junit");
    let document = roxmltree::Document::parse(&output.stdout).unwrap();
    let count_elements = |tag| document.descendants().filter(|node| node.has_tag_name(tag)).count();
    assert_eq!(["testcase", "failure", "system-out", "error", "injected"].map(count_elements), [3, 1, 1, 1, 0]);
}

/// Reads the OASIS SARIF schema from the package of the `serde-sarif` crate.
fn load_sarif_schema() -> Value {
    let metadata = Command::new(env!("CARGO")).args(["metadata", "--format-version=1", "--locked"]).output();
    let metadata: Value = serde_json::from_slice(&metadata.expect("cargo starts").stdout).expect("cargo's metadata");
    let package = metadata["packages"]
        .as_array()
        .and_then(|packages| packages.iter().find(|package| package["name"] == "serde-sarif"));
    let manifest = package.and_then(|package| package["manifest_path"].as_str()).expect("serde-sarif is pinned");
    let schema = std::fs::read(std::path::Path::new(manifest).with_file_name("src/schema.json"));
    serde_json::from_slice(&schema.expect("the schema")).expect("JSON")
}

fn compile_sarif_schema() -> (boon::Schemas, boon::SchemaIndex) {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    compiler.add_resource("sarif.json", load_sarif_schema()).expect("the schema is JSON");
    let schema = compiler.compile("sarif.json", &mut schemas).expect("the schema is valid");
    (schemas, schema)
}

#[test]
fn sarif_has_path_for_stored_object_and_for_error_without_location() -> anyhow::Result<()> {
    let server = start_cluster_with_crds()?;
    server.apply(&read_fixture("cluster.yaml"))?;
    let tenant = build_tenant(0).replace("maxReplicasPerGateway", "maxRoutes");
    let repository = TestRepository::new([("tenant.yaml", tenant)]).with_cluster(server.kubeconfig());
    let (schemas, schema) = compile_sarif_schema();
    for (arguments, pointer, expected_uri) in [
        ("audit --tenant payments", "/runs/0/results/0", "cluster/payments/MCPGGateway/checkout"),
        ("check --cluster", "/runs/0/results/0", "cluster/payments/MCPGRoute/invoices"),
        ("audit --settings missing.yaml", "/runs/0/invocations/0/toolExecutionNotifications/0", "."),
    ] {
        let log = repository.run_cli(&format!("{arguments} --format sarif")).parse_json();
        schemas.validate(&log, schema).unwrap_or_else(|error| panic!("{error:#}"));
        let uri = log.pointer(&format!("{pointer}/locations/0/physicalLocation/artifactLocation/uri"));
        assert_eq!(uri, Some(&json!(expected_uri)), "{arguments}: {log:#}");
    }
    Ok(())
}

#[test]
fn every_format_includes_notes() {
    let repository = create_denied_repository();
    repository.write_file("widget.yaml", build_gateway(1).replace("MCPGGateway", "MCPGWidget"));
    repository.write_file("old.yaml", "");
    for format in FORMATS {
        let report = repository.run_cli(&format!("check --exclude old.yaml --format {format}")).stdout;
        assert!(report.contains("MCPGWidget") && report.contains("old.yaml"), "{format}: {report}");
    }
}

#[test]
fn sarif_conforms_to_schema() {
    let (schemas, schema) = compile_sarif_schema();
    let repository = create_denied_repository();
    let absolute_path = repository.resolve_path("").display().to_string();
    for (repository, arguments) in [
        (&repository, ""),
        (&repository, &absolute_path),
        (&repository, "tenant.yaml"),
        (&repository, "--settings x"),
        (&create_repository_with_control_characters(), ""),
    ] {
        let log = repository.run_cli(&format!("check --format sarif {arguments}")).parse_json();
        schemas.validate(&log, schema).unwrap_or_else(|error| panic!("{error:#}"));
    }

    let mut log = repository.run_cli("check --format sarif").parse_json();
    let region = json!({"startLine": 7, "startColumn": 13, "endLine": 7, "endColumn": 15});
    let expected = json!({"artifactLocation": {"uri": "gateway.yaml"}, "region": region});
    assert_eq!(log["runs"][0]["results"][0]["locations"][0]["physicalLocation"], expected);
    log["runs"][0]["results"][0]["level"] = "deny".into();
    assert!(schemas.validate(&log, schema).is_err());
}

#[test]
fn every_format_redacts_passwords() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: a, namespace: a}\n\
                  spec: {url: 'http://robot:hunter2@git.example/a', interval: 1m, pasword: hunter2}";
    let fields = "  podAnnotations: {password: hunter2, url: 'redis://:hunter2@r', token: 7}\n  \
                  password: hunter2\n  pasword: hunter2\n";
    let repository = TestRepository::new([
        ("a.yaml", build_gateway(1) + fields),
        ("b.yaml", source.into()),
        ("c.yaml", "password: hunter2: x".into()),
    ]);
    assert!(repository.run_check("").format_findings().len() >= 3);
    for format in FORMATS {
        let output = repository.run_cli(&format!("check --format {format}"));
        assert!(!format!("{output:?}").contains("hunter2"), "{output:#?}");
    }
}

#[test]
fn exit_code_is_preserved_on_closed_pipe() {
    let repository = create_denied_repository();
    let cases = FORMATS.map(|format| (format!("check --format {format}"), 1));
    for (arguments, exit_code) in cases.into_iter().chain([("explain".into(), 0), ("completions bash".into(), 0)]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = repository.build_command(&arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()),
            (Some(exit_code), ""),
            "{arguments}"
        );
    }
}
