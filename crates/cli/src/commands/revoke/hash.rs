//! The SHA-256 that identifies a revoked artifact.

use std::collections::BTreeSet;
use std::path::Path;

use mcpg_check::{GIT_LFS_POINTER_PREFIX, Manifest, PluginUsage};
use mcpg_loader::{HashedFile, compute_sha256, is_stdin};
use mcpg_policies::display::{OneOf, Sanitized};
use mcpg_policies::model::plugin;
use mcpg_policies::model::revocation_list::parse_hash;

use crate::error::{CliError, Result};
use crate::progress::TerminalProgress;

pub(super) const HASH_HELP: &str = "A revocation lists the SHA-256 of the artifact file, which the operator reports in \
                                    the plugin's status.resolvedDigest. The digest in an image reference identifies \
                                    the image manifest, and revokes nothing";

/// The SHA-256 of no bytes, which is what `sha256sum` prints after a failed download.
const EMPTY_INPUT_HASH: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/// Returns the hash of `artifact`, which is a file, `-` for standard input, or a hash. A file takes precedence.
pub(super) fn resolve_artifact_hash(artifact: &Path) -> Result<String> {
    let argument = artifact.to_string_lossy();
    let name = Sanitized(if is_stdin(artifact) { "standard input" } else { &argument });
    let message = match (compute_sha256(artifact, &TerminalProgress)?, parse_hash(&argument)) {
        (Some(file), _) => match describe_non_artifact(&file) {
            Some(description) => format!("{name} {description}"),
            None => return Ok(file.sha256),
        },
        (None, Some(hash)) if hash == EMPTY_INPUT_HASH => {
            format!("{hash} is the SHA-256 of empty input, so it would revoke nothing. Check the file that was hashed")
        }
        (None, Some(hash)) => return Ok(hash),
        (None, None) if argument.contains("@sha256:") => {
            format!("ARTIFACT is an image reference. {HASH_HELP}. Pass the file, or use --plugin")
        }
        (None, None) => format!("cannot hash {name}: it is neither a file nor 64 hexadecimal digits"),
    };
    Err(CliError::new(message))
}

/// Returns why `file` cannot be a plugin, if it is one of the inputs that are passed in place of one by mistake.
fn describe_non_artifact(file: &HashedFile) -> Option<&'static str> {
    let text = file.short_text.as_deref()?;
    match text.split_whitespace().next() {
        None => Some("is empty, so its hash would revoke nothing. Check the command that produced it"),
        Some(word) if parse_hash(word).is_some() => {
            Some("contains a hash, and the hash of that text would revoke nothing. Pass the hash itself as ARTIFACT")
        }
        Some(_) if text.starts_with(GIT_LFS_POINTER_PREFIX) => {
            Some("is a Git LFS pointer, so its hash would revoke nothing. Run `git lfs pull`")
        }
        Some(_) => None,
    }
}

/// Returns the hash in the status of `copies`, which are the MCPGPlugins named `name` in all clusters.
pub(super) fn get_resolved_hash(name: &str, copies: &[&Manifest]) -> Result<String> {
    let hashes: BTreeSet<_> =
        copies.iter().filter_map(|copy| copy.value.get_str(plugin::HASH_FIELD).and_then(parse_hash)).collect();
    let name = Sanitized(name);
    match Vec::from_iter(hashes.iter().map(String::as_str))[..] {
        [hash] => Ok(hash.into()),
        [] => Err(CliError::new(format!(
            "MCPGPlugin {name} has no SHA-256 in status.resolvedDigest. The operator sets it after pulling the \
             artifact, so use the cluster or a snapshot as the context, or pass the artifact file"
        ))),
        ref hashes => Err(CliError::new(format!(
            "the context has MCPGPlugin {name} with different artifacts. Pass {} as ARTIFACT",
            OneOf(hashes)
        ))),
    }
}

/// Fails if `usage` shows that `hash` identifies an image manifest. The error has the artifact's hash, if it is known.
pub(super) fn reject_manifest_digest(hash: &str, usage: &PluginUsage) -> Result<()> {
    if !usage.is_manifest_digest {
        return Ok(());
    }
    let hashes = Vec::from_iter(usage.hashes.iter().map(String::as_str));
    let correction = if hashes.is_empty() {
        "No MCPGPlugin in the context has resolved that image, so pass the artifact file, or use --cluster".into()
    } else {
        format!("Revoke the SHA-256 of its artifact instead: {}", OneOf(&hashes))
    };
    Err(CliError::new(format!("{hash} is the digest of an image manifest, so it would revoke nothing. {correction}")))
}
