//! A background process that is killed when it is dropped.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::wait::wait_until;

/// The number of log lines in the error for a process that does not become ready.
const LOG_TAIL_LINES: usize = 15;

pub(crate) struct Daemon {
    name: &'static str,
    child: Child,
    log_path: PathBuf,
}

impl Daemon {
    /// Starts `command` in `directory`, with its output written to `<directory>/<name>.log`.
    pub(crate) fn spawn(name: &'static str, command: &mut Command, directory: &Path) -> Result<Self> {
        let log_path = directory.join(name).with_extension("log");
        let log = File::create(&log_path)?;
        let child = command.current_dir(directory).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn();
        Ok(Self { name, child: child.with_context(|| format!("cannot start {name}"))?, log_path })
    }

    /// Polls `is_ready` until it returns `true`. On exit or timeout, the error includes the last lines of the log.
    pub(crate) fn wait_until_ready(&mut self, mut is_ready: impl FnMut() -> Result<bool>) -> Result<()> {
        let result = wait_until(&format!("{} is ready", self.name), || match self.child.try_wait()? {
            Some(status) => bail!("{} exited with {status}", self.name),
            None => is_ready(),
        });
        result.or_else(|error| {
            let log = fs::read_to_string(&self.log_path)?;
            let lines: Vec<_> = log.lines().collect();
            let tail = &lines[lines.len().saturating_sub(LOG_TAIL_LINES)..];
            bail!("{error}. The last lines of its log:\n{}", tail.join("\n"))
        })
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // These calls fail only if the process has already exited.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
