//! Renders the chart with its default values, for installation without Helm.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use super::chart::CHART_DIRECTORY;
use crate::generate::file::GeneratedFile;
use crate::paths::repository_root;
use crate::process::{capture_stdout, run_command};
use crate::release::REGISTRY_PLACEHOLDER;

/// Renders a temporary copy of the chart that contains `chart_files`, because those on disk may be stale.
pub(super) fn render_chart(chart_files: &[GeneratedFile]) -> Result<GeneratedFile> {
    let temporary_directory = tempfile::tempdir()?;
    let chart_copy = temporary_directory.path().join("chart");
    run_command(Command::new("cp").arg("-R").arg(repository_root().join(CHART_DIRECTORY)).arg(&chart_copy))?;
    for file in chart_files {
        fs::write(chart_copy.join(file.path.strip_prefix(CHART_DIRECTORY)?), &file.contents)?;
    }

    run_command(Command::new(repository_root().join("scripts/need")).arg("helm"))?;
    let mut helm = Command::new(repository_root().join(".tools/bin/helm"));
    helm.args(["template", "mcpg-policies"]).arg(chart_copy).arg(format!("--set=registry={REGISTRY_PLACEHOLDER}"));
    let manifests = capture_stdout(&mut helm).context("cannot render the chart")?;

    let comment =
        format!("# Replace the placeholder {REGISTRY_PLACEHOLDER} with the registry that you passed to `make push`.");
    Ok(GeneratedFile::from_yaml("deploy/mcpg-policies.yaml", &format!("{comment}\n{manifests}")))
}
