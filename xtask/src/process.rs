//! Runs other programs.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Runs `command` with inherited standard streams. A nonzero exit status is an error.
pub(crate) fn run_command(command: &mut Command) -> Result<()> {
    capture_stdout(command.stdin(Stdio::inherit()).stdout(Stdio::inherit())).map(drop)
}

/// Runs `command` with inherited stderr, and returns its stdout. A nonzero exit status is an error.
pub(crate) fn capture_stdout(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program} failed with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
