//! Reading, hashing and replacing single files.

use std::{fs, io};

use mcpg_loader::{LockedFile, NoProgress, compute_sha256, read_source};

use crate::support::TestDirectory;

#[test]
fn oversized_file_is_too_large_error() {
    let directory = TestDirectory::new(&[]);
    let path = directory.resolve_path("large.json");
    fs::File::create(&path).unwrap().set_len((256 << 20) + 1).unwrap();
    assert_eq!(read_source(&path).unwrap_err().cause.kind(), io::ErrorKind::FileTooLarge);
}

#[test]
fn error_message_escapes_control_characters_in_path() {
    let directory = TestDirectory::new(&[]);
    let message = read_source(&directory.resolve_path("a\n\u{1b}[2J.yaml")).unwrap_err().to_string();
    assert!(message.contains(r"/a\n\u{1b}[2J.yaml: "), "{message}");
}

#[test]
fn sha256_is_computed_only_for_existing_file() {
    let directory = TestDirectory::new(&[("abc", "abc")]);
    let hash_file = |path| compute_sha256(&directory.resolve_path(path), &NoProgress).unwrap();
    assert_eq!(hash_file("abc").unwrap().sha256, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!(hash_file("missing"), None);
}

#[test]
fn hashed_file_has_text_up_to_size_limit() {
    let (short_text, long_text) = ("a".repeat(4096), "a".repeat(4097));
    let directory = TestDirectory::new(&[("short", &short_text), ("long", &long_text)]);
    let hash_file = |path| compute_sha256(&directory.resolve_path(path), &NoProgress).unwrap().unwrap();
    assert_eq!((hash_file("short").short_text, hash_file("long").short_text), (Some(short_text), None));
}

#[test]
fn locked_file_preserves_encoding_and_byte_order_mark() {
    let directory = TestDirectory::new(&[]);
    let path = directory.resolve_path("list.yaml");
    for (original, expected) in [
        (&b"a"[..], &b"\xc3\xa9"[..]),
        (b"\xef\xbb\xbfa", b"\xef\xbb\xbf\xc3\xa9"),
        (b"\xff\xfea\0", b"\xff\xfe\xe9\0"),
        (b"\xfe\xff\0a", b"\xfe\xff\0\xe9"),
    ] {
        fs::write(&path, original).unwrap();
        let file = LockedFile::open(&path).unwrap();
        assert_eq!(file.text(), "a");
        file.replace_text("é").unwrap();
        assert_eq!(fs::read(&path).unwrap(), expected);
    }
}

#[test]
fn locked_file_is_not_replaced_when_other_program_changes_it() {
    let directory = TestDirectory::new(&[("list.yaml", "a")]);
    let path = directory.resolve_path("list.yaml");
    let source = read_source(&path).unwrap();
    let file = LockedFile::open_unchanged(&source).unwrap();
    fs::write(&path, "b").unwrap();
    for error in [file.replace_text("c").unwrap_err(), LockedFile::open_unchanged(&source).unwrap_err()] {
        assert!(error.to_string().ends_with("the file has changed since it was read"), "{error}");
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), "b");
    assert_eq!(
        fs::read_dir(path.with_file_name("")).unwrap().flatten().filter(|entry| entry.path().is_file()).count(),
        1
    );
}

#[test]
fn locked_file_rejects_invalid_utf8() {
    let directory = TestDirectory::new(&[]);
    let path = directory.resolve_path("list.yaml");
    fs::write(&path, b"\xe9").unwrap();
    assert_eq!(LockedFile::open(&path).unwrap_err().cause.kind(), io::ErrorKind::InvalidData);
}
