//! `access`: lists who can call each tool.

use std::iter;

use clap::Args;
use clap::builder::ArgPredicate;
use mcpg_check::{AccessFilter, AccessReport, ExitStatus, Linter, NoteKind, Notes};
use mcpg_loader::{ParsedTarget, Target};

use crate::args::InputArgs;
use crate::clock::get_current_time;
use crate::error::Result;
use crate::hint::convert_collect_error;
use crate::output::AccessFormat;
use crate::progress::Spinner;

#[derive(Args)]
#[command(mut_arg("paths", |paths| {
    paths
        .help("Files and directories, or - for standard input. With --context or --cluster, there is no default")
        .default_value_if("context", ArgPredicate::IsPresent, None)
        .default_value_if("use_cluster", "true", None)
}))]
pub(super) struct AccessArgs {
    #[command(flatten)]
    input: InputArgs,
    /// Show only the row that decides this tool id, on each gateway
    #[arg(long, value_name = "ID")]
    tool: Option<String>,
    /// Show only what the callers of this MCPGTenant can reach
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
    /// Show only the tools whose audience is authenticated or public
    #[arg(long = "open")]
    is_open_only: bool,
    /// The format of the list
    #[arg(long, value_enum, default_value_t)]
    format: AccessFormat,
}

impl AccessArgs {
    pub(super) fn run(&self) -> Result<ExitStatus> {
        let filter = AccessFilter {
            tool: self.tool.as_deref(),
            tenant: self.tenant.as_deref(),
            is_open_only: self.is_open_only,
        };
        let mut report = list_access(&self.input, filter)
            .unwrap_or_else(|error| AccessReport::from_diagnostics(error.errors, &Notes::default()));
        self.format.print_report(&mut report)
    }
}

fn list_access(input: &InputArgs, filter: AccessFilter) -> Result<AccessReport> {
    let inputs = input.load_inputs()?;
    let _spinner = Spinner::start("Listing access");
    let list_target = |target: &Target| {
        let ParsedTarget { manifests, context, .. } = ParsedTarget::parse(&inputs, target, convert_collect_error);
        let linter = Linter { stored_objects: context.as_ref(), ..Linter::new(&inputs.policy, get_current_time()) };
        let mut report = linter.list_access(&manifests, filter);
        report.notes.extend(&target.checked.notes);
        report
    };
    let (clusters, undeployed): (Vec<_>, Vec<_>) = inputs.targets.iter().partition(|target| target.is_deployed);
    let mut unassigned = AccessReport::from_diagnostics(
        inputs.unassigned.errors.iter().map(convert_collect_error).collect(),
        &inputs.unassigned.notes,
    );
    for source in undeployed.into_iter().flat_map(|target| &target.checked.sources) {
        unassigned.notes.add(NoteKind::NotListed, &source.name);
    }
    let reports = clusters.into_iter().map(|target| (target.cluster_name.as_deref(), list_target(target)));
    Ok(AccessReport::merge(iter::once((None, unassigned)).chain(reports), filter))
}
