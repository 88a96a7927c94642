//! `check --fix` and `--diff`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::flux_support::{build_kustomization, build_replicas_patch, create_fleet};
use crate::support::{CliOutput, TestRepository, build_gateway, build_tenant, write_script};

const FIX_ALL: &str = "--fix --unsafe-fixes";

/// Returns a gateway with a safe fix for its `pull_policy`, and an unsafe one if it has more than 3 `replicas`.
fn build_fixable_gateway(replicas: u32, pull_policy: &str) -> String {
    build_gateway(replicas).replace("tag: 1.0.0\n", &format!("tag: 1.0.0\n    pullPolicy: {pull_policy}  # größe\n"))
}

fn create_repository() -> TestRepository {
    TestRepository::new([("tenant.yaml", build_tenant(3)), ("gateway.yaml", build_fixable_gateway(8, "always"))])
}

/// Returns a repository with a gateway of 8 replicas in `base`, and `overlays` as `(directory, extra fields)`.
fn create_overlays(overlays: &[(&str, &str)]) -> TestRepository {
    let repository = TestRepository::new([
        ("tenant.yaml", build_tenant(3)),
        ("base/gateway.yaml", build_gateway("8 # launch")),
        ("base/kustomization.yaml", "resources: [gateway.yaml]".into()),
    ]);
    for (directory, fields) in overlays {
        let kustomization = format!("resources: [../base]\nnamePrefix: {directory}-\n{fields}");
        repository.write_file(&format!("{directory}/kustomization.yaml"), kustomization);
    }
    repository.with_kubectl()
}

/// Asserts that `check` with `arguments` denies the replicas in the file at `path`, and does not fix them.
#[track_caller]
fn assert_not_fixed(repository: &TestRepository, arguments: &str, path: &str) {
    let original = repository.read_file(path);
    let report = repository.run_check(&format!("{FIX_ALL} {arguments}")).parse_json();
    let findings = report["findings"].as_array().expect("`findings` is an array");
    assert!(findings.iter().any(|finding| finding["rule"] == "quota.replicas"), "{report:#}");
    assert!(findings.iter().all(|finding| finding["fix"].is_null()), "{report:#}");
    assert_eq!(repository.read_file(path), original);
}

#[test]
fn check_marks_fixable_findings_and_writes_nothing() {
    let repository = create_repository();
    let CliOutput { stdout, .. } = repository.run_cli("check --unsafe-fixes");
    assert!(stdout.contains("= fix: Set spec.image.pullPolicy to \"Always\"\n"), "{stdout}");
    assert!(stdout.contains("= unsafe fix: Set spec.replicas to 3\n"), "{stdout}");
    assert!(stdout.ends_with("\nFixable: 1 with --fix, 1 more with --unsafe-fixes\n"), "{stdout}");
    assert_eq!(repository.read_file("gateway.yaml"), build_fixable_gateway(8, "always"));
}

#[test]
fn fix_applies_only_safe_fixes_and_reports_the_rest() {
    let repository = create_repository();
    let CliOutput { exit_code, stdout, .. } = repository.run_cli("check --fix");
    assert_eq!(repository.read_file("gateway.yaml"), build_fixable_gateway(8, "Always"));
    assert!(exit_code == 1 && stdout.contains("quota.replicas") && !stdout.contains("pullPolicy"), "{stdout}");
    assert!(stdout.ends_with("\nFixed: 1 finding in 1 file\nFixable: 1 with --fix --unsafe-fixes\n"), "{stdout}");
}

#[test]
fn unsafe_fixes_are_applied_and_counted_in_json() {
    let repository = create_repository();
    for expected in [json!({"fixes": 2, "files": 1}), json!({"fixes": 0, "files": 0})] {
        assert_eq!(repository.run_check(FIX_ALL).assert_findings(0, &[]).parse_json()["fixed"], expected);
        assert_eq!(repository.read_file("gateway.yaml"), build_fixable_gateway(3, "Always"));
    }
}

#[test]
fn diff_is_only_output_and_writes_nothing() {
    let repository = create_repository();
    let output = repository.run_cli("check --fix --diff");
    let expected = "\
--- gateway.yaml
+++ gateway.yaml
@@ -7,6 +7,6 @@
   replicas: 8
   image:
     tag: 1.0.0
-    pullPolicy: always  # größe
+    pullPolicy: Always  # größe
   config:
     cluster: {kind: redis, url: 'rediss://redis:6380'}
";
    assert_eq!((output.exit_code, output.stdout.as_str()), (1, expected));
    assert!(output.stderr.contains("Denied: 2 checked, 1 denied"), "{}", output.stderr);
    assert_eq!(repository.read_file("gateway.yaml"), build_fixable_gateway(8, "always"));

    let output = repository.run_check("--diff");
    assert_eq!((output.format_findings().len(), output.stderr.as_str()), (2, expected));
}

#[test]
fn diff_escapes_commands_of_ci_runners() {
    let repository = create_repository();
    repository.replace_text("gateway.yaml", "größe", "##[error]");
    assert!(repository.run_cli("check --diff").stdout.contains("+    pullPolicy: Always  # ##\\[error]\n"));
}

#[test]
fn fix_keeps_permissions_and_symbolic_link() {
    let repository = create_repository();
    let (link, target) = (repository.resolve_path("gateway.yaml"), repository.resolve_path("gateway.txt"));
    fs::rename(&link, &target).unwrap();
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    symlink("gateway.txt", &link).unwrap();
    repository.run_check(FIX_ALL).assert_findings(0, &[]);
    assert!(link.is_symlink() && target.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    assert_eq!(repository.read_file("gateway.txt"), build_fixable_gateway(3, "Always"));
}

#[test]
fn read_only_file_is_error_and_keeps_its_findings() {
    let repository = create_repository();
    fs::set_permissions(repository.resolve_path("gateway.yaml"), Permissions::from_mode(0o444)).unwrap();
    let output = repository.run_check(FIX_ALL);
    assert_eq!(output.assert_error("cannot update gateway.yaml: the file is read-only").format_findings().len(), 2);
    assert_eq!(output.parse_json()["fixed"], json!({"fixes": 0, "files": 0}));
}

#[test]
fn file_is_not_written_when_it_changed_since_it_was_read() {
    let repository = create_repository();
    // The mock runs after the checked files are read, and before they are written.
    repository.write_file("overlay/kustomization.yaml", "resources: [data.yaml]\nnamePrefix: a-");
    repository.write_file("overlay/data.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
    repository.write_file(".programs/kustomize", "");
    let script = format!("echo '# edited' >> '{}'", repository.resolve_path("gateway.yaml").display());
    write_script(&repository.resolve_path(".programs/kustomize"), &script);
    let mut command = repository.build_command("check --fix");
    let output = CliOutput::capture(command.env("PATH", repository.resolve_path(".programs")));
    output.assert_error("cannot update gateway.yaml: the file has changed since it was read");
    let text = repository.read_file("gateway.yaml");
    assert!(text.starts_with(&build_fixable_gateway(8, "always")) && text.ends_with("# edited\n"), "{text}");
}

#[test]
fn standard_input_and_context_are_not_fixed() {
    let repository = create_repository();
    let tenant = build_tenant(3).replace("[payments]", "[payments, payments]");
    repository.write_file("tenant.yaml", &tenant);
    let input = build_gateway(8).replace("checkout", "piped");
    let output = repository.run_with_stdin(input, &format!("check - . --context tenant.yaml --format json {FIX_ALL}"));
    output.assert_findings(1, &["deny quota.replicas <stdin>:7:13"]);
    assert!(output.parse_json()["findings"][0]["fix"].is_null());
    assert_eq!(repository.read_file("gateway.yaml"), build_fixable_gateway(3, "Always"));
    assert_eq!(repository.read_file("tenant.yaml"), tenant);
}

#[test]
fn pipe_is_context_in_every_round() {
    let repository = create_repository();
    let script = format!(r#""$0" check gateway.yaml --context <(echo "$1") {FIX_ALL}"#);
    let mut command = Command::new("bash");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_mcpg-policy"), &build_tenant(3)]);
    CliOutput::capture(command.current_dir(repository.resolve_path(""))).expect_success();
    assert_eq!(repository.read_file("gateway.yaml"), build_fixable_gateway(3, "Always"));
}

#[test]
fn fix_is_skipped_with_warning_when_it_denies_other_object() {
    let repository = create_repository();
    repository.replace_text("tenant.yaml", "PerGateway", "PerGatewax");
    let output = repository.run_check(FIX_ALL);
    output.assert_findings(1, &["deny schema.unknownField tenant.yaml:10:5"]);
    assert!(output.stderr.starts_with("warning: a fix of MCPGTenant payments was skipped"), "{}", output.stderr);
    assert!(output.parse_json()["findings"][0]["fix"].is_null());
    assert_eq!(repository.read_file("gateway.yaml"), build_fixable_gateway(8, "Always"));
}

#[test]
fn fix_changes_only_objects_of_selected_tenant() {
    let repository = create_repository();
    let other_objects = format!("{}---\n{}", build_tenant(3), build_gateway(8)).replace("payments", "search");
    repository.write_file("search.yaml", &other_objects);
    repository.run_check(&format!("{FIX_ALL} --tenant payments")).assert_findings(0, &[]);
    assert_eq!(repository.read_file("gateway.yaml"), build_fixable_gateway(3, "Always"));
    assert_eq!(repository.read_file("search.yaml"), other_objects);
}

#[test]
fn waived_finding_is_not_fixed() {
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3)), ("gateway.yaml", build_gateway(8))]);
    repository.write_file("settings.yaml", "exceptions: [{rule: quota.replicas, namespace: payments, reason: launch}]");
    assert_not_fixed(&repository, "--settings settings.yaml", "gateway.yaml");
}

#[test]
fn violation_of_base_is_fixed() {
    let repository = create_repository().with_remote("https://git.example.com/acme/fleet");
    repository.commit_all();
    repository.run_check(&format!("{FIX_ALL} --base main")).assert_findings(0, &[]);
    assert_eq!(repository.read_file("gateway.yaml"), build_fixable_gateway(3, "Always"));
}

#[test]
fn base_of_one_overlay_is_fixed_when_patch_changes_other_field() {
    let patch = build_replicas_patch("v2").replace("/replicas", "/image/tag");
    let repository = create_overlays(&[("prod", &patch)]);
    repository.run_check(FIX_ALL).assert_findings(0, &[]);
    assert_eq!(repository.read_file("base/gateway.yaml"), build_gateway("3 # launch"));
}

#[test]
fn patched_field_is_not_fixed_even_if_value_is_equal() {
    let merge_patch = "{apiVersion: mcpg.dev/v1alpha1, kind: MCPGGateway, \
                       metadata: {name: checkout, namespace: payments}, spec: {replicas: 8}}";
    for fields in
        [build_replicas_patch("9"), build_replicas_patch("8"), format!("patches: [{{patch: '{merge_patch}'}}]")]
    {
        assert_not_fixed(&create_overlays(&[("prod", &fields)]), "", "base/gateway.yaml");
    }
}

#[test]
fn shared_base_is_not_fixed() {
    let repository = create_overlays(&[("prod", ""), ("test", "")]);
    for arguments in ["", "--exclude test/", "prod tenant.yaml", "--as-is --exclude test/"] {
        assert_not_fixed(&repository, arguments, "base/gateway.yaml");
    }
    repository.write_file("kustomization.yaml", "resources: [prod, test, tenant.yaml]");
    assert_not_fixed(&repository, "", "base/gateway.yaml");
}

#[test]
fn file_of_flux_kustomization_is_fixed_unless_patched_or_shared() {
    let create_repository = |fields: &str| {
        let repository = create_fleet(fields).with_kubectl();
        repository.write_file("apps/gateway.yaml", build_gateway(8));
        repository
    };
    let repository = create_repository("targetNamespace: payments");
    repository.run_check(FIX_ALL).assert_findings(0, &[]);
    assert_eq!(repository.read_file("apps/gateway.yaml"), build_gateway(3));

    for arguments in ["", "apps --context ."] {
        assert_not_fixed(&create_repository(&build_replicas_patch("8")), arguments, "apps/gateway.yaml");
    }

    let repository = create_repository("");
    repository.write_file("clusters/test/platform.yaml", repository.read_file("clusters/prod/platform.yaml"));
    repository.write_file("clusters/test/apps.yaml", build_kustomization("apps", "./apps", ""));
    assert_not_fixed(&repository, "", "apps/gateway.yaml");
}

#[test]
fn chart_template_is_not_fixed() {
    let repository = TestRepository::new([
        ("tenant.yaml", build_tenant(3)),
        ("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}".into()),
        ("chart/templates/gateway.yaml", build_gateway(8)),
    ]);
    assert_not_fixed(&repository, "--as-is", "chart/templates/gateway.yaml");
}

/// An encoding that kubectl reads.
#[derive(Clone, Copy, Debug)]
enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    fn encode_text(self, text: &str) -> Vec<u8> {
        let marked_text = format!("\u{feff}{text}");
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8WithBom => marked_text.into(),
            Encoding::Utf16Le => marked_text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => marked_text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn fix_changes_only_bytes_of_values_in_any_encoding(
        encoding in prop::sample::select(vec![Encoding::Utf8, Encoding::Utf8WithBom, Encoding::Utf16Le, Encoding::Utf16Be]),
        line_ending in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        comment in "[a é日😀]{0,8}",
        replicas in 4..200_u32,
    ) {
        let build_file = |gateway: String| {
            encoding.encode_text(&format!("#{comment}\n{}---\n{gateway}", build_tenant(3)).replace('\n', line_ending))
        };
        let repository = TestRepository::new([("objects.yaml", build_file(build_fixable_gateway(replicas, "'ALWAYS'")))]);
        for _ in 0..2 {
            repository.run_check(FIX_ALL).assert_findings(0, &[]);
            let bytes = fs::read(repository.resolve_path("objects.yaml")).unwrap();
            prop_assert_eq!(bytes, build_file(build_fixable_gateway(3, "'Always'")));
        }
    }
}
