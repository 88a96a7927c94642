//! Reads the blobs of a Git repository with `git cat-file`, which applies no attribute and runs no hook.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::git::create_git_command;
use crate::read::{ensure_within_size_limit, read_file};

/// Reads blobs on demand, with one process for each thread that reads at the same time.
#[derive(Debug)]
pub(super) struct BlobReader {
    /// The root of a checkout, or a Git directory.
    repository: PathBuf,
    idle_processes: Mutex<Vec<BatchProcess>>,
}

/// A running `git cat-file --batch`.
#[derive(Debug)]
struct BatchProcess {
    child: Child,
    stdout: BufReader<ChildStdout>,
}

impl BlobReader {
    pub(super) fn new(repository: PathBuf) -> Self {
        Self { repository, idle_processes: Mutex::default() }
    }

    /// Returns the contents of the blob `id`, or `None` if the repository lacks it, as a partial clone can.
    pub(super) fn read_blob(&self, id: &str) -> io::Result<Option<Vec<u8>>> {
        let idle_process = self.lock_idle_processes().pop();
        let mut process = idle_process.map_or_else(|| self.start_process(), Ok)?;
        let contents = process.read_blob(id)?;
        // Some versions of git exit if a blob is missing.
        if contents.is_some() {
            self.lock_idle_processes().push(process);
        }
        Ok(contents)
    }

    fn lock_idle_processes(&self) -> MutexGuard<'_, Vec<BatchProcess>> {
        self.idle_processes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_process(&self) -> io::Result<BatchProcess> {
        let mut command = create_git_command(&self.repository, &["cat-file", "--batch=%(objectsize)"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let stdout = BufReader::new(child.stdout.take().expect("standard output is piped"));
        Ok(BatchProcess { child, stdout })
    }
}

impl BatchProcess {
    fn read_blob(&mut self, id: &str) -> io::Result<Option<Vec<u8>>> {
        self.child.stdin.as_ref().expect("standard input is piped").write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.stdout.read_line(&mut header)?;
        let Ok(size) = header.trim_end().parse() else { return Ok(None) };
        ensure_within_size_limit(size)?;
        // A newline follows the contents.
        let mut contents = vec![0; size as usize + 1];
        self.stdout.read_exact(&mut contents)?;
        contents.pop();
        Ok(Some(contents))
    }
}

impl Drop for BatchProcess {
    fn drop(&mut self) {
        // The process only reads the repository, and can be blocked on the output of a blob that is too large.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Returns the contents of the file at `path` if they are those of the blob `id`.
///
/// Most files of a work tree are unchanged, and hashing one is several times faster than a request to git.
pub(super) fn read_if_unchanged(path: &Path, id: &str) -> Option<Vec<u8>> {
    let contents = path.is_file().then(|| read_file(path))?.ok()?;
    let is_sha1 = id.len() == 2 * Sha1::output_size();
    let file_id = if is_sha1 { compute_blob_id::<Sha1>(&contents) } else { compute_blob_id::<Sha256>(&contents) };
    (file_id == id).then_some(contents)
}

fn compute_blob_id<D: Digest>(contents: &[u8]) -> String {
    let hasher = D::new_with_prefix(format!("blob {}\0", contents.len()));
    base16ct::lower::encode_string(&hasher.chain_update(contents).finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_is_read_only_if_it_has_the_blob_id_in_either_object_format() -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(b"hello\n")?;
        let ids = [
            "ce013625030ba8dba906f756967f9e9ca394464a",
            "2cf8d83d9ee29543b34a87727421fdecb7e3f3a183d337639025de576db9ebb4",
        ];
        assert_eq!(ids.map(|id| read_if_unchanged(file.path(), id)), [b"hello\n"; 2].map(|bytes| Some(bytes.to_vec())));
        file.write_all(b"changed")?;
        assert_eq!(ids.map(|id| read_if_unchanged(file.path(), id)), [None, None]);
        Ok(())
    }
}
