//! `completions`: prints a shell completion script.

use clap::{Args, Command};
use clap_complete::Shell;

use crate::error::Result;
use crate::output::print_stdout;

#[derive(Args)]
pub(super) struct CompletionsArgs {
    /// The shell to generate the script for
    shell: Shell,
}

impl CompletionsArgs {
    pub(super) fn run(&self, mut root_command: Command) -> Result<()> {
        // `generate` panics on a closed pipe, so it writes to a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut root_command, env!("CARGO_BIN_NAME"), &mut script);
        print_stdout(|writer| writer.write_all(&script))
    }
}
