//! URLs as Go's `net/url` parses them. The core's `Url` validates nothing, and the `url` crate implements another
//! standard, which normalizes hosts and paths.

use core::net::{Ipv4Addr, Ipv6Addr};
use std::fmt::{self, Write};

use mcpg_policies::syntax::url::strip_port;
use percent_encoding::{percent_decode_str, percent_encode_byte};

// The punctuation that needs no percent-encoding in each component.
const HOST_PUNCTUATION: &[u8] = b"-_.~!$&'()*+,;=:[]<>\"";
const USERINFO_PUNCTUATION: &[u8] = b"-_.~!$&'()*+,;=:%@";
const PATH_PUNCTUATION: &[u8] = b"-_.~$&+,/:;=@";
const FRAGMENT_PUNCTUATION: &[u8] = b"-_.~$&+,/:;=@?!()*";

/// Further punctuation that a path or a fragment keeps, unless it has a character that must be encoded.
const TOLERATED_PUNCTUATION: &[u8] = b"!'()*[]%";

/// A parsed URL. Two are equal if Go formats them as the same string.
#[derive(Debug, Default, PartialEq)]
pub(super) struct GoUrl {
    /// In lowercase.
    pub(super) scheme: String,
    /// What follows the scheme if it does not start with a slash, as in `mailto:a@example.com`.
    opaque: String,
    /// Distinguishes `file:///a` from `file:/a`.
    has_authority: bool,
    /// The decoded user name, and then the password if there is one.
    userinfo: Vec<Vec<u8>>,
    /// The decoded host, with its port.
    pub(super) host: String,
    pub(super) escaped_path: String,
    query: Option<String>,
    escaped_fragment: String,
}

/// Why a URL is invalid. The messages are Go's, because `format.uri().validate()` returns them.
#[derive(Debug, thiserror::Error)]
pub(super) enum UrlError {
    #[error("empty url")]
    Empty,
    #[error("net/url: invalid control character in URL")]
    ControlCharacter,
    #[error("missing protocol scheme")]
    MissingScheme,
    #[error("invalid URI for request")]
    RelativePath,
    #[error("net/url: invalid userinfo")]
    InvalidUserinfo,
    #[error("invalid character {} in host name", GoQuoted(&.0.to_string()))]
    InvalidHostCharacter(char),
    #[error("missing ']' in host")]
    UnclosedBracket,
    #[error("invalid IP-literal")]
    InvalidIpLiteral,
    #[error("invalid host: ParseAddr({}): unable to parse IP", GoQuoted(.0))]
    InvalidIpAddress(String),
    #[error("invalid port {} after host", GoQuoted(.0))]
    InvalidPort(String),
    #[error("invalid URL escape {}", GoQuoted(.0))]
    InvalidEscape(String),
}

impl GoUrl {
    /// Parses an absolute URL or an absolute path.
    pub(super) fn parse(text: &str) -> Result<Self, UrlError> {
        validate_request_uri(text)?;
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        let escaped_fragment = normalize_encoding(fragment, FRAGMENT_PUNCTUATION)?;
        Ok(GoUrl { escaped_fragment, ..parse_without_fragment(text, false)? })
    }

    /// Returns the host without its port, and without the brackets of an IPv6 address.
    pub(super) fn hostname(&self) -> &str {
        let hostname = strip_port(&self.host);
        hostname.strip_prefix('[').and_then(|address| address.strip_suffix(']')).unwrap_or(hostname)
    }

    /// Returns the port, which is empty if there is none.
    pub(super) fn port(&self) -> &str {
        self.host[strip_port(&self.host).len()..].trim_start_matches(':')
    }

    /// Returns the decoded name and value of each query parameter. One with a `;` or an invalid escape is skipped.
    pub(super) fn iter_query(&self) -> impl Iterator<Item = (String, String)> {
        let decode = |text: &str| Some(String::from_utf8_lossy_owned(decode_escapes(&text.replace('+', " ")).ok()?));
        let parameters = self.query.iter().flat_map(|query| query.split('&'));
        parameters.filter(|parameter| !parameter.is_empty() && !parameter.contains(';')).filter_map(move |parameter| {
            let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            decode(name).zip(decode(value))
        })
    }
}

/// Validates `text` as the target of an HTTP request, in which `#` is an ordinary character.
pub(super) fn validate_request_uri(text: &str) -> Result<(), UrlError> {
    parse_without_fragment(text, true).map(drop)
}

/// Parses `text`. If `is_request` is true, a leading `//` starts a path instead of an authority.
fn parse_without_fragment(text: &str, is_request: bool) -> Result<GoUrl, UrlError> {
    match text {
        "" => return Err(UrlError::Empty),
        "*" => return Ok(GoUrl { escaped_path: text.into(), ..GoUrl::default() }),
        _ if text.bytes().any(|byte| byte.is_ascii_control()) => return Err(UrlError::ControlCharacter),
        _ => {}
    }
    let (scheme, rest) = split_scheme(text)?;
    let (rest, query) = rest.split_once('?').map_or((rest, None), |(rest, query)| (rest, Some(query.into())));
    let mut url = GoUrl { scheme: scheme.to_ascii_lowercase(), query, ..GoUrl::default() };
    if !rest.starts_with('/') {
        return if scheme.is_empty() { Err(UrlError::RelativePath) } else { Ok(GoUrl { opaque: rest.into(), ..url }) };
    }
    let mut path = rest;
    if let Some(rest) = rest.strip_prefix("//")
        && (!scheme.is_empty() || !(is_request || rest.starts_with('/')))
    {
        let authority;
        (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (userinfo, host) = authority.rsplit_once('@').unzip();
        url.has_authority = !rest.is_empty();
        url.host = parse_host(host.unwrap_or(authority))?;
        url.userinfo = userinfo.map(parse_userinfo).transpose()?.unwrap_or_default();
    }
    Ok(GoUrl { escaped_path: normalize_encoding(path, PATH_PUNCTUATION)?, ..url })
}

/// Returns the scheme, which is empty if there is none, and what follows its colon.
fn split_scheme(text: &str) -> Result<(&str, &str), UrlError> {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && scheme.bytes().all(|byte| is_allowed(byte, b"+-."))
    };
    match text.split_once(':') {
        Some(("", _)) => Err(UrlError::MissingScheme),
        Some((scheme, rest)) if is_scheme(scheme) => Ok((scheme, rest)),
        _ => Ok(("", text)),
    }
}

fn parse_userinfo(userinfo: &str) -> Result<Vec<Vec<u8>>, UrlError> {
    if !userinfo.bytes().all(|byte| is_allowed(byte, USERINFO_PUNCTUATION)) {
        return Err(UrlError::InvalidUserinfo);
    }
    userinfo.splitn(2, ':').map(decode_escapes).collect()
}

/// Validates and decodes `host`, which can have a port.
fn parse_host(host: &str) -> Result<String, UrlError> {
    let Some(bracket_offset) = host.rfind('[') else {
        validate_port(host.rfind(':').map_or("", |offset| &host[offset..]))?;
        return decode_host(host, |byte| !byte.is_ascii());
    };
    if bracket_offset > 0 {
        return Err(UrlError::InvalidIpLiteral);
    }
    let (literal, port) = host[1..].rsplit_once(']').ok_or(UrlError::UnclosedBracket)?;
    validate_port(port)?;
    let (address, zone) = literal.split_at(literal.find("%25").unwrap_or(literal.len()));
    let address = decode_host(address, |byte| !byte.is_ascii())?;
    let zone = decode_host(zone, |byte| byte == b' ' || is_allowed(byte, HOST_PUNCTUATION))?;
    match address.parse::<Ipv6Addr>() {
        Ok(_) if zone != "%" => Ok(format!("[{address}{zone}]{port}")),
        _ if literal.parse::<Ipv4Addr>().is_ok() => Err(UrlError::InvalidIpLiteral),
        _ => Err(UrlError::InvalidIpAddress(address + &zone)),
    }
}

/// Fails unless `port` is empty, or a colon and any number of digits.
fn validate_port(port: &str) -> Result<(), UrlError> {
    if strip_port(port).is_empty() { Ok(()) } else { Err(UrlError::InvalidPort(port.into())) }
}

/// Decodes part of a host. `is_escapable` selects the bytes, besides `%`, that can be percent-encoded in it.
fn decode_host(text: &str, is_escapable: fn(u8) -> bool) -> Result<String, UrlError> {
    for (offset, byte) in text.bytes().enumerate() {
        if byte == b'%' {
            validate_escape(&text[offset..], |byte| byte == b'%' || is_escapable(byte))?;
        } else if byte.is_ascii() && !is_allowed(byte, HOST_PUNCTUATION) {
            return Err(UrlError::InvalidHostCharacter(byte.into()));
        }
    }
    Ok(percent_decode_str(text).decode_utf8_lossy().into())
}

/// Fails unless `text` starts with the escape of a byte that `is_escapable` accepts.
fn validate_escape(text: &str, is_escapable: impl Fn(u8) -> bool) -> Result<(), UrlError> {
    let escape = &text[..text.ceil_char_boundary(3)];
    let mut bytes = percent_decode_str(escape);
    match (bytes.next(), bytes.next()) {
        (Some(byte), None) if escape.len() == 3 && is_escapable(byte) => Ok(()),
        _ => Err(UrlError::InvalidEscape(escape.into())),
    }
}

fn decode_escapes(text: &str) -> Result<Vec<u8>, UrlError> {
    text.match_indices('%').try_for_each(|(offset, _)| validate_escape(&text[offset..], |_| true))?;
    Ok(percent_decode_str(text).collect())
}

/// Returns `text` if it is validly encoded. Otherwise decodes it, and encodes every byte but letters, digits and
/// `punctuation`.
fn normalize_encoding(text: &str, punctuation: &[u8]) -> Result<String, UrlError> {
    let bytes = decode_escapes(text)?;
    if text.bytes().all(|byte| is_allowed(byte, punctuation) || TOLERATED_PUNCTUATION.contains(&byte)) {
        return Ok(text.into());
    }
    let mut encoded = String::new();
    for byte in bytes {
        match is_allowed(byte, punctuation) {
            true => encoded.push(byte.into()),
            false => encoded += percent_encode_byte(byte),
        }
    }
    Ok(encoded)
}

fn is_allowed(byte: u8, punctuation: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || punctuation.contains(&byte)
}

/// Displays a string as a Go string literal.
pub(super) struct GoQuoted<'a>(pub(super) &'a str);

impl fmt::Display for GoQuoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}"),
                '\x07'..='\r' => write!(f, "\\{}", char::from(b"abtnvfr"[c as usize - 7])),
                _ if c.is_ascii_control() => write!(f, "\\x{:02x}", u32::from(c)),
                _ if c.is_control() || (c.is_whitespace() && c != ' ') => write!(f, "\\u{:04x}", u32::from(c)),
                _ => f.write_char(c),
            }?;
        }
        f.write_char('"')
    }
}
