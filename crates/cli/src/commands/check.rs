//! `check`: evaluates a set of manifests.

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::Path;

use clap::Args;
use mcpg_check::{CheckOutcome, ExitStatus, FixPlan, FixSelection, InputError, Report};
use mcpg_loader::{CheckOptions, Overlay, Pipeline, Progress, write_fixed_file};

use crate::args::{FixArgs, GuardArgs, InputArgs};
use crate::clock::get_current_time;
use crate::error::Result;
use crate::hint::convert_collect_error;
use crate::output::{ReportArgs, list_fix_warnings, print_warning};
use crate::progress::{AnonymousProgress, TerminalProgress};

#[derive(Args)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    input: InputArgs,
    /// Compare with the merge base of this Git revision and the work tree, or with this directory
    #[arg(long, value_name = "REF|DIRECTORY")]
    base: Option<OsString>,
    #[command(flatten)]
    guards: GuardArgs,
    /// Exit with status 2 if any content could not be checked, such as a remote chart or an unknown value
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    fix: FixArgs,
    #[command(flatten)]
    pub(super) report: ReportArgs,
}

impl CheckArgs {
    pub(super) fn run(&self) -> Result<ExitStatus> {
        let inputs = self.input.load_inputs_with(self.base.as_deref(), &Overlay::default())?;
        // The process exits after the report, and freeing every object would only delay that.
        let pipeline = ManuallyDrop::new(Pipeline::new(&inputs, self.build_options()));
        match self.fix.max_applicability() {
            Some(max_applicability) => {
                let selection = FixSelection { max_applicability, tenant: self.report.tenant.as_deref() };
                self.apply_fixes(pipeline.run(), selection)
            }
            None => self.print_report(pipeline.run()),
        }
    }

    /// Prints the diff of the fixes of `report`, or writes them and prints the report on the fixed files.
    fn apply_fixes(&self, mut report: Report, selection: FixSelection) -> Result<ExitStatus> {
        let mut plan = FixPlan::build(CheckOutcome::new(&report, selection), |files| {
            let mut overlay = Overlay::default();
            files.iter().for_each(|(name, file)| overlay.insert(Path::new(name), file.text.as_str()));
            self.check_again(&overlay, |report| Ok(CheckOutcome::new(&report, selection)))
        })?;
        list_fix_warnings(&plan).for_each(print_warning);
        if self.fix.diff {
            plan.remove_rejected_fixes(&mut report);
            return self.report.print_diff(&plan, &mut report);
        }

        let (has_changes, mut errors) = (!plan.files.is_empty(), Vec::new());
        plan.files.retain(|_, file| write_fixed_file(file).map_err(|error| errors.push(error)).is_ok());
        let print_remaining = |mut report: Report| {
            plan.remove_rejected_fixes(&mut report);
            report.errors.extend(errors.iter().map(|error| InputError::other(error.to_string())));
            self.print_report(Report { fixed: Some(plan.count_fixes()), ..report })
        };
        if has_changes { self.check_again(&Overlay::default(), print_remaining) } else { print_remaining(report) }
    }

    /// Loads the inputs with `overlay`, and calls `read` with their report.
    fn check_again<T>(&self, overlay: &Overlay, read: impl FnOnce(Report) -> Result<T>) -> Result<T> {
        let inputs = self.input.load_inputs_with(self.base.as_deref(), overlay)?;
        read(Pipeline::new(&inputs, self.build_options()).run())
    }

    fn print_report(&self, report: Report) -> Result<ExitStatus> {
        let mut report = ManuallyDrop::new(self.report.select_tenant(report, self.guards.allow_empty));
        self.report.print_report(&mut report)
    }

    fn build_options(&self) -> CheckOptions<'static> {
        let progress: &dyn Progress = if self.report.tenant.is_some() { &AnonymousProgress } else { &TerminalProgress };
        CheckOptions {
            allow_empty: self.guards.allow_empty,
            allow_no_tenants: self.guards.allow_no_tenants,
            is_strict: self.strict,
            ..CheckOptions::new(get_current_time(), convert_collect_error, progress)
        }
    }
}
