//! Finds the commit that a work tree is compared with.

use std::path::Path;

use super::error::{BaseError, UnknownRevisionCause};
use crate::git::{GitError, read_git_line};
use crate::path::to_relative_path;

/// Returns the id of the merge base of `revision` and the work tree of the checkout at `root`.
pub(super) fn find_merge_base(root: &Path, revision: &str) -> Result<String, BaseError> {
    let (checkout, revision) = (to_relative_path(root), revision.to_owned());
    let Some(head) = resolve_commit(root, "HEAD")? else { return Err(BaseError::NoCommit { checkout }) };
    let Some(commit) = resolve_commit(root, &revision)? else {
        return Err(BaseError::UnknownRevision { cause: diagnose_revision(root, &revision)?, revision, checkout });
    };
    // While a merge is not committed, the work tree has the changes of both parents.
    let merge_head = resolve_commit(root, "MERGE_HEAD")?;
    let arguments: Vec<_> = ["merge-base", &commit, &head].into_iter().chain(merge_head.as_deref()).collect();
    match read_git_line(root, &arguments)? {
        Some(merge_base) => Ok(merge_base),
        None if is_shallow(root)? => Err(BaseError::ShallowClone { revision, checkout }),
        None => Err(BaseError::UnrelatedHistories { revision, checkout }),
    }
}

/// Returns the id of the commit that `revision` names in the checkout at `root`, or `None` if there is none.
pub(super) fn resolve_commit(root: &Path, revision: &str) -> Result<Option<String>, GitError> {
    if revision.starts_with(['-', '^']) {
        return Ok(None);
    }
    read_git_line(root, &["rev-parse", "--verify", "--quiet", &format!("{revision}^{{commit}}")])
}

fn is_shallow(root: &Path) -> Result<bool, GitError> {
    Ok(read_git_line(root, &["rev-parse", "--is-shallow-repository"])?.is_some_and(|line| line == "true"))
}

fn diagnose_revision(root: &Path, revision: &str) -> Result<UnknownRevisionCause, GitError> {
    let name = revision.split(['~', '^']).next().unwrap_or_default();
    if resolve_commit(root, name)?.is_some() {
        return Ok(if is_shallow(root)? { UnknownRevisionCause::ShallowClone } else { UnknownRevisionCause::Other });
    }
    let remotes = read_git_line(root, &["remote"])?.unwrap_or_default();
    for remote in remotes.lines() {
        let remote_revision = format!("{remote}/{revision}");
        if resolve_commit(root, &remote_revision)?.is_some() {
            return Ok(UnknownRevisionCause::RemoteOnly(remote_revision));
        }
    }
    let is_ref_name =
        !name.starts_with('-') && read_git_line(root, &["check-ref-format", "--allow-onelevel", name])?.is_some();
    let named_remote = remotes.lines().find_map(|remote| Some((remote, name.strip_prefix(remote)?.strip_prefix('/')?)));
    let default_remote = remotes.lines().min_by_key(|remote| *remote != "origin").map(|remote| (remote, name));
    Ok(match named_remote.or(default_remote).filter(|_| is_ref_name) {
        Some((remote, name)) => UnknownRevisionCause::NotFetched { remote: remote.into(), name: name.into() },
        None => UnknownRevisionCause::Other,
    })
}
