//! A view of the disk in which the files of the base replace those of the work tree.
//!
//! The files of the base therefore have the paths of the work tree, and none is written to a temporary directory.

use std::fmt::Debug;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::file_system::{DirectoryEntries, Disk, FileKind, FileSystem};
use crate::path::get_working_directory;

/// The maximum number of symbolic links in one path, as on Linux.
const MAX_LINK_COUNT: usize = 40;

/// The files of a base. A path is relative to its root, and no ancestor of it is a symbolic link.
pub(super) trait Tree: Debug + Send + Sync {
    /// Returns the kind of `path`, which can be [`FileKind::Symlink`].
    fn get_entry_kind(&self, path: &Path) -> io::Result<FileKind>;

    fn read_link(&self, path: &Path) -> io::Result<PathBuf>;

    fn list_directory(&self, path: &Path) -> io::Result<DirectoryEntries>;

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Returns what Git ignores in the checkout at `checkout_root`, or `None` if the tree has no such checkout.
    fn list_ignored_paths(&self, checkout_root: &Path) -> Option<Vec<PathBuf>>;
}

/// The files below a directory on disk.
#[derive(Debug)]
pub(super) struct DirectoryTree(pub(super) PathBuf);

/// The disk, with `tree` in place of the directory `root`.
#[derive(Debug)]
pub(super) struct Mount {
    /// A canonical path.
    pub(super) root: PathBuf,
    pub(super) tree: Box<dyn Tree>,
}

impl Mount {
    /// Returns the tree that has the absolute `path`, and the path in that tree.
    fn select_tree<'p>(&self, path: &'p Path) -> (&dyn Tree, &'p Path) {
        static WHOLE_DISK: DirectoryTree = DirectoryTree(PathBuf::new());

        match path.strip_prefix(&self.root) {
            Ok(relative_path) => (&*self.tree, relative_path),
            Err(_) => (&WHOLE_DISK, path),
        }
    }

    /// Returns the absolute form of `path` without symbolic links, and its kind.
    fn resolve_path(&self, path: &Path) -> io::Result<(PathBuf, FileKind)> {
        let (mut resolved_path, path) = match path.strip_prefix(&self.root) {
            Ok(relative_path) => (self.root.clone(), relative_path),
            Err(_) => (get_working_directory().map(PathBuf::from).unwrap_or_default(), path),
        };
        let kind = self.append_components(&mut resolved_path, path, &mut 0)?;
        Ok((resolved_path, kind))
    }

    /// Appends `path` to the directory `resolved_path`, and adds the symbolic links that it follows to `link_count`.
    fn append_components(
        &self,
        resolved_path: &mut PathBuf,
        path: &Path,
        link_count: &mut usize,
    ) -> io::Result<FileKind> {
        let mut kind = FileKind::Directory;
        for component in path.components() {
            match component {
                _ if kind != FileKind::Directory => return Err(io::ErrorKind::NotADirectory.into()),
                Component::CurDir => {}
                Component::ParentDir => _ = resolved_path.pop(),
                Component::Prefix(_) | Component::RootDir => resolved_path.push(component),
                Component::Normal(name) => {
                    resolved_path.push(name);
                    kind = self.get_entry_kind(resolved_path)?;
                }
            }
            if kind == FileKind::Symlink {
                *link_count += 1;
                if *link_count > MAX_LINK_COUNT {
                    return Err(io::Error::other("too many levels of symbolic links"));
                }
                let (tree, link) = self.select_tree(resolved_path);
                let target = tree.read_link(link)?;
                resolved_path.pop();
                kind = self.append_components(resolved_path, &target, link_count)?;
            }
        }
        Ok(kind)
    }

    fn get_entry_kind(&self, path: &Path) -> io::Result<FileKind> {
        let (tree, path_in_tree) = self.select_tree(path);
        tree.get_entry_kind(path_in_tree).or_else(|error| replace_if_new_directory(error, path, FileKind::Directory))
    }
}

impl FileSystem for Mount {
    fn resolve_links(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.resolve_path(path)?.0)
    }

    fn get_kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(self.resolve_path(path)?.1)
    }

    fn has_entry(&self, path: &Path) -> bool {
        match (path.parent(), path.file_name()) {
            (Some(directory), Some(name)) => {
                self.resolve_links(directory).is_ok_and(|directory| self.get_entry_kind(&directory.join(name)).is_ok())
            }
            _ => self.exists(path),
        }
    }

    fn list_directory(&self, path: &Path) -> io::Result<DirectoryEntries> {
        let path = self.resolve_links(path)?;
        let (tree, path_in_tree) = self.select_tree(&path);
        tree.list_directory(path_in_tree).or_else(|error| replace_if_new_directory(error, &path, Default::default()))
    }

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.resolve_links(path)?;
        let (tree, path_in_tree) = self.select_tree(&path);
        tree.read_file(path_in_tree)
    }

    fn list_ignored_paths(&self, checkout_root: &Path) -> Vec<PathBuf> {
        let (tree, path_in_tree) = self.select_tree(checkout_root);
        tree.list_ignored_paths(path_in_tree).unwrap_or_else(|| Disk.list_ignored_paths(checkout_root))
    }
}

impl Tree for DirectoryTree {
    fn get_entry_kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(self.0.join(path).symlink_metadata()?.file_type().into())
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.join(path).read_link()
    }

    fn list_directory(&self, path: &Path) -> io::Result<DirectoryEntries> {
        Disk.list_directory(&self.0.join(path))
    }

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read_file(&self.0.join(path))
    }

    fn list_ignored_paths(&self, checkout_root: &Path) -> Option<Vec<PathBuf>> {
        let checkout_root = self.0.join(checkout_root);
        checkout_root.join(".git").exists().then(|| Disk.list_ignored_paths(&checkout_root))
    }
}

/// Returns `replacement` if `error` means that the base lacks `path`, and that contains the working directory.
///
/// Relative paths start at the working directory, so it must exist even if the work tree has added it.
fn replace_if_new_directory<T>(error: io::Error, path: &Path, replacement: T) -> io::Result<T> {
    let contains_working_directory = get_working_directory().is_some_and(|directory| directory.starts_with(path));
    if error.kind() == io::ErrorKind::NotFound && contains_working_directory { Ok(replacement) } else { Err(error) }
}
