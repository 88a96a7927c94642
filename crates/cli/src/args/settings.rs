//! `--settings`.

use std::path::PathBuf;

use clap::Args;
use mcpg_check::{SourceFile, settings};
use mcpg_loader::read_source;
use mcpg_policies::Policy;
use mcpg_policies::value::Value;

use crate::error::Result;

#[derive(Args, Clone)]
pub(crate) struct SettingsArgs {
    /// Rule levels, exceptions, custom rules and module settings, in the format of the chart's `settings` value
    #[arg(long = "settings", value_name = "FILE", id = "settings")]
    pub(crate) path: Option<PathBuf>,
}

impl SettingsArgs {
    /// Returns a policy that runs every module with no limit on findings, and the settings document that configures it.
    pub(crate) fn load_policy(&self) -> Result<(Policy, Value<'static>)> {
        let source = self.path.as_deref().map(read_source).transpose()?.unwrap_or_else(|| SourceFile::new("", ""));
        Ok(settings::parse_policy(&source)?)
    }
}
