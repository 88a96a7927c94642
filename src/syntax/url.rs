//! The URL components that rules read. The `url` crate would more than double the size of a module.

use std::borrow::Cow;

/// The components of `scheme://userinfo@host:port/rest`. None of them is validated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Url<'a> {
    pub scheme: &'a str,
    pub userinfo: Option<&'a str>,
    pub host_and_port: &'a str,
    /// The path, query and fragment.
    pub rest: &'a str,
}

impl<'a> Url<'a> {
    /// Returns `None` if `text` does not contain `://`.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (scheme, after_scheme) = text.split_once("://")?;
        let (authority, rest) = after_scheme.split_at(after_scheme.find(['/', '?', '#']).unwrap_or(after_scheme.len()));
        let (userinfo, host_and_port) =
            authority.rsplit_once('@').map_or((None, authority), |(userinfo, host)| (Some(userinfo), host));
        Some(Url { scheme, userinfo, host_and_port, rest })
    }

    /// Returns every URL in `text`, which may be a list such as comma-separated servers. Each `scheme` is empty.
    pub fn find_all(text: &'a str) -> impl Iterator<Item = Url<'a>> {
        text.match_indices("://").filter_map(|(start, _)| Url::parse(&text[start..]))
    }

    /// Returns the password, or `None` if it is absent or empty.
    pub fn password(self) -> Option<&'a str> {
        self.userinfo?.split_once(':').map(|(_, password)| password).filter(|password| !password.is_empty())
    }

    /// Returns whether the URL contains a password. This includes a password with an unescaped `/`, `?` or `#`, which
    /// parses as an invalid port followed by a path.
    pub fn contains_password(self) -> bool {
        let has_invalid_port = !self.host_and_port.starts_with('[') && strip_port(self.host_and_port).contains(':');
        self.password().is_some() || (has_invalid_port && self.rest.contains('@'))
    }
}

/// Returns `host_and_port` without its numeric port, if it has one.
pub fn strip_port(host_and_port: &str) -> &str {
    let is_port = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    host_and_port.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(host_and_port, |(host, _)| host)
}

/// Returns whether `text` starts with `prefix`, ignoring ASCII case as URL schemes do.
pub fn starts_with_ignoring_case(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Returns `url`, whose scheme is optional, with its userinfo and its query each replaced by `***`.
///
/// That can be more than the userinfo of [`Url::parse`], because passwords are often pasted with an unescaped `/`, `?`
/// or `#`. An `@` that starts a digest does not end a password, and the `?` of `(?i)`, `https?:` or CEL's `a.?b`
/// starts no query.
pub fn redact_credentials(url: &str) -> Cow<'_, str> {
    let scheme_end = url.find([':', '@']).filter(|&offset| url[offset..].starts_with("://"));
    let (scheme, rest) = url.split_at(scheme_end.map_or(0, |offset| offset + "://".len()));
    let [colon_offset, slash_offset] = [':', '/'].map(|delimiter| rest.find(delimiter).unwrap_or(rest.len()));
    let userinfo_end = rest.rmatch_indices('@').map(|(offset, _)| offset).find(|&offset| {
        let is_digest = rest[offset..].starts_with("@sha256:") || rest[offset..].starts_with("@sha512:");
        !is_digest && offset > 0 && (offset > colon_offset || offset < slash_offset)
    });
    let query_start = url.match_indices('?').map(|(offset, _)| offset + 1).find(|&offset| {
        let starts_parameter = |character: char| character.is_alphanumeric() || "_%&=-".contains(character);
        let is_optional_selection = [".?", "[?"].iter().any(|operator| url[..offset].ends_with(operator));
        let is_operator = url[..offset].ends_with("(?") || is_optional_selection && !url[..offset].contains('/');
        url[offset..].starts_with(starts_parameter) && !is_operator
    });
    match (userinfo_end.map(|offset| scheme.len() + offset), query_start) {
        (None, None) => url.into(),
        (Some(end), None) => [scheme, "***", &url[end..]].concat().into(),
        (Some(end), Some(start)) if end < start => [scheme, "***", &url[end..start], "***"].concat().into(),
        // The `?` is in the password, or the `@` is in the query.
        (Some(_), Some(start)) if start > scheme.len() => [scheme, "***"].concat().into(),
        (_, Some(start)) => [&url[..start], "***"].concat().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn userinfo_ends_at_last_at_sign_before_path() {
        let url = Url::parse("https://robot:p@ss@git.example:8443/a@b").unwrap();
        assert_eq!((url.password(), strip_port(url.host_and_port), url.rest), (Some("p@ss"), "git.example", "/a@b"));
        assert_eq!(Url::parse("ssh://git@git.example:22/a:b@c").unwrap().password(), None);
    }

    #[test]
    fn password_with_slash_is_distinguished_from_port() {
        let contains_password = |url| Url::parse(url).unwrap().contains_password();
        assert!(contains_password("https://robot:pa/ss@git.example/x"));
        assert!(!contains_password("https://git.example:8443/a@b") && !contains_password("https://[::1]/a@b"));
    }

    #[test]
    fn find_all_returns_password_of_second_url() {
        let passwords: Vec<_> = Url::find_all("nats://a:4222,nats://u:secret@b:4222").map(Url::password).collect();
        assert_eq!(passwords, [None, Some("secret")]);
    }

    #[test]
    fn redaction_removes_userinfo_and_query_with_or_without_scheme() {
        for (url, expected) in [
            ("u:a/b#c@git.example/x", "***@git.example/x"),
            ("u:p w@r.example/x@sha256:ab", "***@r.example/x@sha256:ab"),
            ("token@git.example/ci.yml@refs/tags/v1", "***@git.example/ci.yml@refs/tags/v1"),
            ("a:4222,nats://u:p@b:4222", "***@b:4222"),
            ("git.example/x?sig=s#f", "git.example/x?***"),
            ("git.example/x?s&next=u:p@b", "***"),
            ("u:p@git.example?s", "***@git.example?***"),
            ("u:p?q@git.example/x", "***"),
        ] {
            assert_eq!(redact_credentials(url), expected);
            assert_eq!(redact_credentials(&format!("oci://{url}")), format!("oci://{expected}"));
        }
    }

    #[test]
    fn redaction_keeps_digests_refs_and_regular_expressions() {
        for text in [
            "oci://r.example:5000/x:1@sha256:ab",
            "x:1@sha256:ab",
            "object.?spec[?name].orValue(1)",
            "https://git.example/ci.yml@refs/tags/v1",
            "(?i)^https?://git.example/(?=a).*?$",
        ] {
            assert_eq!(redact_credentials(text), text);
        }
    }
}
