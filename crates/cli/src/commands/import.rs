//! `import`: prints the settings for ValidatingAdmissionPolicies and for Kubewarden's cel-policy.

use std::fmt::Display;
use std::path::PathBuf;

use clap::Args;
use mcpg_check::InputError;
use mcpg_import::{Diagnostic, POLICY_KINDS, import_policies};
use mcpg_loader::{LoadOptions, Project, collect_sources};

use crate::error::{CliError, Result};
use crate::hint::convert_import_collect_error;
use crate::output::{print_stdout, print_warning};
use crate::progress::TerminalProgress;

#[derive(Args)]
pub(super) struct ImportArgs {
    /// Files and directories with policies, bindings and parameter objects, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
}

impl ImportArgs {
    pub(super) fn run(&self) -> Result<()> {
        let project = Project::default();
        let options = LoadOptions { required_kinds: &POLICY_KINDS, ..LoadOptions::new(&project, &TerminalProgress) };
        let collected = collect_sources(&self.paths, options);
        if !collected.errors.is_empty() {
            return Err(CliError { errors: collected.errors.iter().map(convert_import_collect_error).collect() });
        }
        let imported = import_policies(&collected.sources)
            .map_err(|errors| CliError { errors: errors.into_iter().map(convert_diagnostic).collect() })?;

        collected.notes.iter().for_each(print_warning);
        imported.warnings.into_iter().map(convert_diagnostic).for_each(print_warning);
        print_stdout(|writer| writer.write_all(imported.settings.as_bytes()))
    }
}

fn convert_diagnostic(diagnostic: Diagnostic<impl Display>) -> InputError {
    InputError::other(diagnostic.to_string()).with_locations(diagnostic.locations)
}
