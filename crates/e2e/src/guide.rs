//! Runs the commands of `docs/roll-out.md` as they are written.

use std::fs;
use std::os::unix::fs::symlink;

use anyhow::{Context, Result, ensure};
use mcpg_testbed::{CommandOutput, repository_path, run_command, wait_until};
use tempfile::TempDir;

use crate::cluster::{E2eCluster, REGISTRY_VALUES};

/// The commands that wait for Kubewarden's controller, which the test emulates.
const WAIT_COMMANDS: [&str; 2] = ["kubectl wait ", "kubectl rollout status "];

/// The commands that read from pods and from the audit scanner, which a cluster without nodes does not have.
const UNAVAILABLE_COMMANDS: [&str; 2] = ["kubectl logs ", "kubectl get reports"];

/// The guide's expiry date, and one that stays in the future.
const EXPIRY_DATES: [&str; 2] = ["2027-06-01", "2099-06-01"];

/// The page, and the working directory of its reader.
pub(crate) struct Guide {
    page: String,
    directory: TempDir,
}

impl Guide {
    /// Creates a directory with the chart, its pushed values, and the guide's `values.yaml`.
    pub(crate) fn open() -> Result<Self> {
        let page = fs::read_to_string(repository_path("docs/roll-out.md"))?.replace(EXPIRY_DATES[0], EXPIRY_DATES[1]);
        let guide = Guide { page, directory: tempfile::tempdir()? };
        symlink(repository_path("charts"), guide.directory.path().join("charts"))?;
        guide.write_file("dist/values.yaml", REGISTRY_VALUES)?;
        guide.write_file("values.yaml", list_blocks(&guide.page, "yaml").next().context("the guide has no values")?)?;
        Ok(guide)
    }

    pub(crate) fn write_file(&self, path: &str, contents: &str) -> Result<()> {
        let path = self.directory.path().join(path);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(fs::write(path, contents)?)
    }

    pub(crate) fn read_file(&self, path: &str) -> Result<String> {
        Ok(fs::read_to_string(self.directory.path().join(path))?)
    }

    /// Runs the commands of the section `title`, and returns the output of those that report on the manifests or the
    /// stored objects. Every other command must succeed.
    pub(crate) fn run_section(&self, cluster: &mut E2eCluster, title: &str) -> Result<Vec<CommandOutput>> {
        let section = self.page.split("\n## ").find(|section| section.starts_with(title));
        let mut reports = Vec::new();
        for line in list_blocks(section.with_context(|| format!("no section {title}"))?, "sh").flat_map(str::lines) {
            let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
            if starts_with_any(&WAIT_COMMANDS) {
                cluster.activate_policies()?;
            } else if line == "mcpg-policy doctor" {
                // The API server notices new webhooks after a delay.
                wait_until(line, || Ok(self.run_line(cluster, line)?.succeeded))?;
            } else if starts_with_any(&["mcpg-policy audit ", "mcpg-policy check "]) {
                reports.push(self.run_line(cluster, line)?);
            } else if !starts_with_any(&UNAVAILABLE_COMMANDS) {
                let output = self.run_line(cluster, line)?;
                ensure!(output.succeeded, "{line}: {output:?}");
            }
        }
        Ok(reports)
    }

    fn run_line(&self, cluster: &E2eCluster, line: &str) -> Result<CommandOutput> {
        run_command(cluster.shell_command(line)?.current_dir(&self.directory), "")
    }
}

/// Returns the contents of the code blocks of `markdown` that are in `language`.
fn list_blocks<'a>(markdown: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    markdown.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}
