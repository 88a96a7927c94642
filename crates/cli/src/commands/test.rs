//! `test`: runs policy tests.

use std::path::PathBuf;

use clap::Args;
use mcpg_check::policy_test::{TestReport, TestRunner};
use mcpg_check::settings::parse_policy;
use mcpg_check::{ExitStatus, LocatedFinding, SourceFile, find_settings_warnings};
use mcpg_loader::{TestInputs, load_crds, load_tests};
use mcpg_schema::CrdRegistry;

use crate::clock::get_current_time;
use crate::error::{CliError, Result};
use crate::output::TestFormat;
use crate::progress::TerminalProgress;

#[derive(Args)]
pub(super) struct TestArgs {
    /// Test files, and directories in which to find *.test.yaml files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// CRDs that replace or extend the built-in MCPG CRDs. Can be repeated
    #[arg(long = "crds", value_name = "FILE|URL")]
    crd_paths_or_urls: Vec<PathBuf>,
    /// The format of the report
    #[arg(long, value_enum, default_value_t)]
    format: TestFormat,
}

impl TestArgs {
    pub(super) fn run(&self) -> Result<ExitStatus> {
        let mut report = TestReport::default();
        if let Err(error) = self.run_files(&mut report) {
            report.add_errors(error.errors);
        }
        self.format.print_report(&mut report)
    }

    /// Adds the result of each test file to `report`. An error in one file does not stop the others.
    fn run_files(&self, report: &mut TestReport) -> Result<()> {
        let mut crds = CrdRegistry::built_in();
        for path_or_url in &self.crd_paths_or_urls {
            load_crds(&mut crds, path_or_url, &TerminalProgress)?;
        }
        for inputs in load_tests(&self.paths, &TerminalProgress) {
            if let Err(error) = inputs.map_err(CliError::from).and_then(|inputs| run_file(&inputs, &crds, report)) {
                report.add_errors(error.errors);
            }
        }
        if report.suites.is_empty() && report.errors.is_empty() {
            return Err(CliError::new("no test was found. The name of a test file ends in .test.yaml"));
        }
        Ok(())
    }
}

fn run_file(inputs: &TestInputs, crds: &CrdRegistry, report: &mut TestReport) -> Result<()> {
    let settings = inputs.settings.clone().unwrap_or_else(|| SourceFile::new("", ""));
    let (policy, _) = parse_policy(&settings)?;
    let is_reported =
        |warning: &LocatedFinding| warning.location.as_ref().is_some_and(|location| location.file == settings.name);
    if !report.settings_warnings.iter().any(is_reported) {
        report.settings_warnings.extend(find_settings_warnings(&settings, &[crds]));
    }
    let context = inputs.parse_context(crds);
    let runner = TestRunner {
        policy: &policy,
        crds,
        context: &context,
        object_files: &inputs.object_files,
        now: get_current_time(),
    };
    report.add_suite(runner.run(&inputs.file)?, &settings.name, &policy);
    Ok(())
}
