//! Measures the run time and peak memory of a process.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use mcpg_testbed::{repository_path, run_command};
use nix::sys::resource::{UsageWho, getrusage};
use serde::{Deserialize, Serialize};

const ROUND_COUNT: usize = 5;

#[derive(Serialize, Deserialize)]
pub(crate) struct ProcessMeasurement {
    pub(crate) duration: Duration,
    pub(crate) peak_bytes: usize,
    pub(crate) stdout: String,
}

/// Returns a command that runs the release build of the CLI on `input_path`, with `arguments` and JSON output.
pub(crate) fn build_cli_command(arguments: &[&str], input_path: &Path) -> Result<Command> {
    let program = repository_path("target/release/mcpg-policy");
    ensure!(program.exists(), "{} does not exist. Run `cargo build --release -p mcpg-policy`", program.display());
    let mut command = Command::new(program);
    command.args(arguments).arg("--format=json").arg(input_path);
    Ok(command)
}

/// Returns the run with the median duration for each of `commands`.
///
/// The runs are interleaved, so that other load on the machine affects all commands equally.
pub(crate) fn measure_processes<const N: usize>(commands: [Command; N]) -> Result<[ProcessMeasurement; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..ROUND_COUNT {
        for (command, measurements) in commands.iter().zip(&mut samples) {
            measurements.push(measure_process(command)?);
        }
    }
    Ok(samples.map(|mut measurements| {
        measurements.sort_by_key(|measurement| measurement.duration);
        measurements.swap_remove(ROUND_COUNT / 2)
    }))
}

/// Runs `command` from a new process of this executable, which calls [`print_measurement`].
///
/// A child inherits the peak memory of its parent, and that of this process is large.
fn measure_process(command: &Command) -> Result<ProcessMeasurement> {
    let mut launcher = Command::new(std::env::current_exe()?);
    launcher.arg("--").arg(command.get_program()).args(command.get_args());
    Ok(serde_json::from_str(&run_command(&mut launcher, "")?.expect_success()?)?)
}

/// Runs `program`, and prints its [`ProcessMeasurement`] as JSON. Exit code 1 reports a denial, and is not an error.
pub(crate) fn print_measurement(program: &OsStr, arguments: &[OsString]) -> Result<()> {
    let start = Instant::now();
    let output = Command::new(program).args(arguments).output();
    let output = output.with_context(|| format!("cannot start {}", program.display()))?;
    let duration = start.elapsed();
    ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));

    let rss_unit_bytes = if cfg!(target_os = "macos") { 1 } else { 1024 };
    let peak_bytes = getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as usize * rss_unit_bytes;
    let measurement = ProcessMeasurement { duration, peak_bytes, stdout: String::from_utf8(output.stdout)? };
    println!("{}", serde_json::to_string(&measurement)?);
    Ok(())
}
