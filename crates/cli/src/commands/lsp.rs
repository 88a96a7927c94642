//! `lsp`: runs the language server.

use clap::Args;
use mcpg_check::ExitStatus;
use mcpg_lsp::ServerError;

use crate::error::{CliError, Result};

#[derive(Args)]
pub(super) struct LspArgs {
    /// Use standard input and output, which is the only transport. Some editors pass this flag
    #[arg(long = "stdio")]
    _uses_stdio: bool,
}

impl LspArgs {
    pub(super) fn run(&self) -> Result<ExitStatus> {
        match mcpg_lsp::run_server() {
            Ok(()) => Ok(ExitStatus::Passed),
            // The protocol requires the exit code 1.
            Err(ServerError::NoShutdown) => Ok(ExitStatus::Denied),
            Err(error) => Err(CliError::new(error)),
        }
    }
}
