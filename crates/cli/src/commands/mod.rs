//! The command line, and one module for each subcommand.

mod access;
mod audit;
mod check;
mod completions;
mod doctor;
mod explain;
mod import;
mod lsp;
mod request;
mod revoke;
mod schema;
mod snapshot;
mod test;
mod uses;
mod waive;

use clap::{CommandFactory, Parser, Subcommand};
use mcpg_check::ExitStatus;

use crate::error::Result;

/// Evaluates MCPG manifests against the cluster's admission rules before they are merged.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 if nothing is denied, 1 on a denial, 2 if the check is incomplete.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Evaluate manifests, and what Flux deploys from them to each cluster
    Check(check::CheckArgs),
    /// List who can call each tool of each gateway
    #[command(after_help = "Exit status: 0 if the list is complete, and otherwise 2.")]
    Access(access::AccessArgs),
    /// Run the policy tests in *.test.yaml files
    #[command(after_help = "Exit status: 0 if every case passes, 1 if a case fails, 2 if a test cannot be run.")]
    Test(test::TestArgs),
    /// Evaluate the objects that the live cluster stores
    Audit(audit::AuditArgs),
    /// Add an exception for each present denial to the settings, or remove obsolete exceptions
    #[command(after_help = "Exit status: 0 if no selected denial remains, 1 if one cannot be waived, 2 on an error.")]
    Waive(waive::WaiveArgs),
    /// Test with dry runs that the policies in the live cluster deny what they should
    Doctor(doctor::DoctorArgs),
    /// Export the values that rules read in the live cluster, for --context and the playground
    Snapshot(snapshot::SnapshotArgs),
    /// List the rules, or show one rule with its rationale and examples
    Explain(explain::ExplainArgs),
    /// Print the settings for ValidatingAdmissionPolicies and for Kubewarden's cel-policy
    Import(import::ImportArgs),
    /// Write the files that reproduce an admission decision with `kwctl run`, without a cluster
    Request(request::RequestArgs),
    /// List the plugins, plugin sets, coordinators and gateways that load a plugin's bytes
    Uses(uses::UsesArgs),
    /// Print the entry that revokes an artifact, and optionally add it to a revocation list
    Revoke(revoke::RevokeArgs),
    /// Write JSON Schemas of MCPG's kinds, the settings, the project file and test files
    Schema(schema::SchemaArgs),
    /// Run the language server on standard input and output
    #[command(after_help = "Exit status: 0 after the client's shutdown request, and 1 if it exits without one.")]
    Lsp(lsp::LspArgs),
    /// Print a shell completion script
    Completions(completions::CompletionsArgs),
}

impl Cli {
    pub(crate) fn run(self) -> Result<ExitStatus> {
        match self.command {
            Command::Check(args) => return args.report.run_command(|| args.run()),
            Command::Audit(args) => return args.report.run_command(|| args.run()),
            Command::Access(args) => return args.run(),
            Command::Test(args) => return args.run(),
            Command::Doctor(args) => return args.run(),
            Command::Waive(args) => return args.run(),
            Command::Uses(args) => return args.run(),
            Command::Lsp(args) => return args.run(),
            Command::Snapshot(args) => args.run()?,
            Command::Explain(args) => args.run()?,
            Command::Import(args) => args.run()?,
            Command::Request(args) => args.run()?,
            Command::Revoke(args) => args.run()?,
            Command::Schema(args) => args.run()?,
            Command::Completions(args) => args.run(Self::command())?,
        }
        Ok(ExitStatus::Passed)
    }
}
