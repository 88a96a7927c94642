//! Reads files and streams, with a size limit.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use digest_io::IoWrapper;
use mcpg_check::SourceFile;
use sha2::{Digest, Sha256};

use crate::cache::Cache;
use crate::error::{FileError, FileOperation};
use crate::path::{display_path, is_stdin};
use crate::progress::{Progress, Task};

/// The maximum size of a file, of standard input and of a download.
const MAX_INPUT_BYTES: u64 = 256 << 20;
pub(crate) const STDIN_NAME: &str = "<stdin>";
const HASH_BUFFER_BYTES: usize = 256 << 10;
const MAX_SHORT_TEXT_BYTES: usize = 4 << 10;

/// Standard input and pipes can be read only once, but a check that applies fixes loads its inputs repeatedly.
static STDIN_SOURCE: LazyLock<Result<SourceFile, FileError>> = LazyLock::new(|| {
    let mut source = decode_source(STDIN_NAME.into(), read_stream(io::stdin()))?;
    source.is_editable = false;
    Ok(source)
});
static PIPE_CONTENTS: LazyLock<Cache<PathBuf, Vec<u8>>> = LazyLock::new(Cache::default);

/// Reads the file at `path`, or standard input if `path` is `-`. Fails if the input is larger than 256 MiB.
pub fn read_source(path: &Path) -> Result<SourceFile, FileError> {
    if is_stdin(path) { STDIN_SOURCE.clone() } else { decode_source(display_path(path), read_file(path)) }
}

/// Converts the result of reading the file `name`.
pub(crate) fn decode_source(name: String, bytes: io::Result<Vec<u8>>) -> Result<SourceFile, FileError> {
    let bytes = bytes.map_err(|cause| FileError::new(FileOperation::Read, Path::new(&name), cause))?;
    Ok(SourceFile::new(name, decode_text(&bytes)))
}

/// The result of [`compute_sha256`].
#[derive(Debug, PartialEq)]
pub struct HashedFile {
    /// In lowercase hexadecimal.
    pub sha256: String,
    /// The decoded contents, unless they are larger than 4 KiB.
    pub short_text: Option<String>,
}

/// Computes the SHA-256 of the file at `path`, or of standard input if `path` is `-`.
///
/// Returns `None` if `path` does not exist. The input has no size limit.
pub fn compute_sha256(path: &Path, progress: &dyn Progress) -> Result<Option<HashedFile>, FileError> {
    if !is_stdin(path) && !path.exists() {
        return Ok(None);
    }
    let _task = progress.start_task(Task::HashFile);
    let digest = if is_stdin(path) { hash_stream(io::stdin()) } else { File::open(path).and_then(hash_stream) };
    digest.map(Some).map_err(|cause| FileError::new(FileOperation::Hash, path, cause))
}

fn hash_stream(mut reader: impl Read) -> io::Result<HashedFile> {
    let mut prefix = Vec::new();
    reader.by_ref().take(MAX_SHORT_TEXT_BYTES as u64 + 1).read_to_end(&mut prefix)?;
    let short_text = (prefix.len() <= MAX_SHORT_TEXT_BYTES).then(|| decode_text(&prefix));
    let mut hasher = IoWrapper(Sha256::new_with_prefix(&prefix));
    // A terminal signals the end of its input only once.
    if short_text.is_none() {
        io::copy(&mut BufReader::with_capacity(HASH_BUFFER_BYTES, reader), &mut hasher)?;
    }
    Ok(HashedFile { sha256: base16ct::lower::encode_string(&hasher.0.finalize()), short_text })
}

/// Reads the file at `path`. Fails if it is larger than [`MAX_INPUT_BYTES`].
pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return PIPE_CONTENTS.get_or_try_insert_with(path, || read_stream(File::open(path)?));
    }
    ensure_within_size_limit(metadata.len())?;
    read_to_buffer(File::open(path)?, Vec::with_capacity(metadata.len() as usize))
}

/// Reads `reader` to its end. Fails if it has more than [`MAX_INPUT_BYTES`].
pub(crate) fn read_stream(reader: impl Read) -> io::Result<Vec<u8>> {
    read_to_buffer(reader, Vec::new())
}

fn read_to_buffer(reader: impl Read, mut buffer: Vec<u8>) -> io::Result<Vec<u8>> {
    reader.take(MAX_INPUT_BYTES + 1).read_to_end(&mut buffer)?;
    ensure_within_size_limit(buffer.len() as u64)?;
    Ok(buffer)
}

pub(crate) fn ensure_within_size_limit(size: u64) -> io::Result<()> {
    if size > MAX_INPUT_BYTES {
        let message = format!("the input is larger than {} MiB", MAX_INPUT_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// Decodes `bytes` as kubectl does: as UTF-16 if a byte-order mark indicates it, and otherwise as UTF-8.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
