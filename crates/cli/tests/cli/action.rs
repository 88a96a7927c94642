//! How `action.yml` installs and runs the CLI, on `examples/fleet`.

use mcpg_testbed::repository_path;

use crate::action_support::{ARCHIVE, Assets, CLI_WRAPPER, RELEASE_COMMIT, Runner, TAG, assert_stdout, build_assets};
use crate::support::{EMPTY_SHA256, write_script};

#[test]
fn action_downloads_the_binary_for_the_tag_or_the_commit_of_a_release() {
    for action_ref in [TAG, RELEASE_COMMIT] {
        let runner = Runner::new(build_assets(CLI_WRAPPER));
        assert_stdout(&runner.run_action(action_ref, None), 0, "cluster production: Passed");
        assert_eq!(runner.list_rustup_calls(), [""; 0], "{action_ref}");
    }
}

#[test]
fn action_compiles_the_cli_without_a_release_binary_for_its_ref_and_platform() {
    let other_platform = format!("{EMPTY_SHA256}  mcpg-policy-darwin-arm64.tar.gz\n");
    for (case, action_ref, assets) in [
        ("no release", TAG, Assets::new()),
        ("another platform", TAG, [("SHA256SUMS".into(), (200, other_platform.into()))].into()),
        ("a binary that does not start", TAG, build_assets("exit 127")),
        ("a branch", "main", build_assets(CLI_WRAPPER)),
        ("a later commit", &"2".repeat(40), build_assets(CLI_WRAPPER)),
        ("a local action", "", build_assets(CLI_WRAPPER)),
    ] {
        let runner = Runner::new(assets);
        assert_stdout(&runner.run_action(action_ref, Some("--help")), 0, "Usage: mcpg-policy check");
        let toolchain = env!("CARGO_PKG_RUST_VERSION");
        let (package, root) =
            (repository_path("crates/cli").canonicalize().unwrap(), runner.resolve_path("mcpg-policy"));
        let expected = [
            format!("toolchain install {toolchain} --profile minimal --no-self-update"),
            format!(
                "run {toolchain} cargo install --locked --force --path {} --root {}",
                package.display(),
                root.display()
            ),
        ];
        assert_eq!(runner.list_rustup_calls(), expected, "{case}");
    }
}

#[test]
fn action_installs_nothing_if_a_download_fails_or_has_the_wrong_checksum() {
    let other_archive = build_assets("exit 0").remove(ARCHIVE).unwrap();
    for (name, response, expected) in [
        (ARCHIVE, other_archive, format!("the SHA-256 of {ARCHIVE} is ")),
        (ARCHIVE, (200, Vec::new()), format!("the SHA-256 of {ARCHIVE} is {EMPTY_SHA256}, but SHA256SUMS has ")),
        (
            ARCHIVE,
            (404, Vec::new()),
            format!("the release {TAG} lists {ARCHIVE} in SHA256SUMS, but does not contain it"),
        ),
        ("COMMIT", (200, RELEASE_COMMIT.into()), "the SHA-256 of COMMIT is ".into()),
        ("SHA256SUMS", (403, Vec::new()), format!("cannot download SHA256SUMS of the release {TAG}: HTTP status 403")),
    ] {
        let mut assets = build_assets(CLI_WRAPPER);
        assets.insert(name.into(), response);
        let runner = Runner::new(assets);
        runner.run_action(RELEASE_COMMIT, None).assert_error(&expected);
        assert!(!runner.resolve_path("mcpg-policy/bin/mcpg-policy").exists(), "{expected}");
        assert_eq!(runner.list_rustup_calls(), [""; 0], "{expected}");
    }
}

#[test]
fn action_fails_if_the_compilation_fails() {
    let runner = Runner::new(Assets::new());
    write_script(&runner.resolve_path("rustup"), r#"[ "$1" != run ] || exit 101"#);
    assert_eq!(runner.run_action(TAG, None).exit_code, 101);
}

#[test]
fn action_fails_with_an_annotation_on_a_denial_or_an_error() {
    let runner = Runner::new(build_assets(CLI_WRAPPER));
    runner.workspace.replace_text("clusters/staging/variables.yaml", r#"REPLICAS: "1""#, r#"REPLICAS: "3""#);
    let denial = "::error file=clusters/staging/variables.yaml,line=9,col=22,title=quota.replicas::";
    assert_stdout(&runner.run_action(TAG, None), 1, denial);

    runner.workspace.replace_text("clusters/staging/tenants.yaml", "./tenants/research", "./tenants/missing");
    let error = "::error file=clusters/staging/tenants.yaml,line=28,col=9,title=could not check::";
    assert_stdout(&runner.run_action(TAG, None), 2, error);
}

#[test]
fn args_are_split_at_unquoted_whitespace_and_never_expanded() {
    let runner = Runner::new(build_assets(r#"[ "$1" = --version ] || printf '<%s>' "$@""#));
    let output = runner.run_action(TAG, Some("'my apps' --exclude *.yaml\n  --context \"it's\" $HOME $(id);\n"));
    assert_eq!(
        output.expect_success(),
        "<check><--format><github><my apps><--exclude><*.yaml><--context><it's><$HOME><$(id);>"
    );
    assert_eq!(runner.run_action(TAG, Some("")).expect_success(), "<check><--format><github>");
    assert_stdout(&runner.run_action(TAG, Some("'my apps")), 2, "The input args has an unclosed quote.");
}
