//! The input of `check` and `request`: manifests, settings, context and CRDs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use mcpg_loader::{ClusterClient, InputOptions, Inputs, Overlay, RenderMode, is_stdin, is_valid_pattern, resolve_path};

use super::context::ContextArgs;
use super::crds::CrdArgs;
use super::settings::SettingsArgs;
use crate::error::{CliError, Result};
use crate::progress::TerminalProgress;

#[derive(Args, Clone)]
pub(crate) struct InputArgs {
    /// Files and directories, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    context: ContextArgs,
    /// The namespace for objects that do not set metadata.namespace
    #[arg(long, short, value_name = "NS", value_parser = NonEmptyStringValueParser::new())]
    namespace: Option<String>,
    #[command(flatten)]
    crds: CrdArgs,
    /// Files not to check, in gitignore syntax, in addition to those of the project file. Can be repeated
    #[arg(long, value_name = "PATTERN", value_parser = parse_exclude_pattern)]
    exclude: Vec<String>,
    /// Check files as written, and list the kustomizations and charts that were not rendered
    #[arg(long)]
    as_is: bool,
}

impl InputArgs {
    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    pub(crate) fn settings_path(&self) -> Option<&Path> {
        self.settings.path.as_deref()
    }

    /// Returns these arguments with `paths` as the checked paths, and without the context paths that contain one.
    pub(crate) fn with_paths(&self, paths: Vec<PathBuf>) -> Self {
        let mut context = self.context.clone();
        let contains_checked_path = |context_path: &PathBuf| {
            !is_stdin(context_path)
                && paths.iter().any(|path| resolve_path(path).starts_with(resolve_path(context_path)))
        };
        context.paths.retain(|context_path| !contains_checked_path(context_path));
        InputArgs { paths, context, ..self.clone() }
    }

    /// Returns the client of the live cluster, if that is the only input.
    pub(crate) fn create_audit_client(&self) -> Option<ClusterClient> {
        self.context.create_live_client().filter(|_| self.paths.is_empty() && self.context.paths.is_empty())
    }

    /// Fails on an error in the project file, the settings, the CRDs or the context. Errors in the checked paths are
    /// part of the result.
    pub(crate) fn load_inputs(&self) -> Result<Inputs> {
        self.load_inputs_with(None, &Overlay::default())
    }

    /// Like [`load_inputs`](Self::load_inputs) with the texts of `overlay`. Also loads the same paths from `base`, which
    /// is a revision or a directory.
    ///
    /// Fails if `base` cannot be found. Errors in its files are part of the result.
    pub(crate) fn load_inputs_with(&self, base: Option<&OsStr>, overlay: &Overlay) -> Result<Inputs> {
        let contains_stdin = |paths: &[PathBuf]| paths.iter().any(|path| is_stdin(path));
        if contains_stdin(&self.paths) && contains_stdin(&self.context.paths) {
            return Err(CliError::new("standard input can provide the manifests or the context, but not both"));
        }
        let crds = self.crds.load_registry(&self.context.cluster)?;
        Ok(Inputs::load(InputOptions {
            settings_path: self.settings_path(),
            context_paths: &self.context.paths,
            live_cluster: self.context.create_live_client().as_ref(),
            base,
            exclude: &self.exclude,
            default_namespace: self.namespace.as_deref(),
            mode: if self.as_is { RenderMode::Verbatim } else { RenderMode::Render },
            ..InputOptions::new(&self.paths, &crds, overlay, &TerminalProgress)
        })?)
    }
}

fn parse_exclude_pattern(pattern: &str) -> std::result::Result<String, &'static str> {
    if is_valid_pattern(pattern) { Ok(pattern.into()) } else { Err("it is not a valid gitignore pattern") }
}
