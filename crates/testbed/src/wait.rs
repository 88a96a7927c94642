//! Polling for a condition.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// Long enough for kube-apiserver to start on a machine under load.
const WAIT_TIMEOUT: Duration = Duration::from_secs(180);
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Polls `condition` until it returns `true` or an error. `description` names the condition in the timeout error.
pub fn wait_until(description: &str, mut condition: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !condition()? {
        ensure!(start.elapsed() < WAIT_TIMEOUT, "timed out after {WAIT_TIMEOUT:?} of waiting until {description}");
        sleep(POLL_INTERVAL);
    }
    Ok(())
}
