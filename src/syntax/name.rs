//! DNS names, the keys and values of Kubernetes labels, and the names of Flux's variables.

/// The syntax that [`is_dns_label`] accepts, for use in messages.
pub const DNS_LABEL_FORMAT: &str = "at most 63 lowercase letters, digits and hyphens, with no hyphen at either end";

/// The syntax that [`is_label_value`] accepts, for use in messages.
pub const LABEL_VALUE_FORMAT: &str =
    "at most 63 letters, digits, dots, underscores and hyphens, with a letter or digit at both ends";

/// The syntax that [`is_label_key`] accepts, for use in messages.
pub const LABEL_KEY_FORMAT: &str = "an optional lowercase domain and slash, then at most 63 letters, digits, dots, \
                                    underscores and hyphens, with a letter or digit at both ends";

/// The syntax that [`is_subdomain`] accepts, for use in messages.
pub const SUBDOMAIN_FORMAT: &str =
    "at most 253 lowercase letters, digits, hyphens and dots, with a letter or digit at both ends and beside each dot";

/// The maximum length of an object name or a hostname, in bytes.
pub const MAX_NAME_LEN: usize = 253;

/// The maximum length of a DNS label or a label value, in bytes.
pub const MAX_LABEL_LEN: usize = 63;

/// Returns whether `text` is an RFC 1123 label, which is the syntax of a namespace name.
pub fn is_dns_label(text: &str) -> bool {
    is_label_value(text) && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// Returns whether Flux accepts `text` as the name of a variable.
pub fn is_variable_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Returns whether `text` is a sequence of DNS labels joined by dots.
pub fn is_hostname(text: &str) -> bool {
    text.len() <= MAX_NAME_LEN && text.split('.').all(is_dns_label)
}

/// Returns the parent domains of `name` and then `name` itself, in lowercase and without a trailing dot. Domains longer
/// than [`MAX_NAME_LEN`] are omitted.
pub fn list_parent_domains(name: &str) -> impl Iterator<Item = String> {
    let name = name.trim_end_matches('.');
    let starts = name.rmatch_indices('.').map(|(dot, _)| dot + 1).chain([0]);
    starts.map(|start| &name[start..]).take_while(|domain| domain.len() <= MAX_NAME_LEN).map(str::to_ascii_lowercase)
}

/// Returns whether `text` is a Kubernetes DNS subdomain, which is the syntax of most object names. Unlike DNS,
/// Kubernetes limits only the total length, not the length of each label.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= MAX_NAME_LEN && has_subdomain_syntax(text)
}

/// Like [`is_subdomain`], but accepts any length.
pub fn has_subdomain_syntax(text: &str) -> bool {
    let is_part = |part: &str| {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        !part.is_empty() && part.trim_matches('-') == part && part.bytes().all(is_allowed)
    };
    text.split('.').all(is_part)
}

/// Returns whether `text` is a valid label or annotation key: a name, optionally prefixed by a subdomain and `/`.
pub fn is_label_key(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_label_value(name),
        None => is_label_value(text),
    }
}

/// Returns whether `text` is a valid, non-empty label value.
pub fn is_label_value(text: &str) -> bool {
    text.len() <= MAX_LABEL_LEN && has_label_value_syntax(text)
}

/// Like [`is_label_value`], but accepts any length.
pub fn has_label_value_syntax(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_alphanumeric) && text.ends_with(is_alphanumeric) && is_token(text)
}

/// Returns whether `text` is non-empty and contains only ASCII letters, digits, dots, underscores and hyphens.
pub fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dns_label_requires_lowercase_and_at_most_63_bytes() {
        for valid in ["a", "0", "a-0", &"a".repeat(63)] {
            assert!(is_dns_label(valid), "{valid}");
        }
        for invalid in ["", "-a", "a-", "A", "a.b", "a_b", "é", " a", &"a".repeat(64)] {
            assert!(!is_dns_label(invalid), "{invalid}");
        }
    }

    #[test]
    fn hostname_requires_dns_labels_and_at_most_253_bytes() {
        assert!(is_hostname(&["a"; 127].join(".")));
        for invalid in ["a..b", "a.", "*.a", "a.B", &["a"; 128].join(".")] {
            assert!(!is_hostname(invalid), "{invalid}");
        }
    }

    #[test]
    fn parent_domains_split_at_label_boundaries() {
        assert_eq!(
            Vec::from_iter(list_parent_domains("*.Shop.example.")),
            ["example", "shop.example", "*.shop.example"]
        );
        assert_eq!(list_parent_domains(&"a.".repeat(100_000)).count(), 127);
    }

    #[test]
    fn label_key_allows_at_most_one_prefix() {
        let longest = format!("{}/{}", "a".repeat(253), "B".repeat(63));
        for valid in ["team", "Cost_center.1", "app.kubernetes.io/name", &longest] {
            assert!(is_label_key(valid), "{valid}");
        }
        for invalid in ["", "/a", "a/", "a/b/c", "A/b", "a_b/c", "a..b/c", "a-.b/c", "a b", "-a"] {
            assert!(!is_label_key(invalid), "{invalid}");
        }
        assert!(!is_label_key(&format!("a{longest}")) && !is_label_key(&format!("{longest}B")));
    }

    #[test]
    fn label_value_rejects_semver_build_metadata() {
        assert!(is_label_value("1.0.0-RC_1"));
        assert!(!is_label_value("1.0.0+x"));
    }
}
