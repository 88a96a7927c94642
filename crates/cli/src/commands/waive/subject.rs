//! The objects whose denials are waived.

use std::path::{Path, PathBuf};

use mcpg_check::waiver::Coverage;
use mcpg_check::{Manifest, Report, SourceFile, settings};
use mcpg_loader::{CheckOptions, Inputs, Overlay, Pipeline, is_stdin, resolve_path};
use mcpg_policies::Policy;

use crate::args::{GuardArgs, InputArgs};
use crate::audit::StoredObjects;
use crate::clock::get_current_time;
use crate::error::{Result, ensure_no_errors};
use crate::hint::{add_report_hints, convert_collect_error};
use crate::progress::TerminalProgress;

/// Objects that are loaded once, and can be evaluated with several versions of the settings.
pub(super) struct Subject {
    objects: Objects,
    guards: GuardArgs,
}

enum Objects {
    Cluster(StoredObjects),
    /// `has_settings` states whether a checked directory has the settings file. If none has, other repositories can use it.
    Files {
        inputs: Box<Inputs>,
        has_settings: bool,
    },
}

impl Subject {
    /// Loads what `input` selects. `settings` is the text of the file at `settings_path`, which need not exist.
    pub(super) fn load(
        input: &InputArgs,
        guards: GuardArgs,
        settings_path: &Path,
        settings: &SourceFile,
    ) -> Result<Self> {
        if let Some(client) = input.create_audit_client() {
            let (policy, _) = settings::parse_policy(settings)?;
            return Ok(Subject { objects: Objects::Cluster(StoredObjects::list(&client, &policy)?), guards });
        }
        let mut overlay = Overlay::default();
        overlay.insert(settings_path, settings.text());
        let inputs = input.load_inputs_with(None, &overlay)?.into();
        let settings_path = resolve_path(settings_path);
        let has_settings = input.paths().iter().any(|path| settings_path.starts_with(resolve_path(path)));
        Ok(Subject { objects: Objects::Files { inputs, has_settings }, guards })
    }

    /// Evaluates the objects with `settings`, and passes the result to `inspect`. Fails if any input has an error.
    pub(super) fn evaluate<T>(
        &mut self,
        settings: &SourceFile,
        inspect: impl FnOnce(&Policy, &Report, Coverage) -> Result<T>,
    ) -> Result<T> {
        let policy = settings::parse_policy(settings)?.0.with_recorded_violations();
        let inspect_report = |policy: &Policy, mut report: Report, coverage: Coverage| {
            add_report_hints(&mut report);
            ensure_no_errors(&report.errors)?;
            inspect(policy, &report, coverage)
        };
        let GuardArgs { allow_empty, allow_no_tenants } = self.guards;
        match &mut self.objects {
            Objects::Cluster(objects) => {
                objects.audit(&policy, allow_empty, |report| inspect_report(&policy, report, Coverage::Cluster))
            }
            Objects::Files { inputs, has_settings } => {
                inputs.policy = policy;
                let options = CheckOptions {
                    allow_empty,
                    allow_no_tenants,
                    ..CheckOptions::new(get_current_time(), convert_collect_error, &TerminalProgress)
                };
                let pipeline = Pipeline::new(inputs, options);
                let contexts = pipeline.targets().iter().flat_map(|target| &target.context);
                let context: Vec<_> =
                    contexts.flat_map(|context| context.objects()).map(Manifest::object_ref).collect();
                let coverage =
                    if *has_settings { Coverage::Repository { context: &context } } else { Coverage::Partial };
                inspect_report(&inputs.policy, pipeline.run(), coverage)
            }
        }
    }
}

/// Returns `input` with each checked path replaced by its repository.
///
/// A part of a repository does not show that an exception is unused: another overlay or cluster can need it, and a
/// violation can depend on the other files.
pub(super) fn select_repositories(input: &InputArgs) -> InputArgs {
    let mut roots: Vec<_> = input.paths().iter().map(|path| find_repository_root(path)).collect();
    roots.sort();
    roots.dedup();
    input.with_paths(roots)
}

/// Returns the root of the Git work tree that has `path`, or else the working directory if that has it, or else `path`.
fn find_repository_root(path: &Path) -> PathBuf {
    if is_stdin(path) || !path.exists() {
        return path.into();
    }
    let (resolved_path, working_directory) = (resolve_path(path), resolve_path(Path::new(".")));
    let work_tree = resolved_path.ancestors().find(|directory| directory.join(".git").exists());
    match work_tree.or(resolved_path.starts_with(&working_directory).then_some(&working_directory)) {
        Some(root) if root == working_directory => ".".into(),
        root => root.unwrap_or(path).into(),
    }
}
