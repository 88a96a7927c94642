//! OCI image references: `registry/path:tag@sha256:digest`.
//!
//! Any string can be split into these parts, valid or not, so that each rule can report which part is invalid.

use super::path::normalize_path;

const DIGEST_SEPARATOR: &str = "@sha256:";
const DEFAULT_TAG: &str = "latest";

/// An unvalidated image reference.
#[derive(Clone, Copy)]
pub struct ImageReference<'a>(pub &'a str);

impl<'a> ImageReference<'a> {
    /// Creates a reference from `text`, without its `oci://` prefix if it has one.
    pub fn without_scheme(text: &'a str) -> Self {
        ImageReference(text.strip_prefix("oci://").unwrap_or(text))
    }

    /// Returns the registry and path, without the tag or digest.
    pub fn repository(self) -> &'a str {
        self.split_tag().0
    }

    /// Returns the [`repository`](Self::repository) in a form that is equal for all spellings of its host and path.
    pub fn normalize_repository(self) -> String {
        let (registry, path) = self.repository().split_once('/').unwrap_or((self.repository(), ""));
        let (host, port) = registry.split_once(':').unwrap_or((registry, "443"));
        [host.trim_end_matches('.'), ":", port, &normalize_path(path)].concat().to_ascii_lowercase()
    }

    pub fn tag(self) -> Option<&'a str> {
        self.split_tag().1
    }

    /// Returns the text after `@sha256:`.
    pub fn digest(self) -> Option<&'a str> {
        self.0.split_once(DIGEST_SEPARATOR).map(|(_, digest)| digest)
    }

    /// Returns whether the first segment is a registry host rather than part of the path.
    pub fn has_registry(self) -> bool {
        self.0.split_once('/').is_some_and(|(first, _)| first == "localhost" || first.contains(['.', ':']))
    }

    /// Returns whether the reference starts with `prefix` at a segment boundary. For example, `a.example/team` is not a
    /// prefix of `a.example/team-b`.
    pub fn has_prefix(self, prefix: &str) -> bool {
        let starts_at_boundary =
            |rest: &str| prefix.ends_with('/') || rest.is_empty() || rest.starts_with(['/', ':', '@']);
        self.0.strip_prefix(prefix).is_some_and(starts_at_boundary)
    }

    /// Returns whether an HTTP client or a registry could resolve the reference to a path other than the written one:
    /// it has an empty, `.` or `..` segment, or a character with a special meaning in a URL.
    pub fn has_ambiguous_path(self) -> bool {
        let mut segments = self.0.split('/').chain(self.repository().rsplit('/').take(1));
        self.0.contains(['%', '\\', '?', '#', '\t', '\n', '\r'])
            || segments.any(|segment| ["", ".", ".."].contains(&segment))
    }

    /// Returns whether both references have the same tag or the same digest. A reference with neither has the tag
    /// `latest`.
    pub fn has_same_tag_or_digest(self, other: ImageReference) -> bool {
        self.effective_tag().is_some_and(|tag| other.effective_tag() == Some(tag))
            || self.digest().zip(other.digest()).is_some_and(|(left, right)| left.eq_ignore_ascii_case(right))
    }

    /// Returns the tag, or `latest` if the reference has neither a tag nor a digest.
    pub fn effective_tag(self) -> Option<&'a str> {
        self.tag().or_else(|| self.digest().is_none().then_some(DEFAULT_TAG))
    }

    fn split_tag(self) -> (&'a str, Option<&'a str>) {
        let name = self.0.split_once('@').map_or(self.0, |(name, _)| name);
        let last_segment_start = name.rfind('/').map_or(0, |slash| slash + 1);
        match name[last_segment_start..].split_once(':') {
            Some((image, tag)) => (&name[..last_segment_start + image.len()], Some(tag)),
            None => (name, None),
        }
    }
}

/// Returns whether `text` consists of exactly `digit_count` lowercase hexadecimal digits.
pub fn is_lower_hex(text: &str, digit_count: usize) -> bool {
    let (words, rest) = text.as_bytes().as_chunks();
    text.len() == digit_count
        && words.iter().all(|&word| are_lower_hex(word))
        && rest.iter().all(|&byte| are_lower_hex([byte; 8]))
}

/// Tests eight bytes at once, because a revocation list is mostly hashes and a size-optimized build does not vectorize.
fn are_lower_hex(bytes: [u8; 8]) -> bool {
    let (word, splat) = (u64::from_ne_bytes(bytes), |byte| u64::from_ne_bytes([byte; 8]));
    // The addition sets the high bit of each ASCII byte that is at least `min`.
    let at_least = |min: u8| word.wrapping_add(splat(0x80 - min));
    let is_digit = (at_least(b'0') & !at_least(b'9' + 1)) | (at_least(b'a') & !at_least(b'f' + 1));
    is_digit & !word & splat(0x80) == splat(0x80)
}

/// Returns whether `text` is a SHA-256 hash in lowercase hexadecimal.
pub fn is_sha256(text: &str) -> bool {
    is_lower_hex(text, 64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registry_port_is_not_parsed_as_tag() {
        let untagged = ImageReference("localhost:5000/team/app");
        assert_eq!((untagged.repository(), untagged.tag(), untagged.digest()), ("localhost:5000/team/app", None, None));
        let full = ImageReference("localhost:5000/app:1.2@sha256:ab");
        assert_eq!((full.repository(), full.tag(), full.digest()), ("localhost:5000/app", Some("1.2"), Some("ab")));
    }

    #[test]
    fn normalized_repository_is_equal_only_for_same_location() {
        let expected = ImageReference("a.example/team/app").normalize_repository();
        for reference in ["A.example./team/app:1", "a.example:443/team//app@sha256:ab", "a.example/x/../team/./app"] {
            assert_eq!(ImageReference(reference).normalize_repository(), expected, "{reference}");
        }
        for reference in ["a.example:5000/team/app", "a.example/team/app/x", "a.example/team/app-2"] {
            assert_ne!(ImageReference(reference).normalize_repository(), expected, "{reference}");
        }
    }

    #[test]
    fn path_is_ambiguous_with_dot_segment_or_url_syntax() {
        for path in ["../b", "./b", "/b", "..:1", "b/:1", "%2e%2e/b", r"..\b", ".\t./b", "b?c", "b@x/../c"] {
            assert!(ImageReference(&format!("a.example/team/{path}")).has_ambiguous_path(), "{path}");
        }
        assert!(!ImageReference("a.example:5000/team.x/b..c:1.0@sha256:ab").has_ambiguous_path());
    }

    #[test]
    fn default_tag_applies_only_without_digest() {
        let is_same = |left, right| ImageReference(left).has_same_tag_or_digest(ImageReference(right));
        assert!(is_same("a/b", "a/b:latest") && is_same("a/b:1@sha256:ab", "a/b@sha256:AB"));
        assert!(!is_same("a/b@sha256:ab", "a/b:latest") && !is_same("a/b@sha256:ab", "a/b@sha256:cd"));
    }

    #[test]
    fn lower_hex_rejects_other_characters_at_every_index() {
        for character in (0..0x800).filter_map(char::from_u32) {
            for index in 0..10 {
                let text = format!("{}{character}{}", "0".repeat(index), "f".repeat(9 - index));
                assert_eq!(is_lower_hex(&text, text.len()), matches!(character, '0'..='9' | 'a'..='f'), "{text:?}");
            }
        }
    }

    #[test]
    fn prefix_matches_only_at_segment_boundary() {
        for reference in ["a.example/team", "a.example/team/app", "a.example/team:1", "a.example/team@sha256:ab"] {
            assert!(ImageReference(reference).has_prefix("a.example/team"), "{reference}");
        }
        assert!(!ImageReference("a.example/team-b/app").has_prefix("a.example/team"));
        assert!(!ImageReference("a.example.evil.example/app").has_prefix("a.example"));
    }
}
