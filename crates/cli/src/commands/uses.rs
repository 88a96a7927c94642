//! `uses`: lists the objects that load the bytes of a plugin.

use clap::Args;
use mcpg_check::{ExitStatus, PluginQuery};
use mcpg_policies::model::revocation_list::parse_hash;

use crate::args::ContextArgs;
use crate::error::Result;
use crate::output::UsageFormat;
use crate::plugin_context::PluginContext;

#[derive(Args)]
#[command(after_help = "Without --context, the live cluster is searched.")]
pub(super) struct UsesArgs {
    /// The name of an MCPGPlugin, the SHA-256 of a plugin file, or the digest of its image
    #[arg(value_name = "PLUGIN|HASH")]
    plugin_or_hash: String,
    /// Also list the disabled uses, and those that the context can neither confirm nor exclude
    #[arg(long = "all")]
    lists_all: bool,
    #[command(flatten)]
    context: ContextArgs,
    /// The format of the list
    #[arg(long, value_enum, default_value_t)]
    format: UsageFormat,
}

impl UsesArgs {
    pub(super) fn run(&self) -> Result<ExitStatus> {
        let sources = self.context.load_plugin_sources()?;
        let context = PluginContext::parse(&sources, &self.context.paths);
        let hash = parse_hash(&self.plugin_or_hash);
        let query = hash.as_deref().map_or(PluginQuery::Name(&self.plugin_or_hash), PluginQuery::Hash);
        self.format.print_report(&context.search(query, self.lists_all)?)
    }
}
