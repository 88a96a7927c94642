//! Splits a text into YAML documents, and parses them.

use std::ops::Range;

use mcpg_policies::value::Value;

use crate::error::{ParseError, YamlError};
use crate::line_index::LineIndex;
use crate::load::{LoadedDocuments, load};

/// Parses every document of `text`, and omits the empty ones.
///
/// # Errors
///
/// Returns the first error, including one that [`load_documents`] reports as a `strict_error`.
pub fn parse_documents(text: &str) -> Result<Vec<Value<'_>>, YamlError> {
    let locate_error =
        |ParseError { kind, offset }| YamlError { kind, position: LineIndex::new(text).get_position(text, offset) };
    let mut values = Vec::new();
    for byte_range in split_documents(text) {
        values.extend(load_documents(text, byte_range).and_then(LoadedDocuments::into_strict).map_err(locate_error)?);
    }
    Ok(values)
}

/// Parses the documents in `byte_range` of `text`. The offsets in errors are relative to the start of `text`.
///
/// # Errors
///
/// Returns an error if no value can be built: the syntax is invalid, or a limit is exceeded.
pub fn load_documents(text: &str, byte_range: Range<usize>) -> Result<LoadedDocuments<Value<'_>>, ParseError> {
    load(text, byte_range)
}

/// Returns the byte range of each document of `text`.
///
/// Like kubectl, this splits at every `---` line, which no YAML value can contain. A syntax error therefore affects
/// only one document, and the documents can be parsed in parallel.
pub fn split_documents(text: &str) -> Vec<Range<usize>> {
    let is_marker = |&offset: &usize| text.as_bytes().get(offset + "---".len()).is_none_or(u8::is_ascii_whitespace);
    let marker_offsets = memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|offset| offset + 1).filter(is_marker);
    let mut byte_ranges = Vec::new();
    let mut start = 0;
    for end in marker_offsets {
        // A directive, such as `%YAML 1.1`, belongs to the document that follows it.
        let previous_line = text[start..end - 1].rsplit('\n').next().unwrap_or_default();
        if !previous_line.starts_with('%') {
            byte_ranges.push(start..end);
            start = end;
        }
    }
    byte_ranges.push(start..text.len());
    byte_ranges
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};
    use proptest::{prop_assert, proptest};

    use super::*;
    use crate::error::ParseErrorKind;
    use crate::limits::MAX_NESTING;

    fn parse_to_json(yaml: &str) -> String {
        Value::List(parse_documents(yaml).unwrap()).to_json()
    }

    fn format_error(yaml: &str) -> String {
        parse_documents(yaml).unwrap_err().to_string()
    }

    #[test]
    fn empty_documents_are_omitted_with_any_line_ending() {
        let text = "\u{feff}---\n# only a comment\n---\na: |\n  x\n  ---\n--- # next\nb: 2\n...\n---\n";
        assert_eq!(parse_to_json(text), r#"[{"a":"x\n---\n"},{"b":2}]"#);
        assert_eq!(parse_to_json(&text.replace('\n', "\r\n")), parse_to_json(text));
        assert_eq!(parse_to_json("%YAML 1.1\n---\na: 1"), r#"[{"a":1}]"#);
    }

    #[test]
    fn scalar_keys_are_converted_to_strings() {
        assert_eq!(parse_to_json("{on: 1, 0x10: 2, 'no': 3, 1.5: 4}"), r#"[{"1.5":4,"16":2,"no":3,"true":1}]"#);
    }

    #[test]
    fn merge_key_applies_in_document_order_and_prefers_first_entry() {
        let text = "x: [&a {p: 1, q: 1}, &b {q: 2, r: 2}]\nz: {p: 0, <<: [*a, *b], r: 3}";
        assert_eq!(parse_documents(text).unwrap()[0].get("z").unwrap().to_json(), r#"{"p":1,"q":1,"r":3}"#);
    }

    #[test]
    fn error_has_position_in_full_text() {
        assert!(format_error("a: 1\n---\né: b: c").starts_with("line 3, column 5: "));
        assert_eq!(format_error("a: 1\nb: 2\na: 3"), r#"line 3, column 1: duplicate key "a""#);
        assert_eq!(
            format_error("a: &a [*a]"),
            "line 1, column 8: an alias cannot be used inside the value of its anchor"
        );
        assert_eq!(
            format_error("a: .inf"),
            "line 1, column 4: JSON cannot represent infinity or NaN. Put the value in quotes"
        );
    }

    #[test]
    fn syntax_error_is_at_its_cause_with_any_line_ending() {
        use ParseErrorKind::*;
        let (unclosed_list, unclosed_map) =
            (UnclosedBracket { open: '[', close: ']' }, UnclosedBracket { open: '{', close: '}' });
        // `^` marks the expected position.
        let cases = [
            ("a:\n^\tb: 1\nc: 2", TabInIndentation),
            ("a:\n  b: 1\n\n^\tc: 2", TabInIndentation),
            ("a:\n  b: x\n  ^\tc: 2\n", TabInIndentation),
            ("a:\n  - x\n^\t- y\n", TabInIndentation),
            ("^\ta: 1\nb: 2", TabInIndentation),
            ("a:\n  ^\tb: 1\n  c: 2", TabInIndentation),
            ("a:\n  ^\tb: 1\nc: 2", TabInIndentation),
            ("a:\n  ^\t- x\n", TabInIndentation),
            ("a: |\n^\tx\nb: 1", TabInIndentation),
            ("a: ^[1, 2\nb: 3\n", unclosed_list.clone()),
            ("a: ^[1,\n  2\n", unclosed_list.clone()),
            ("a: {b: ^[1, 2}\n", unclosed_list.clone()),
            ("a: ^[x\nb:\n  - it's\n  - [y]\n", unclosed_list),
            ("a:\n  b: ^{x: 1\n  c: 3\nd: [1]", unclosed_map.clone()),
            ("a: |\n  [ \"\nb: x[ # {\nc: ^{d: {e: 1}\nf: 2", unclosed_map),
            ("a: ^\"x\nb: 1\n", UnclosedQuote('"')),
            ("a: ^\"x\nb: 1\nc: \"y\"\n", UnclosedQuote('"')),
            ("a:\n  b: ^'x\n  c: 'y'\n", UnclosedQuote('\'')),
            ("a: ^'x\nb: it's\n", UnclosedQuote('\'')),
            ("a: [^\"x]\nb: 1\n", UnclosedQuote('"')),
            ("a: 'it'^s'\n", TextAfterQuote),
            ("a: 1\n^b\nc: 2\n", MissingColon),
            ("a: 1\n^spec\n  c: 2\n", MissingColon),
            ("a:\n  b: x\n  ^c:3\n  d: 1", MissingColon),
            ("a: \"two\n  lines\"\nb:\n  ^c 3\n  d: x\n", MissingColon),
            ("a:\n- ^name x\n  b: 1", MissingColon),
            ("^apiVersion v1\nkind: X", MissingColon),
            ("a: 1\n  ^b: 2", WrongIndentation),
            ("a:\n    b: 1\n  ^c: 2", WrongIndentation),
            ("a:\n  - x\n  ^b: 1", WrongIndentation),
            ("a: b^: c", ColonInValue),
            ("a: {x: 1 y^: 2}", MissingComma),
            ("a: ^*.example.com", UndefinedAlias),
            ("a: ^@x", ReservedCharacter('@')),
            (r#"a: ^"\d""#, InvalidEscape),
        ];
        for (marked_text, kind) in cases {
            for line_ending in ["\n", "\r\n"] {
                let marked_text = format!("é: 1\n---\n{marked_text}").replace('\n', line_ending);
                let (text, offset) = (marked_text.replace('^', ""), marked_text.find('^').unwrap());
                let position = LineIndex::new(&text).get_position(&text, offset);
                assert_eq!(parse_documents(&text), Err(YamlError { kind: kind.clone(), position }), "{marked_text}");
            }
        }
    }

    #[test]
    fn tab_is_accepted_where_it_indents_no_block() {
        let text = "a:\tx\nb: |\n  y\n  \tc: 1\nd: {\n  \te: [\n  \tf: 1]}\n";
        assert_eq!(parse_to_json(text), r#"[{"a":"x","b":"y\n\tc: 1\n","d":{"e":[{"f":1}]}}]"#);
    }

    #[test]
    fn syntax_error_is_inside_text_for_any_input() {
        let config =
            Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        proptest!(config, |(text in r#"(a|é|: |:|- |\n|\n  |\t|\r| |"|'|\\|\[|\]|\{|\}|,|#|&|\||---){0,16}"#)| {
            if let Err(error) = load_documents(&text, 0..text.len()) {
                prop_assert!(text.is_char_boundary(error.offset));
            }
        });
    }

    #[test]
    fn nesting_limit_includes_aliases() {
        let build_nested = |depth: usize, leaf: &str| format!("{}{leaf}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(parse_documents(&build_nested(MAX_NESTING, "1")).is_ok());
        assert!(format_error(&build_nested(MAX_NESTING + 1, "1")).contains("nest more than 128"));
        assert!(format_error(&build_nested(100_000, "1")).contains("nest more than 128"));
        let build_aliased = |depth| format!("a: &a {}\nb: {}", build_nested(100, "1"), build_nested(depth, "*a"));
        assert!(parse_documents(&build_aliased(27)).is_ok());
        assert!(format_error(&build_aliased(28)).contains("nest more than 128"));
    }

    #[test]
    fn alias_expansion_is_limited() {
        let build_copies =
            |size: usize, count: usize| format!("a: &a {}\nb: [{}]", "x".repeat(size), "*a,".repeat(count));
        assert!(parse_documents(&build_copies(10_000, 103)).is_ok());
        assert!(format_error(&build_copies(10_000, 104)).contains("aliases expand"));
        assert!(parse_documents(&build_copies(1 << 20, 15)).is_ok());
        assert!(format_error(&build_copies(1 << 20, 16)).contains("aliases expand"));
        let build_level = |level: usize| format!("l{0}: &l{0} [{1}]\n", level + 1, format!("*l{level},").repeat(9));
        assert!(
            format_error(&format!("l0: &l0 x\n{}", (0..30).map(build_level).collect::<String>()))
                .contains("aliases expand")
        );
    }
}
