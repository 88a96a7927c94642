//! `waive`: adds exceptions for the present denials to the settings file, and removes obsolete ones.

mod expiry;
mod selection;
mod subject;
mod update;

use clap::{ArgGroup, Args};
use mcpg_check::waiver::WaiverTerms;
use mcpg_check::{ExitStatus, SourceFile};
use mcpg_loader::{LockedFile, create_file, display_path, is_stdin, read_source};
use selection::SelectionArgs;
use subject::{Subject, select_repositories};
use update::SettingsUpdate;

use crate::args::{GuardArgs, InputArgs};
use crate::error::{CliError, Result};
use crate::output::print_stdout;

#[derive(Args)]
#[command(group = ArgGroup::new("action").args(["reason", "prune"]).multiple(true).required(true))]
#[command(mut_arg("settings", |arg| arg.required(true).help("The settings file to update. It is created if it is missing")))]
#[command(mut_arg("paths", |arg| arg.default_value_if("use_cluster", "true", None)))]
#[command(mut_arg("use_cluster", |arg| arg.help("Evaluate the live cluster, or use it as the context of PATH")))]
pub(super) struct WaiveArgs {
    #[command(flatten)]
    input: InputArgs,
    /// Why the denials are waived. Tenants see it in every warning
    #[arg(long, value_name = "TEXT", requires = "until", value_parser = parse_reason)]
    reason: Option<String>,
    /// When the exceptions expire: a date, which means its start in UTC, or an RFC 3339 time
    #[arg(long, value_name = "DATE", requires = "reason", value_parser = expiry::parse_expiry)]
    until: Option<String>,
    /// Remove the exceptions that have expired, or that no violation in the repository or the cluster needs
    #[arg(long, conflicts_with_all = ["exclude", "as_is"])]
    prune: bool,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    guards: GuardArgs,
}

impl WaiveArgs {
    pub(super) fn run(&self) -> Result<ExitStatus> {
        let path = self.input.settings_path().expect("clap requires --settings");
        if is_stdin(path) {
            return Err(CliError::new("--settings must be a file, because it is updated"));
        }
        let is_new = self.reason.is_some() && !path.exists();
        let original = if is_new { SourceFile::new(display_path(path), "") } else { read_source(path)? };
        let load_subject = |input: &InputArgs| Subject::load(input, self.guards, path, &original);

        let mut update = SettingsUpdate::new(original.clone(), &self.selection);
        if self.prune {
            update.prune_exceptions(&mut load_subject(&select_repositories(&self.input))?)?;
        }
        if let Some((reason, until)) = self.reason.as_deref().zip(self.until.as_deref()) {
            update.waive_denials(&mut load_subject(&self.input)?, WaiverTerms { reason, until })?;
        }
        if update.settings.text() != original.text() {
            if is_new {
                create_file(path)?;
            }
            LockedFile::open_unchanged(&original)?.replace_text(update.settings.text())?;
        }
        print_stdout(|writer| update.log.iter().try_for_each(|line| writeln!(writer, "{line}")))?;
        Ok(update.status)
    }
}

fn parse_reason(text: &str) -> std::result::Result<String, &'static str> {
    Some(text.trim()).filter(|reason| !reason.is_empty()).map(String::from).ok_or("it must not be blank")
}
