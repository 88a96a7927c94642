//! Replaces existing files atomically.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use mcpg_check::{FixedFile, SourceFile};
use mcpg_yaml::SourceText;
use tempfile::NamedTempFile;

use crate::error::{FileError, FileOperation};
use crate::interrupt::InterruptGuard;
use crate::path::get_parent_directory;
use crate::read::read_file;

/// A text file that is opened for a read-modify-write cycle.
///
/// On Unix, no other `LockedFile` in the same directory can be opened until this one is dropped, so concurrent
/// processes do not overwrite each other's edits.
#[derive(Debug)]
pub struct LockedFile {
    /// The path that the caller passed, for error messages.
    path: PathBuf,
    /// The path with symbolic links resolved, so that the target of a link is replaced and the link is kept.
    target: PathBuf,
    encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
    text: String,
    /// The lock is on the directory, because the file itself is replaced.
    _directory_lock: Option<File>,
}

impl LockedFile {
    /// Waits for the lock, and reads the file at `path`. Fails if the file is read-only, or is neither valid UTF-8 nor
    /// valid UTF-16 with a byte-order mark.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::lock_and_read(path).map_err(|cause| FileError::new(FileOperation::Update, path, cause))
    }

    /// Like [`open`](Self::open) for the file that `source` was read from. Also fails if its text has changed since.
    pub fn open_unchanged(source: &SourceFile) -> Result<Self, FileError> {
        let file = Self::open(Path::new(&source.name))?;
        match SourceText::new(file.text()).as_str() == source.text() {
            true => Ok(file),
            false => Err(FileError::new(FileOperation::Update, &file.path, build_conflict_error())),
        }
    }

    /// Returns the contents of the file, without its byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Atomically replaces the contents with `text`. The encoding, byte-order mark, permissions, owner and group are
    /// preserved. Fails if a program that does not take the lock, such as an editor, has changed the file.
    ///
    /// SIGINT and SIGTERM are deferred until this returns, so that they leave no temporary file.
    pub fn replace_text(self, text: &str) -> Result<(), FileError> {
        self.write_atomically(text).map_err(|cause| FileError::new(FileOperation::Update, &self.path, cause))
    }

    fn lock_and_read(path: &Path) -> io::Result<Self> {
        let target = path.canonicalize()?;
        let directory_lock = cfg!(unix).then(|| lock_directory(get_parent_directory(&target))).transpose()?;
        ensure_writable(&target)?;
        let bytes = read_file(&target)?;
        let (encoding, mark_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let (byte_order_mark, encoded_text) = bytes.split_at(mark_length);
        let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(encoded_text) else {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                format!("the file is not valid {}", encoding.name()),
            ));
        };
        Ok(Self {
            path: path.into(),
            target,
            encoding,
            byte_order_mark: byte_order_mark.into(),
            text: text.into_owned(),
            _directory_lock: directory_lock,
        })
    }

    fn write_atomically(&self, text: &str) -> io::Result<()> {
        let _guard = InterruptGuard::new()?;
        let mut replacement = NamedTempFile::new_in(get_parent_directory(&self.target))?;
        replacement.write_all(&self.byte_order_mark)?;
        replacement.write_all(&encode_text(text, self.encoding))?;
        let metadata = self.target.metadata()?;
        // A change of owner clears the set-user-ID bit, so it precedes the permissions.
        #[cfg(unix)]
        copy_owner(&metadata, replacement.as_file())?;
        replacement.as_file().set_permissions(metadata.permissions())?;
        replacement.as_file().sync_all()?;
        if read_file(&self.target)? != [&self.byte_order_mark[..], &encode_text(&self.text, self.encoding)].concat() {
            return Err(build_conflict_error());
        }
        replacement.persist(&self.target)?;
        Ok(())
    }
}

/// Writes `fixed` to the file that it was read from. Fails if that has changed since.
pub fn write_fixed_file(fixed: &FixedFile) -> Result<(), FileError> {
    let file = LockedFile::open_unchanged(&fixed.original)?;
    let text = fixed.apply_to(file.text()).expect("the file has the text that the edits were planned for");
    file.replace_text(&text)
}

fn build_conflict_error() -> io::Error {
    io::Error::other("the file has changed since it was read")
}

/// Creates an empty file at `path`. Fails if there is one already.
pub fn create_file(path: &Path) -> Result<(), FileError> {
    File::create_new(path).map(drop).map_err(|cause| FileError::new(FileOperation::Create, path, cause))
}

/// Fails unless the file at `path` may be written. Replacing it would need only the permissions of its directory.
fn ensure_writable(path: &Path) -> io::Result<()> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    // The superuser can open a file that has no write permission.
    if metadata.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    File::options().write(true).open(path).map(drop)
}

/// Gives `file` the owner and the group in `original`.
#[cfg(unix)]
fn copy_owner(original: &std::fs::Metadata, file: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let (current, user_id, group_id) = (file.metadata()?, original.uid(), original.gid());
    if (current.uid(), current.gid()) == (user_id, group_id) {
        return Ok(());
    }
    fchown(file, Some(user_id), Some(group_id)).map_err(|cause| {
        io::Error::new(cause.kind(), format!("its owner and group, {user_id}:{group_id}, cannot be preserved: {cause}"))
    })
}

fn lock_directory(path: &Path) -> io::Result<File> {
    let directory = File::open(path)?;
    directory.lock()?;
    Ok(directory)
}

/// Encodes `text` as UTF-16 or UTF-8. `encoding_rs` has a decoder for UTF-16, but no encoder.
fn encode_text(text: &str, encoding: &Encoding) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.into()
    }
}
