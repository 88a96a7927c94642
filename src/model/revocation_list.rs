//! `MCPGRevocationList`: artifacts that must not be loaded.

use std::borrow::Cow;
use std::collections::HashSet;

use super::mcpg;
use crate::store::{ApiResource, Index, Projection};
use crate::syntax::oci::is_sha256;
use crate::value::Node;

pub static RESOURCE: ApiResource = mcpg::define_cluster_scoped("MCPGRevocationList", "mcpgrevocationlists");

/// The only list that marks plugins as revoked, and the one that gateways use unless they name another.
pub const DEFAULT_NAME: &str = "cluster-default";

pub const REVOCATIONS_FIELD: &str = "spec.revocations";

pub static BY_NAME: Index<()> = Index::by_name(&RESOURCE, &[]);
pub static HASHES_BY_NAME: Index<RevokedHashes> = Index::by_name(&RESOURCE, &["spec.revocations.artifactSha256"]);

/// Returns the items of `spec.revocations`.
pub fn list_revocations(list: Node) -> impl ExactSizeIterator<Item = Node> {
    list.get(REVOCATIONS_FIELD).items()
}

/// Returns the `artifactSha256` field of each revocation.
pub fn list_hashes(list: Node) -> impl ExactSizeIterator<Item = Node> {
    list_revocations(list).map(|revocation| revocation.get("artifactSha256"))
}

/// Trims and lowercases `hash`, as the gateway does before it compares hashes.
pub fn normalize_hash(hash: &str) -> Cow<'_, str> {
    if is_sha256(hash) { hash.into() } else { hash.trim().to_ascii_lowercase().into() }
}

/// Like [`normalize_hash`], for a `digest` outside a list's entries, which may have the prefix `sha256:`.
pub fn normalize_digest(digest: &str) -> String {
    normalize_hash(digest).trim_start_matches("sha256:").into()
}

/// Parses 64 hexadecimal digits in any case, with an optional `sha256:` prefix, and returns them in lowercase.
pub fn parse_hash(text: &str) -> Option<String> {
    Some(normalize_digest(text)).filter(|hash| is_sha256(hash))
}

/// The normalized hashes of a list.
pub struct RevokedHashes(pub HashSet<String>);

impl Projection for RevokedHashes {
    fn from_object(list: Node) -> Self {
        RevokedHashes(list_hashes(list).map(|hash| normalize_hash(hash.str_or_empty()).into_owned()).collect())
    }
}
