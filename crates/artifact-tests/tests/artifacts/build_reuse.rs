//! `make demo` and `make test` compile their most expensive common dependencies once.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Context, Result};
use mcpg_testbed::{repository_path, run_command};

// The `cargo tree` arguments that correspond to three commands in the Makefile.
const XTASK_BUILD: &[&str] = &["--package=xtask", "--no-default-features", "--edges=no-dev"];
const DEMO_BUILD: &[&str] = &["--package=mcpg-demo", "--edges=no-dev"];
const TEST_BUILD: &[&str] = &["--package=mcpg-artifact-tests"];

/// Returns `dependency` and its transitive dependencies, with the features that they have in `build`.
fn resolve_features(build: &[&str], dependency: &str) -> Result<BTreeSet<String>> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--locked", "--no-dedupe", "--prefix=depth", "--format= {p} {f}"]).args(build);
    let tree = run_command(cargo.current_dir(repository_path("")), "")?.expect_success()?;

    let mut nodes = tree.lines().filter_map(|line| {
        let (depth, description) = line.split_once(' ')?;
        Some((depth.parse::<usize>().ok()?, description))
    });
    let root = nodes.find(|(_, description)| description.split(' ').next() == Some(dependency));
    let (root_depth, root_description) = root.with_context(|| format!("{build:?} does not include {dependency}"))?;
    let descendants = nodes.take_while(|&(depth, _)| depth > root_depth).map(|(_, description)| description);
    Ok([root_description].into_iter().chain(descendants).map(String::from).collect())
}

fn assert_reused(dependency: &str, first_build: &[&str], second_build: &[&str]) -> Result<()> {
    let (first, second) = (resolve_features(first_build, dependency)?, resolve_features(second_build, dependency)?);
    let differences: Vec<_> = first.symmetric_difference(&second).collect();
    assert!(differences.is_empty(), "{dependency} is compiled twice. Add to crates/shared-features: {differences:#?}");
    Ok(())
}

#[test]
fn demo_reuses_core_from_xtask() -> Result<()> {
    assert_reused("mcpg-policies", XTASK_BUILD, DEMO_BUILD)
}

#[test]
fn tests_reuse_core_and_wasmi_from_demo() -> Result<()> {
    assert_reused("mcpg-check", DEMO_BUILD, TEST_BUILD)?;
    assert_reused("wasmi", DEMO_BUILD, TEST_BUILD)
}
