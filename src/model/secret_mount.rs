//! A gateway's `spec.secretMounts`: the directories of its container whose files come from a Secret.

use crate::syntax::path::normalize_container_path;
use crate::syntax::prefix::find_prefix_entries;
use crate::value::Node;

/// One item of `spec.secretMounts`.
pub struct SecretMount<'a> {
    pub secret_name: Node<'a>,
    pub mount_path: Node<'a>,
    /// The normalized `mount_path`. It is the root if the path cannot be resolved, since it can then be any directory.
    pub directory: String,
}

/// Returns the Secret mounts of `gateway`.
pub fn list_secret_mounts(gateway: Node) -> impl Iterator<Item = SecretMount> {
    gateway.get("spec.secretMounts").items().map(|item| {
        let mount_path = item.get("mountPath");
        let directory = normalize_container_path(mount_path.str_or_empty()).unwrap_or_else(|| "/".into());
        SecretMount { secret_name: item.get("name"), mount_path, directory }
    })
}

/// The directories of all Secret mounts of a gateway, sorted.
pub struct MountedDirectories(Vec<(String, ())>);

impl MountedDirectories {
    pub fn from_gateway(gateway: Node) -> Self {
        let mut directories: Vec<_> = list_secret_mounts(gateway).map(|mount| (mount.directory, ())).collect();
        directories.sort_unstable();
        MountedDirectories(directories)
    }

    /// Returns whether `path` can be at or below a mount. A relative path can, since the working directory is unknown.
    pub fn may_contain(&self, path: &str) -> bool {
        match normalize_container_path(path).filter(|_| path.starts_with('/')) {
            Some(path) => find_prefix_entries(&self.0, &path).next().is_some(),
            None => !self.0.is_empty(),
        }
    }
}
