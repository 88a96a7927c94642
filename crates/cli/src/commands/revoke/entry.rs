//! An item of `spec.revocations` in an MCPGRevocationList.

use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RevocationEntry {
    /// Lowercase hexadecimal, without a prefix.
    pub(super) artifact_sha256: String,
    pub(super) reason: String,
    /// An RFC 3339 timestamp.
    pub(super) revoked_at: String,
}
