//! Locates the pinned tools, and runs commands to completion.

use std::io::{Seek, Write};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::files::repository_path;

/// Returns a command for the tool `name` that `scripts/need` installs, such as `kubectl` or `helm`.
pub fn tool_command(name: &str) -> Result<Command> {
    let path = repository_path(".tools/bin").join(name);
    ensure!(path.exists(), "{name} is not installed. Run `scripts/need {name}`.");
    Ok(Command::new(path))
}

/// The exit status and the output of a command.
#[derive(Debug)]
pub struct CommandOutput {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    /// Returns `stdout`, or an error with `stderr` if the command failed.
    pub fn expect_success(self) -> Result<String> {
        ensure!(self.succeeded, "{}", self.stderr.trim_end());
        Ok(self.stdout)
    }

    /// Returns `stderr`, or an error if the command succeeded.
    pub fn expect_failure(self) -> Result<String> {
        ensure!(!self.succeeded, "expected the command to fail, but it succeeded: {}{}", self.stdout, self.stderr);
        Ok(self.stderr)
    }
}

/// Runs `command` with `input` on its standard input. A nonzero exit status is not an error.
pub fn run_command(command: &mut Command, input: &str) -> Result<CommandOutput> {
    // A pipe would deadlock with a process that fills its output before it has read all of its input.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let output = command.stdin(stdin).output();
    let output = output.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    Ok(CommandOutput {
        succeeded: output.status.success(),
        stdout: String::from_utf8(output.stdout)?,
        stderr: String::from_utf8(output.stderr)?,
    })
}
