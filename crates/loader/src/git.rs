//! Runs the git on `PATH`. No command writes to the repository, or fetches from a remote.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;

use crate::error::sanitize;

/// git could not answer a query.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is not on PATH")]
    NotInstalled,
    #[error("git could not be started ({0})")]
    Spawn(io::Error),
    /// git exited with a failure status. Contains its standard error, on one line.
    #[error("git failed: {}", sanitize(.0))]
    Failed(String),
}

/// Returns the URL of each remote of the checkout at `root`.
pub(crate) fn list_remote_urls(root: &Path) -> Vec<String> {
    let entries = query_git(root, &["config", "--null", "--get-regexp", r"^remote\..*\.(push)?url$"]);
    entries.iter().filter_map(|entry| Some(entry.split_once('\n')?.1.into())).collect()
}

/// Returns the untracked files and directories that Git ignores, relative to `root`.
///
/// Only git can list them, because a pattern in `.gitignore` has no effect on a file that is in the index.
pub(crate) fn list_ignored_paths(root: &Path) -> Vec<PathBuf> {
    let entries = query_git(root, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
    entries.into_iter().map(PathBuf::from).collect()
}

/// Returns the host and the path of a repository's `url` in lowercase, without the scheme, user, port or `.git`.
pub(crate) fn normalize_repository_url(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (authority, path) = match url.split_once("://") {
        Some((_, address)) => address.split_once('/').unwrap_or((address, "")),
        // The syntax of scp: `git@example.com:team/fleet.git`.
        None => url.split_once(':').unwrap_or(("", &url)),
    };
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git"))
}

/// Returns a command that runs git with `arguments` on `repository`, which is a checkout's root or a Git directory.
pub(crate) fn create_git_command(repository: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(["-c", "core.fsmonitor=false"]).args(arguments).current_dir(repository).stdin(Stdio::null());
    // A Git hook sets these variables for its own checkout, which can be a different one.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1");
    command
}

/// Runs git on `repository` with `input` as its standard input, and returns its standard output.
pub(crate) fn read_git_output(repository: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
    into_stdout(run_git(repository, arguments, input)?)
}

/// Runs git on `repository`, and returns its output without the last newline. Returns `None` for the exit status 1,
/// with which a query reports that it has no result.
pub(crate) fn read_git_line(repository: &Path, arguments: &[&str]) -> Result<Option<String>, GitError> {
    let output = run_git(repository, arguments, &[])?;
    if output.status.code() == Some(1) {
        return Ok(None);
    }
    Ok(Some(String::from_utf8_lossy(&into_stdout(output)?).trim_end_matches('\n').into()))
}

/// Returns the null-terminated records of `output`.
pub(crate) fn split_records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// Converts a path as Git stores it.
pub(crate) fn decode_path(bytes: &[u8]) -> PathBuf {
    cfg_select! {
        unix => <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into(),
        _ => String::from_utf8_lossy(bytes).into_owned().into(),
    }
}

fn run_git(repository: &Path, arguments: &[&str], input: &[u8]) -> Result<Output, GitError> {
    let mut command = create_git_command(repository, arguments);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let output = child.and_then(|mut child| {
        let mut stdin = child.stdin.take().expect("standard input is piped");
        thread::scope(|scope| {
            // If git does not read all of `input`, its exit status reports the cause.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output()
        })
    });
    output.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => GitError::NotInstalled,
        _ => GitError::Spawn(error),
    })
}

fn into_stdout(output: Output) -> Result<Vec<u8>, GitError> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    Err(GitError::Failed(stderr.trim_start_matches("fatal: ").split_whitespace().collect::<Vec<_>>().join(" ")))
}

/// Runs git on the checkout at `root`, and returns the records of its output.
///
/// If git is missing or fails, there is none. The checkout then has no remote and no ignored file, so nothing is left
/// out of a check.
fn query_git(root: &Path, arguments: &[&str]) -> Vec<String> {
    let stdout = read_git_output(root, arguments, &[]).unwrap_or_default();
    split_records(&stdout).map(|record| String::from_utf8_lossy(record).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repository_url_is_equal_for_every_scheme_user_and_suffix() {
        for url in [
            "https://git.example.com/acme/fleet",
            "https://ci:token@Git.Example.com/Acme/fleet.git/",
            "ssh://git@git.example.com:2222/acme/fleet.git",
            "git@git.example.com:acme/fleet.git",
            "git.example.com:/acme/fleet",
        ] {
            assert_eq!(normalize_repository_url(url), "git.example.com/acme/fleet", "{url}");
        }
    }
}
