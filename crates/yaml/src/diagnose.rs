//! Finds the cause of a syntax error. The parser reports where it cannot continue, which is often a later line.

use granit_parser::ErrorKind;

use crate::error::{ParseError, ParseErrorKind};
use crate::tokens::{Token, TokenKind, tokenize};

/// Returns the cause of the `error` that the parser reports at `offset` of `text`.
pub(crate) fn diagnose_syntax_error(text: &str, error: &ErrorKind, offset: usize) -> ParseError {
    use ErrorKind::*;
    let offset = text.floor_char_boundary(offset);
    let kind = match *error {
        RecursionLimitExceeded => ParseErrorKind::NestingTooDeep,
        UnknownAnchor => ParseErrorKind::UndefinedAlias,
        UnknownQuotedScalarEscape => ParseErrorKind::InvalidEscape,
        TabNotAllowed | TabInBlockIndentation | TabAtBlockScalarStart | TabInIndentation | TabInPlainScalar
            if let Some(tab_offset) = find_indentation_tab(text, offset) =>
        {
            return ParseError::new(ParseErrorKind::TabInIndentation, tab_offset);
        }
        _ if let Some(error) = find_unclosed_quote(text, offset).or_else(|| find_unclosed_bracket(text, offset)) => {
            return error;
        }
        SimpleKeyExpected | InvalidSimpleKey => ParseErrorKind::MissingColon,
        MappingValueNotAllowed if let Some(error) = diagnose_unexpected_colon(text, offset) => return error,
        ExpectedBlockMappingKey | ExpectedBlockSequenceEntry | InvalidIndentation | InvalidBlockScalarIndent
            if is_first_on_line(text, offset) =>
        {
            ParseErrorKind::WrongIndentation
        }
        InvalidTrailingSingleQuotedScalar | InvalidTrailingDoubleQuotedScalar => ParseErrorKind::TextAfterQuote,
        ExpectedFlowMappingSeparator | ExpectedFlowSequenceSeparator => ParseErrorKind::MissingComma,
        UnexpectedCharacter { character: character @ ('@' | '`' | '%') } => {
            ParseErrorKind::ReservedCharacter(character)
        }
        _ => ParseErrorKind::Syntax(error.to_string()),
    };
    ParseError::new(kind, offset)
}

/// Returns the offset of the last tab before `offset`, if only indentation precedes `offset` on its line.
pub(crate) fn find_tab_before(text: &str, offset: usize) -> Option<usize> {
    let before_tab = text.get(..offset)?.trim_end_matches(' ').strip_suffix('\t')?;
    let before_indentation = before_tab.trim_end_matches([' ', '\t']);
    (before_indentation.is_empty() || before_indentation.ends_with('\n')).then_some(before_tab.len())
}

/// Returns the offset of the first tab that indents the line of `offset`, or a later line.
fn find_indentation_tab(text: &str, offset: usize) -> Option<usize> {
    let find_tab = |line: &str| {
        let content = Some(line.trim_start()).filter(|content| !content.is_empty() && !content.starts_with('#'))?;
        Some(text.substr_range(line)?.start + line[..line.len() - content.len()].find('\t')?)
    };
    text[find_line_start(text, offset)..].lines().find_map(find_tab)
}

/// Finds a quote before `offset` that is never closed, or that is still open at the start of the line of `offset`.
fn find_unclosed_quote(text: &str, offset: usize) -> Option<ParseError> {
    let line_start = find_line_start(text, offset);
    tokenize(text).take_while(|token| token.span.start <= offset).find_map(|Token { kind, span }| {
        let TokenKind::Quoted { quote, is_closed } = kind else { return None };
        let crosses_line_start = span.start < line_start && line_start < span.end;
        (!is_closed || crosses_line_start).then(|| ParseError::new(ParseErrorKind::UnclosedQuote(quote), span.start))
    })
}

/// Finds the innermost bracket that is open at `offset`, and that is never closed, or is closed by the wrong bracket.
fn find_unclosed_bracket(text: &str, offset: usize) -> Option<ParseError> {
    let mut open_brackets = Vec::new();
    for Token { kind, span } in tokenize(text) {
        match (kind, open_brackets.last()) {
            (TokenKind::OpenBracket(open), _) => open_brackets.push((open, span.start)),
            (TokenKind::CloseBracket(']'), Some(('[', _))) | (TokenKind::CloseBracket('}'), Some(('{', _))) => {
                open_brackets.pop();
            }
            (TokenKind::CloseBracket(_), _) => break,
            _ => {}
        }
    }
    let (open, start) = open_brackets.into_iter().rfind(|&(_, start)| start <= offset)?;
    let close = if open == '[' { ']' } else { '}' };
    Some(ParseError::new(ParseErrorKind::UnclosedBracket { open, close }, start))
}

/// Explains a colon at `offset` that ends an unquoted value.
fn diagnose_unexpected_colon(text: &str, offset: usize) -> Option<ParseError> {
    let Token { kind, span } = tokenize(text).take_while(|token| token.span.start < offset).last()?;
    let TokenKind::Plain { follows_key } = kind else { return None };
    let line_start = find_line_start(text, offset);
    Some(if span.start >= line_start {
        ParseError::new(ParseErrorKind::ColonInValue, offset)
    } else if follows_key {
        ParseError::new(ParseErrorKind::WrongIndentation, text.len() - text[line_start..].trim_start().len())
    } else {
        ParseError::new(ParseErrorKind::MissingColon, span.start)
    })
}

/// Returns whether only indentation and dashes precede `offset` on its line.
fn is_first_on_line(text: &str, offset: usize) -> bool {
    text[find_line_start(text, offset)..offset].trim_matches([' ', '-']).is_empty()
}

fn find_line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}
