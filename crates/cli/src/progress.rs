//! Progress indicators on standard error.
//!
//! On a terminal, they are spinners that are cleared when they are dropped. Elsewhere, such as in CI, each is one line,
//! which is printed only once the run has become long.

use std::borrow::Cow;
use std::io::{IsTerminal, stderr};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mcpg_loader::{Progress, Task, TaskProgress};
use mcpg_policies::display::Sanitized;

use crate::output::print_stderr;

const TICK_INTERVAL: Duration = Duration::from_millis(100);
/// The time after the first task from which progress is printed to a log.
const LOG_DELAY: Duration = Duration::from_secs(10);

/// Shows a [`Spinner`] for each task of the loader.
pub(crate) struct TerminalProgress;

impl Progress for TerminalProgress {
    fn start_task(&self, task: Task) -> Box<dyn TaskProgress> {
        Box::new(match task {
            Task::RenderKustomizations { count } => Spinner::start_with_steps("Rendering kustomizations", count),
            Task::ListObjects { kind_count } => Spinner::start_with_steps("Listing cluster objects", kind_count),
            Task::DownloadCrds => Spinner::start("Downloading CRDs"),
            Task::HashFile => Spinner::start("Hashing"),
            Task::LoadBase => Spinner::start("Loading the base"),
            Task::ParseManifests => Spinner::start("Parsing"),
            Task::CheckTarget { cluster_name: None, .. } => Spinner::start("Checking"),
            Task::CheckTarget { cluster_name: Some(name), index, cluster_count } => {
                Spinner::start(format!("Checking cluster {} ({}/{cluster_count})", Sanitized(name), index + 1))
            }
        })
    }
}

/// Like [`TerminalProgress`], without the names of clusters, which can be those of tenants.
pub(crate) struct AnonymousProgress;

impl Progress for AnonymousProgress {
    fn start_task(&self, mut task: Task) -> Box<dyn TaskProgress> {
        if let Task::CheckTarget { cluster_name, .. } = &mut task {
            *cluster_name = None;
        }
        TerminalProgress.start_task(task)
    }
}

/// A spinner with a message and the elapsed time.
pub(crate) struct Spinner(ProgressBar);

impl Spinner {
    pub(crate) fn start(message: impl Into<Cow<'static, str>>) -> Self {
        Self::start_progress_bar(ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}", message.into())
    }

    /// Starts a spinner that also shows how many of `step_count` steps are complete.
    fn start_with_steps(message: &'static str, step_count: usize) -> Self {
        Self::start_progress_bar(
            ProgressBar::new(step_count as u64),
            "{spinner} {msg} {pos}/{len} {elapsed}",
            message.into(),
        )
    }

    fn start_progress_bar(bar: ProgressBar, template: &str, message: Cow<'static, str>) -> Self {
        static FIRST_TASK_START: LazyLock<Instant> = LazyLock::new(Instant::now);

        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = bar.with_style(style).with_message(message).with_finish(ProgressFinish::AndClear);
        if stderr().is_terminal() {
            bar.enable_steady_tick(TICK_INTERVAL);
        } else if FIRST_TASK_START.elapsed() > LOG_DELAY {
            print_stderr(match bar.length() {
                Some(step_count) => format!("{} ({step_count})", bar.message()),
                None => bar.message(),
            });
        }
        Self(bar)
    }
}

impl TaskProgress for Spinner {
    fn complete_step(&self) {
        self.0.inc(1);
    }
}
