//! `revoke`: creates the revocation list entry for an artifact.

mod entry;
mod hash;
mod list;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use chrono::{SecondsFormat, Utc};
use clap::Args;
use entry::RevocationEntry;
use mcpg_check::{PluginQuery, PluginUsage};
use mcpg_loader::{LockedFile, display_path, is_stdin};
use mcpg_policies::display::{Quoted, Sanitized};
use mcpg_policies::graph::UseStatus;
use mcpg_policies::model::revocation_list::DEFAULT_NAME;

use crate::args::ContextArgs;
use crate::error::{CliError, Result, ensure_no_errors};
use crate::output::{print_stderr, print_stdout, print_warning};
use crate::plugin_context::PluginContext;

#[derive(Args)]
pub(super) struct RevokeArgs {
    /// The plugin file, - for standard input, or the SHA-256 of the file (not the digest of the image manifest)
    #[arg(required_unless_present = "plugin", conflicts_with = "plugin")]
    artifact: Option<PathBuf>,
    /// Read the SHA-256 from the status of this MCPGPlugin, in --context or else the cluster
    #[arg(long, value_name = "NAME")]
    plugin: Option<String>,
    /// Why the artifact is revoked. This is the only explanation that the owner of an affected gateway sees
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Add the entry to the MCPGRevocationList in this file
    #[arg(long = "list", value_name = "FILE")]
    list_path: Option<PathBuf>,
    #[command(flatten)]
    context: ContextArgs,
}

impl RevokeArgs {
    pub(super) fn run(&self) -> Result<()> {
        let reason = self.reason.trim();
        if reason.is_empty() {
            return Err(CliError::new("--reason must not be blank. State why the artifact is revoked"));
        }
        if self.artifact.as_deref().is_some_and(is_stdin) && self.context.paths.iter().any(|path| is_stdin(path)) {
            return Err(CliError::new("standard input can provide the artifact or the context, but not both"));
        }
        match self.artifact.as_deref().map(hash::resolve_artifact_hash).transpose()? {
            Some(hash) if !self.context.is_specified() => {
                print_stderr(format_args!("{}. To verify the hash, pass --context or --cluster.", hash::HASH_HELP));
                self.write_entry(hash, reason, None)
            }
            artifact_hash => self.revoke_in_context(artifact_hash, reason),
        }
    }

    /// Prints what loads `artifact_hash`, or else the artifact of `--plugin`, and writes its entry.
    fn revoke_in_context(&self, artifact_hash: Option<String>, reason: &str) -> Result<()> {
        let sources = self.context.load_plugin_sources()?;
        let context = PluginContext::parse(&sources, &self.context.paths);
        ensure_no_errors(&context.errors)?;
        let hash = match (artifact_hash, &self.plugin) {
            (Some(hash), _) => hash,
            (None, Some(name)) => hash::get_resolved_hash(name, &context.find_plugins(name)?)?,
            (None, None) => unreachable!("clap requires ARTIFACT or --plugin"),
        };
        let report = context.search(PluginQuery::Hash(&hash), false)?;
        hash::reject_manifest_digest(&hash, &report.usage)?;
        print_stderr(report.format_text());
        if report.usage.filter_by_status(UseStatus::Confirmed).next().is_none() {
            print_warning("no object in the context has this hash. Check that it is the SHA-256 of the artifact file");
        }
        self.write_entry(hash, reason, Some(&report.usage))
    }

    /// Adds the entry to `--list` and prints it. Warns of each gateway in `usage` that reads another list.
    fn write_entry(&self, artifact_sha256: String, reason: &str, usage: Option<&PluginUsage>) -> Result<()> {
        let revoked_at = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        let entry = RevocationEntry { artifact_sha256, reason: reason.into(), revoked_at };
        let list_name = self.list_path.as_deref().map(|path| append_to_file(path, &entry)).transpose()?;
        let list_name = list_name.as_deref().unwrap_or(DEFAULT_NAME);
        if list_name != DEFAULT_NAME {
            print_warning(format_args!(
                "the list {} is not \"{DEFAULT_NAME}\", so the entry marks no plugin as revoked, and applies only to \
                 gateways that refer to that list",
                Quoted(list_name)
            ));
        }
        usage.inspect(|usage| warn_of_other_lists(usage, list_name));
        print_stdout(|writer| writer.write_all(mcpg_yaml::to_string(&[entry]).as_bytes()))
    }
}

/// Adds `entry` to the list in the file at `path`, and returns the name of that list.
fn append_to_file(path: &Path, entry: &RevocationEntry) -> Result<String> {
    let file = LockedFile::open(path)?;
    let file_name = display_path(path);
    let edited = list::append_entry(file.text(), entry)
        .map_err(|error| CliError::new(format!("cannot add the entry to {}: {error}", Sanitized(&file_name))))?;
    file.replace_text(&edited.text)?;
    print_stderr(format_args!("Added to {}.", Sanitized(&file_name)));
    Ok(edited.list_name)
}

/// Prints a warning for each list other than `list_name` that a gateway in `usage` reads.
fn warn_of_other_lists(usage: &PluginUsage, list_name: &str) {
    let mut gateways_by_list = BTreeMap::<_, BTreeSet<_>>::new();
    for object_use in usage.filter_by_status(UseStatus::Confirmed) {
        if let Some(other_name) = object_use.revocation_list.as_deref().filter(|&name| name != list_name) {
            gateways_by_list.entry(other_name).or_default().insert(object_use.object.to_string());
        }
    }
    for (other_name, gateways) in gateways_by_list {
        let (other_name, gateways) = (Quoted(other_name), Vec::from_iter(gateways).join(", "));
        print_warning(format_args!("add the entry to the list {other_name} too, which is read by {gateways}"));
    }
}
