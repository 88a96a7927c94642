//! Formats user input for messages: truncated, escaped to one line, and with credentials redacted.

use std::borrow::Cow;
use std::fmt::{self, Write};

use crate::syntax::url;

/// Displays a string from an object, sanitized and in double quotes. The entire string is redacted as one URL.
#[derive(Clone, Copy)]
pub struct Quoted<'a>(pub &'a str);

/// Displays free text, such as the reason of an exception, sanitized and without quotes. Each word that can be a URL is
/// redacted.
#[derive(Clone, Copy)]
pub struct Sanitized<'a>(pub &'a str);

/// Displays text on one line, with its invisible characters escaped. Nothing is truncated or redacted, so it is only for
/// text that a reviewer must see whole.
#[derive(Clone, Copy)]
pub struct Escaped<'a>(pub &'a str);

/// Displays trusted names as `a, b or c`. They are not sanitized.
#[derive(Clone, Copy)]
pub struct OneOf<'a>(pub &'a [&'a str]);

/// Displays ` Did you mean "name"?` for an input and the known names, or nothing if no name is similar.
pub struct DidYouMean<'a>(pub &'a str, pub &'a [&'a str]);

/// Long enough for an image reference with its digest.
const MAX_QUOTED_CHARS: usize = 160;
const MAX_SANITIZED_CHARS: usize = 500;

/// The length of the prefix that is searched for credentials. They can extend past the displayed characters.
const MAX_SCANNED_BYTES: usize = 16 * 1024;

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        write_escaped(f, &url::redact_credentials(truncate_for_scan(self.0)), MAX_QUOTED_CHARS, &['"', '\\'])?;
        f.write_char('"')
    }
}

impl fmt::Display for Sanitized<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = truncate_for_scan(self.0.trim()).split_inclusive(char::is_whitespace);
        write_escaped(f, &words.map(redact_word).collect::<String>(), MAX_SANITIZED_CHARS, &[])
    }
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_escaped(f, self.0, usize::MAX, &[])
    }
}

impl fmt::Display for OneOf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            [] => Ok(()),
            [only] => f.write_str(only),
            [leading @ .., last] => write!(f, "{} or {last}", leading.join(", ")),
        }
    }
}

impl fmt::Display for DidYouMean<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match find_similar_name(self.0, self.1.iter().copied()) {
            Some(name) => write!(f, " Did you mean {}?", Quoted(name)),
            None => Ok(()),
        }
    }
}

/// Returns the closest of the `names` that `input` could be a misspelling of: ignoring case, it needs at most one edit
/// for every three characters of the name, rounded to the nearest integer.
pub fn find_similar_name<'a>(input: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    find_closest_match(input, names, |name| (name.len() + 1) / 3)
}

/// Returns the closest of `names` if `input` is so close that it is unlikely to be another name: ignoring case, it
/// needs at most one edit, or two if the name has eight or more characters.
pub fn find_near_miss<'a>(input: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    find_closest_match(input, names, |name| if name.len() < 8 { 1 } else { 2 })
}

/// Returns the name with the smallest edit distance to `input`, among the `names` that are within their maximum.
fn find_closest_match<'a>(
    input: &str,
    names: impl IntoIterator<Item = &'a str>,
    get_max_distance: fn(&str) -> usize,
) -> Option<&'a str> {
    let distances = names.into_iter().map(|name| (name, compute_edit_distance(input, name)));
    let matches = distances.filter(|&(name, distance)| distance <= get_max_distance(name));
    matches.min_by_key(|&(_, distance)| distance).map(|(name, _)| name)
}

fn compute_edit_distance(input: &str, name: &str) -> usize {
    let input = &input[..input.floor_char_boundary(64)];
    strsim::osa_distance(&input.to_ascii_lowercase(), &name.to_ascii_lowercase())
}

fn truncate_for_scan(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_SCANNED_BYTES)]
}

/// Redacts `word` unless it is an email address or a relative file path. Its trailing whitespace is kept.
fn redact_word(word: &str) -> Cow<'_, str> {
    let starts_with_host = word.split_once('/').is_some_and(|(authority, _)| authority.contains('.'));
    if !starts_with_host && !word.contains([':', '?']) {
        return word.into();
    }
    let (url, whitespace) = word.split_at(word.trim_end().len());
    [&url::redact_credentials(url), whitespace].concat().into()
}

fn write_escaped(f: &mut fmt::Formatter, text: &str, max_chars: usize, extra_escapes: &[char]) -> fmt::Result {
    let mut chars = text.chars();
    for character in chars.by_ref().take(max_chars) {
        if is_invisible(character) || extra_escapes.contains(&character) {
            write!(f, "{}", character.escape_default())?;
        } else {
            f.write_char(character)?;
        }
    }
    chars.next().map_or(Ok(()), |_| f.write_char('…'))
}

/// Returns whether `character` is a control, line separator, bidirectional or zero-width character.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_escapes_quotes_and_control_characters() {
        assert_eq!(Quoted("a\"\n\u{1b}[2J\u{202e}é").to_string(), r#""a\"\n\u{1b}[2J\u{202e}é""#);
    }

    #[test]
    fn truncation_respects_character_boundaries() {
        let [quoted, sanitized] = [MAX_QUOTED_CHARS, MAX_SANITIZED_CHARS].map(|max_chars| "é".repeat(max_chars));
        for (excess, ellipsis) in [(0, ""), (1, "…"), (20_000, "…")] {
            let excess = "é".repeat(excess);
            assert_eq!(Quoted(&format!("{quoted}{excess}")).to_string(), format!("\"{quoted}{ellipsis}\""));
            assert_eq!(Sanitized(&format!("{sanitized}{excess}")).to_string(), format!("{sanitized}{ellipsis}"));
        }
    }

    #[test]
    fn password_is_redacted_when_longer_than_limit() {
        let url = format!("https://robot:{}@git.example/repo", "s".repeat(1000));
        assert_eq!(Quoted(&url).to_string(), r#""https://***@git.example/repo""#);
    }

    #[test]
    fn sanitized_redacts_urls_and_keeps_other_words() {
        let text = "Why? Ask ops@example.com about build@2/a.yaml, u:p@db, t@git.example/x and h/x?sig=s today";
        let expected = "Why? Ask ops@example.com about build@2/a.yaml, ***@db, ***@git.example/x and h/x?*** today";
        assert_eq!(Sanitized(text).to_string(), expected);
    }

    #[test]
    fn did_you_mean_suggests_only_similar_name() {
        assert_eq!(DidYouMean("allways", &["Always", "Never"]).to_string(), r#" Did you mean "Always"?"#);
        assert_eq!(DidYouMean("sometimes", &["Always", "Never"]).to_string(), "");
    }

    #[test]
    fn similar_name_is_absent_when_half_of_name_differs_or_more() {
        for (input, name) in [("failurePolicy", "airGapped"), ("foo", "bool"), ("time", "type"), ("y", "x"), ("", "id")]
        {
            assert_eq!(find_similar_name(input, [name]), None, "{input}");
        }
    }

    #[test]
    fn similar_name_is_found_when_closer_name_is_too_short() {
        assert_eq!(find_similar_name("isIPv4", ["isIP", "isIPv4or6"]), Some("isIPv4or6"));
    }
}
