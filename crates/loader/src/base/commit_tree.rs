//! The files of a Git commit, with those of its submodules. A file is read only when it is needed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::blob_reader::{BlobReader, read_if_unchanged};
use super::mount::Tree;
use crate::file_system::{DirectoryEntries, Disk, FileKind, FileSystem};
use crate::git::{GitError, decode_path, read_git_line, read_git_output, split_records};

const TREE_MODE: &str = "040000";
const SYMLINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

#[derive(Debug)]
pub(super) struct CommitTree {
    /// The root of the checkout.
    root: PathBuf,
    /// The entries of each directory. The root has the empty path.
    directories: HashMap<PathBuf, BTreeMap<OsString, Entry>>,
    /// The commit of each submodule whose files cannot be listed, by its path.
    missing_submodules: HashMap<PathBuf, String>,
}

#[derive(Debug)]
struct Entry {
    kind: FileKind,
    object_id: String,
    commit: Arc<Commit>,
}

/// A commit of the checkout or of a submodule.
#[derive(Debug)]
struct Commit {
    id: String,
    blob_reader: BlobReader,
}

impl CommitTree {
    /// Lists the commit `commit_id` of the checkout at `root`.
    pub(super) fn list(root: &Path, commit_id: &str) -> Result<Self, GitError> {
        let mut tree = Self { root: root.into(), directories: HashMap::new(), missing_submodules: HashMap::new() };
        tree.add_commit(Path::new(""), root, commit_id)?;
        Ok(tree)
    }

    /// Adds the commit `commit_id` of `repository` at `prefix`, which is relative to the root.
    fn add_commit(&mut self, prefix: &Path, repository: &Path, commit_id: &str) -> Result<(), GitError> {
        let listing = read_git_output(repository, &["ls-tree", "-r", "-t", "-z", "--full-tree", commit_id], &[])?;
        let mut records: Vec<_> = split_records(&listing).filter_map(parse_record).collect();
        remove_sparse_records(repository, &mut records)?;

        let commit = Arc::new(Commit { id: commit_id.into(), blob_reader: BlobReader::new(repository.into()) });
        self.directories.entry(prefix.into()).or_default();
        for Record { mode, object_id, path: path_in_commit } in records {
            let path_in_commit = decode_path(path_in_commit);
            let path = prefix.join(&path_in_commit);
            let kind = match mode {
                TREE_MODE | SUBMODULE_MODE => FileKind::Directory,
                SYMLINK_MODE => FileKind::Symlink,
                _ => FileKind::File,
            };
            let Some((directory, name)) = path.parent().zip(path.file_name()) else { continue };
            let entry = Entry { kind, object_id: object_id.into(), commit: Arc::clone(&commit) };
            self.directories.entry(directory.into()).or_default().insert(name.into(), entry);
            // A submodule that is not checked out is empty in the work tree too.
            if mode == SUBMODULE_MODE && !is_empty_directory(&self.root.join(&path)) {
                let submodule = find_submodule_repository(repository, &path_in_commit);
                if submodule.is_none_or(|submodule| self.add_commit(&path, &submodule, object_id).is_err()) {
                    self.missing_submodules.insert(path, object_id.into());
                }
            }
        }
        Ok(())
    }

    fn get_entry(&self, path: &Path) -> io::Result<&Entry> {
        let (directory, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        self.ensure_listed(directory)?;
        let entry = self.directories.get(directory).and_then(|entries| entries.get(name));
        entry.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the base has no such file or directory"))
    }

    fn ensure_listed(&self, directory: &Path) -> io::Result<()> {
        self.missing_submodules.get(directory).map_or(Ok(()), |commit_id| {
            Err(io::Error::other(format!("the commit {commit_id} of its submodule has not been fetched")))
        })
    }
}

impl Tree for CommitTree {
    fn get_entry_kind(&self, path: &Path) -> io::Result<FileKind> {
        if path.as_os_str().is_empty() { Ok(FileKind::Directory) } else { Ok(self.get_entry(path)?.kind) }
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(decode_path(&self.read_file(path)?))
    }

    fn list_directory(&self, path: &Path) -> io::Result<DirectoryEntries> {
        if self.get_entry_kind(path)? != FileKind::Directory {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        self.ensure_listed(path)?;
        let entries = self.directories.get(path).into_iter().flatten();
        Ok(entries.map(|(name, entry)| (name.clone(), entry.kind)).collect())
    }

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Entry { kind, object_id, commit } = self.get_entry(path)?;
        if *kind == FileKind::Directory {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if let Some(contents) = read_if_unchanged(&self.root.join(path), object_id) {
            return Ok(contents);
        }
        commit.blob_reader.read_blob(object_id)?.ok_or_else(|| {
            let command = format!("git diff --shortstat {}", commit.id);
            io::Error::other(format!("the clone lacks its contents. In a partial clone, `{command}` fetches them"))
        })
    }

    /// Git ignores no file of a commit.
    fn list_ignored_paths(&self, _: &Path) -> Option<Vec<PathBuf>> {
        Some(Vec::new())
    }
}

/// An entry of the output of `git ls-tree`.
struct Record<'a> {
    mode: &'a str,
    object_id: &'a str,
    path: &'a [u8],
}

/// Parses `MODE TYPE ID<tab>PATH`.
fn parse_record(record: &[u8]) -> Option<Record<'_>> {
    let tab_index = record.iter().position(|&byte| byte == b'\t')?;
    let mut fields = str::from_utf8(&record[..tab_index]).ok()?.split(' ');
    Some(Record { mode: fields.next()?, object_id: fields.nth(1)?, path: &record[tab_index + 1..] })
}

/// Removes the files that a sparse checkout of `repository` omits, which would otherwise count as deleted.
fn remove_sparse_records(repository: &Path, records: &mut Vec<Record>) -> Result<(), GitError> {
    let setting = read_git_line(repository, &["config", "--type=bool", "core.sparseCheckout"])?;
    if setting.is_none_or(|setting| setting != "true") {
        return Ok(());
    }
    let files = records.iter().filter(|record| record.mode != TREE_MODE);
    let input: Vec<u8> = files.flat_map(|record| record.path.iter().copied().chain([0])).collect();
    let output = read_git_output(repository, &["sparse-checkout", "check-rules", "-z"], &input)?;
    let files: Vec<_> = split_records(&output).map(decode_path).collect();
    let included_paths: HashSet<_> = files.iter().flat_map(|file| file.ancestors()).collect();
    records.retain(|record| included_paths.contains(decode_path(record.path).as_path()));
    Ok(())
}

fn is_empty_directory(path: &Path) -> bool {
    Disk.list_directory(path).is_ok_and(|entries| entries.is_empty())
}

/// Returns the checkout of the submodule at `path` in `repository`, or else the Git directory that remains after the
/// submodule is removed or moved.
fn find_submodule_repository(repository: &Path, path: &Path) -> Option<PathBuf> {
    let checkout = repository.join(path);
    if checkout.join(".git").exists() {
        return Some(checkout);
    }
    let modules_directory = read_git_line(repository, &["rev-parse", "--git-path", "modules"]).ok()??;
    Some(repository.join(modules_directory).join(path)).filter(|directory| directory.join("HEAD").exists())
}
