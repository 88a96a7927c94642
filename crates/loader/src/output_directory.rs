//! Writes generated files to a directory, without overwriting any other file.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

use sha2::{Digest, Sha256};

use crate::error::{FileError, FileOperation, sanitize};
use crate::interrupt::InterruptGuard;
use crate::path::get_parent_directory;
use crate::read::read_file;

/// Lists the SHA-256 and the name of each file that [`write_files`] wrote to a directory, as `sha256sum` does.
const CHECKSUM_FILE: &str = ".mcpg-policy.sha256";
/// The first line of [`CHECKSUM_FILE`].
const CHECKSUM_HEADER: &str = "# mcpg-policy overwrites only the files that have these checksums.\n";

/// Files could not be written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    File(#[from] FileError),
    /// `path` exists, and is not an unmodified result of [`write_files`]. No file was changed.
    #[error("{} is not overwritten, because it was written or modified by something else", sanitize(.path.display()))]
    ForeignFile { path: PathBuf },
}

/// Writes each `(relative_path, contents)` pair in `files` below `directory`, and creates the missing directories.
///
/// An existing file is replaced only if an earlier call wrote it, and it has not been modified since. Each file is
/// replaced atomically.
pub fn write_files(directory: &Path, files: &[(impl AsRef<str>, String)]) -> Result<(), WriteError> {
    let checksum_path = directory.join(CHECKSUM_FILE);
    let recorded_checksums = match read_regular_file(&checksum_path)?.map(String::from_utf8) {
        None => String::new(),
        Some(Ok(text)) if text.starts_with(CHECKSUM_HEADER) => text,
        Some(_) => return Err(WriteError::ForeignFile { path: checksum_path }),
    };
    let is_recorded = |checksum: &str| recorded_checksums.split_inclusive('\n').any(|line| line == checksum);

    let mut checksums = String::from(CHECKSUM_HEADER);
    let mut writes = Vec::new();
    for (file_name, contents) in files {
        let file_name = file_name.as_ref();
        let path = directory.join(file_name);
        let checksum = format_checksum(file_name, contents.as_bytes());
        match read_regular_file(&path)?.map(|existing| format_checksum(file_name, &existing)) {
            None => {}
            // It stays recorded, so that an interruption before the file is replaced does not block the next call.
            Some(existing_checksum) if is_recorded(&existing_checksum) => checksums.push_str(&existing_checksum),
            Some(existing_checksum) if existing_checksum == checksum => continue,
            Some(_) => return Err(WriteError::ForeignFile { path }),
        }
        checksums.push_str(&checksum);
        writes.push((path, contents));
    }

    for (path, contents) in iter::once((checksum_path, &checksums)).chain(writes) {
        let parent = get_parent_directory(&path);
        fs::create_dir_all(parent).map_err(|cause| FileError::new(FileOperation::Create, parent, cause))?;
        write_atomically(&path, contents).map_err(|cause| FileError::new(FileOperation::Write, &path, cause))?;
    }
    Ok(())
}

fn write_atomically(path: &Path, contents: &str) -> io::Result<()> {
    let _guard = InterruptGuard::new()?;
    // The default temporary file is private, whereas this one gets the permissions of any new file.
    let mut file = tempfile::Builder::new().make_in(get_parent_directory(path), |path| fs::File::create_new(path))?;
    file.write_all(contents.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Returns `None` if `path` does not exist. A symbolic link is an error, because a write would replace it.
fn read_regular_file(path: &Path) -> Result<Option<Vec<u8>>, WriteError> {
    let contents = match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_file() => read_file(path),
        Ok(_) => return Err(WriteError::ForeignFile { path: path.into() }),
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(cause) => Err(cause),
    };
    Ok(Some(contents.map_err(|cause| FileError::new(FileOperation::Read, path, cause))?))
}

/// Returns the line of [`CHECKSUM_FILE`] for one file.
fn format_checksum(file_name: &str, contents: &[u8]) -> String {
    format!("{}  {file_name}\n", base16ct::lower::encode_string(&Sha256::digest(contents)))
}
