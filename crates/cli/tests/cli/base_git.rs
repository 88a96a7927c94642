//! How `--base` reads the files of a Git revision.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::time::SystemTime;

use serde_json::json;

use crate::base_support::{DENIED, INHERITED, clone_checkout, create_checkout, run_check_in, start_change};
use crate::flux_support::REPOSITORY_URL;
use crate::support::{TestRepository, build_gateway, build_tenant, write_script};

/// Returns the modification time of every file and directory in the CLI's `HOME`, which contains the checkout.
fn list_modification_times(repository: &TestRepository) -> BTreeMap<PathBuf, SystemTime> {
    let entries = ignore::WalkBuilder::new(repository.resolve_path("..")).standard_filters(false).build().flatten();
    let read_time = |path: PathBuf| Some((path.clone(), path.symlink_metadata().ok()?.modified().ok()?));
    entries.map(|entry| read_time(entry.into_path()).expect("the entry has metadata")).collect()
}

/// Returns a checkout whose directory `apps` is a submodule with a gateway that has `replicas`.
fn create_superproject(replicas: u32) -> TestRepository {
    let submodule = TestRepository::new([("gateway.yaml", build_gateway(replicas))]).with_remote(REPOSITORY_URL);
    submodule.commit_all();
    let repository = TestRepository::new([("platform/tenant.yaml", build_tenant(3))]).with_remote(REPOSITORY_URL);
    repository.run_git(&["submodule", "add", &submodule.resolve_path("").to_string_lossy(), "apps"]);
    start_change(repository)
}

#[test]
fn violation_warns_until_the_work_tree_makes_it_worse() {
    let repository = start_change(create_checkout());
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
    repository.write_file("apps/gateway.yaml", build_gateway(6));
    repository.run_check("--base main").assert_findings(1, &[DENIED]);
}

#[test]
fn base_is_the_merge_base_if_the_revision_has_later_commits() {
    let repository = start_change(create_checkout());
    repository.run_git(&["switch", "main"]);
    repository.write_file("apps/gateway.yaml", build_gateway(1));
    repository.commit_all();
    repository.run_git(&["switch", "change"]);
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
}

#[test]
fn base_includes_the_merged_commits_while_a_merge_is_not_committed() {
    let repository = start_change(create_checkout());
    repository.run_git(&["switch", "main"]);
    repository.write_file("apps/gateway.yaml", build_gateway(9));
    repository.commit_all();
    repository.run_git(&["switch", "change"]);
    repository.run_git(&["merge", "--no-ff", "--no-commit", "main"]);
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
}

#[test]
fn check_modifies_no_file_and_runs_no_hook_or_filter() {
    let repository = create_checkout();
    repository.write_file(".gitattributes", "apps export-ignore\n*.yaml export-ignore export-subst filter=mock\n");
    let repository = start_change(repository);
    let script = repository.resolve_path("../hook");
    write_script(&script, r#": > "$HOME/executed""#);
    fs::create_dir_all(repository.resolve_path(".git/hooks")).unwrap();
    for name in ["post-checkout", "post-index-change", "reference-transaction"] {
        symlink(&script, repository.resolve_path(&format!(".git/hooks/{name}"))).unwrap();
    }
    for key in ["filter.mock.smudge", "filter.mock.clean", "core.fsmonitor"] {
        repository.run_git(&["config", key, &script.to_string_lossy()]);
    }
    // Most commands of git would refresh the index entry of this file.
    repository.write_file("apps/gateway.yaml", build_gateway(5));

    let expected = list_modification_times(&repository);
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
    assert_eq!(list_modification_times(&repository), expected);
}

#[test]
fn paths_are_those_of_the_work_tree_from_any_working_directory() {
    let repository = start_change(create_checkout());
    fs::create_dir_all(repository.resolve_path("new/directory")).unwrap();
    let root = repository.resolve_path("").display().to_string();
    for (directory, paths, file) in [
        ("apps", ". ../platform", "gateway.yaml".to_owned()),
        ("new/directory", "../..", "../../apps/gateway.yaml".into()),
        ("..", "repository", "repository/apps/gateway.yaml".into()),
        ("..", &root, format!("{root}apps/gateway.yaml")),
    ] {
        run_check_in(&repository, directory, &format!("{paths} --base main"))
            .assert_findings(0, &[&format!("warn quota.replicas {file}:7:13")]);
    }
}

#[test]
fn path_can_be_new_or_deleted_but_not_absent_from_both() {
    let repository = start_change(create_checkout());
    fs::rename(repository.resolve_path("apps"), repository.resolve_path("moved")).unwrap();
    let [inherited, denied] = [INHERITED, DENIED].map(|finding| finding.replace("apps", "moved"));
    repository.run_check("moved platform --base main").assert_findings(1, &[&denied]);
    repository.run_check("apps moved platform --base main").assert_findings(0, &[&inherited]);
    repository.run_check("misspelled platform --base main").assert_error("cannot read misspelled");
}

#[test]
fn file_is_found_with_a_name_that_git_quotes() {
    let repository = create_checkout();
    fs::remove_file(repository.resolve_path("apps/gateway.yaml")).unwrap();
    repository.write_file("Zürich \"支払い\"/gate way.yaml", build_gateway(5));
    let output = start_change(repository).run_check("--base main");
    assert_eq!((output.exit_code, &output.parse_json()["findings"][0]["level"]), (0, &json!("warn")), "{output:?}");
}

#[test]
fn symbolic_link_resolves_to_the_file_of_the_base() {
    for is_absolute in [false, true] {
        let repository = create_checkout();
        fs::rename(repository.resolve_path("apps"), repository.resolve_path(".real")).unwrap();
        fs::create_dir(repository.resolve_path("apps")).unwrap();
        symlink(".real", repository.resolve_path("link")).unwrap();
        let target = if is_absolute { repository.resolve_path("link") } else { "../link".into() };
        symlink(target.join("gateway.yaml"), repository.resolve_path("apps/gateway.yaml")).unwrap();
        let repository = start_change(repository);
        repository.run_check("--base main").assert_findings(0, &[INHERITED]);
        repository.write_file(".real/gateway.yaml", build_gateway(6));
        repository.run_check("--base main").assert_findings(1, &[DENIED]);
    }
}

#[test]
fn submodule_is_read_at_the_commit_that_the_base_records() {
    let repository = create_superproject(5);
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);

    repository.write_file("apps/gateway.yaml", build_gateway(6));
    repository.run_git(&["-C", "apps", "commit", "--all", "--message=scale"]);
    repository.run_check("--base main").assert_findings(1, &[DENIED]);
    // The submodule has a branch `main` too, which has the change.
    repository.run_check("apps --context platform --base main").assert_findings(1, &[DENIED]);
}

#[test]
fn submodule_is_read_from_its_git_directory_after_its_removal() {
    let repository = create_superproject(5);
    repository.run_git(&["rm", "apps"]);
    repository.write_file("apps/gateway.yaml", build_gateway(5));
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
}

#[test]
fn submodule_is_reported_if_its_commit_is_missing() {
    let repository = create_superproject(5);
    repository.run_git(&["rm", "apps"]);
    fs::remove_dir_all(repository.resolve_path(".git/modules")).unwrap();
    let errors = repository.run_check("--base main").get_note_examples("baseError").to_string();
    assert!(errors.contains("apps: the commit ") && errors.contains("has not been fetched"), "{errors}");
}

#[test]
fn submodule_is_empty_in_the_base_if_it_is_not_checked_out() {
    let repository = create_superproject(5);
    repository.run_git(&["submodule", "deinit", "apps"]);
    let output = repository.run_check("--base main");
    assert_eq!(
        output.assert_findings(0, &[]).parse_json()["summary"],
        repository.run_check("").parse_json()["summary"]
    );
}

#[test]
fn linked_worktree_is_compared_from_its_own_head() {
    let repository = start_change(create_checkout());
    repository.run_git(&["worktree", "add", "--detach", "../linked", "main"]);
    repository.write_file("apps/gateway.yaml", build_gateway(1));
    repository.commit_all();
    run_check_in(&repository, "../linked", "--base HEAD").assert_findings(0, &[INHERITED]);
}

#[test]
fn file_outside_a_sparse_checkout_is_not_deleted() {
    let repository = create_checkout();
    repository.write_file("other/tenant.yaml", build_tenant(3));
    let repository = start_change(repository);
    repository.run_git(&["sparse-checkout", "set", "apps", "platform"]);
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
}

#[test]
fn partial_clone_needs_only_the_blobs_of_manifests() {
    let repository = create_checkout();
    repository.write_file("apps/model.bin", "old");
    let repository = start_change(repository);
    repository.write_file("apps/model.bin", "new");
    repository.commit_all();
    repository.run_git(&["config", "uploadpack.allowFilter", "true"]);
    clone_checkout(&repository, &["--filter=blob:none"]);

    let expected = list_modification_times(&repository);
    run_check_in(&repository, "../clone", "--base origin/main").assert_findings(0, &[INHERITED]);
    assert_eq!(list_modification_times(&repository), expected);
}

#[test]
fn blob_that_a_partial_clone_lacks_is_reported_with_the_command_that_fetches_it() {
    let repository = start_change(create_checkout());
    repository.write_file("apps/gateway.yaml", build_gateway(4));
    repository.commit_all();
    repository.run_git(&["config", "uploadpack.allowFilter", "true"]);
    clone_checkout(&repository, &["--filter=blob:none"]);
    let commit = repository.run_git(&["rev-parse", "main"]);

    let output = run_check_in(&repository, "../clone", "--base origin/main");
    let errors = output.assert_findings(1, &[DENIED]).get_note_examples("baseError").to_string();
    assert!(errors.contains(&format!("`git diff --shortstat {commit}`")), "{errors}");
    repository.run_git(&["-C", "../clone", "diff", "--shortstat", &commit]);
    run_check_in(&repository, "../clone", "--base origin/main").assert_findings(0, &[INHERITED]);
}

#[test]
fn file_that_git_ignores_is_new() {
    let repository = create_checkout();
    repository.write_file(".gitignore", "apps/");
    start_change(repository).run_check("--base main").assert_findings(1, &[DENIED]);
}

#[test]
fn base_is_loaded_with_its_own_project_file() {
    let repository = create_checkout();
    repository.write_file(".mcpg-policy.yaml", "exclude: [apps/]");
    let repository = start_change(repository);
    fs::remove_file(repository.resolve_path(".mcpg-policy.yaml")).unwrap();
    let output = repository.run_check("--base main");
    assert_eq!(
        output.assert_findings(1, &[DENIED]).get_note_examples("changedConfiguration"),
        json!([".mcpg-policy.yaml"])
    );
}

#[test]
fn settings_are_those_of_the_work_tree_with_a_note_if_they_changed() {
    let repository = create_checkout();
    repository.write_file(".mcpg-policy.yaml", "settings: settings.yaml\n");
    repository.write_file("settings.yaml", "rules: {}\n");
    let repository = start_change(repository);
    repository.write_file("settings.yaml", "\u{feff}rules: {}\r\n");
    let output = repository.run_check("--base main");
    assert_eq!(output.assert_findings(0, &[INHERITED]).get_note_examples("changedConfiguration"), json!(null));

    repository.write_file("settings.yaml", "rules: {quota.replicas: ignore}\n");
    let output = repository.run_check("--base main --strict");
    assert_eq!(output.assert_findings(0, &[]).get_note_examples("changedConfiguration"), json!(["settings.yaml"]));
}
