//! Parses a text into literals and `${…}` expressions, with the grammar of Flux's `envsubst`.

use super::error::{MAX_NESTING, SubstitutionErrorKind};

/// How MCPG's own references start, after the `${`.
const MCPG_REFERENCE_PREFIXES: [&str; 3] = ["env.", "secret.", "cred://"];

type ParseResult<T> = Result<T, SubstitutionErrorKind>;

/// A part of a text, or an argument of an operator.
#[derive(Debug, PartialEq)]
pub(super) enum Term<'t> {
    /// Text, with its escapes resolved.
    Literal(String),
    Expression(Box<Expression<'t>>),
}

#[derive(Debug, PartialEq)]
pub(super) struct Expression<'t> {
    pub(super) variable_name: &'t str,
    pub(super) operator: Operator<'t>,
}

/// What an expression does with the value of its variable.
#[derive(Debug, PartialEq)]
pub(super) enum Operator<'t> {
    /// `${x}`
    Identity,
    /// `${#x}`
    Length,
    /// `${x=d}`, `${x:=d}` and `${x:-d}`. Unlike a shell, Flux treats `${x:?d}` and `${x:+d}` in the same way.
    Default(Vec<Term<'t>>),
    /// `${x^}`, `${x^^}`, `${x,}` and `${x,,}`
    ChangeCase { is_uppercase: bool, is_first_only: bool },
    /// `${x:offset}` and `${x:offset:length}`
    Substring { offset: Term<'t>, length: Option<Term<'t>> },
    /// `${x#glob}`, `${x##glob}`, `${x%glob}` and `${x%%glob}`
    Trim { is_suffix: bool, is_longest: bool, glob: Term<'t> },
    /// `${x/a/b}`, `${x//a/b}`, `${x/#a/b}` and `${x/%a/b}`
    Replace { scope: ReplaceScope, pattern: Term<'t>, replacement: Option<Term<'t>> },
}

/// The occurrences of its pattern that a replacement applies to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ReplaceScope {
    First,
    All,
    Prefix,
    Suffix,
}

/// The escapes that are resolved in a literal. Each stands for its second character.
type Escapes = &'static [&'static str];

const TEXT_ESCAPES: Escapes = &["$$"];
const REPLACEMENT_ESCAPES: Escapes = &["$$", r"\/", r"\\"];
const NO_ESCAPES: Escapes = &[];

/// Parses `text`. An MCPG reference is an error, even `${cred://…}`, which Flux parses as a substring of `cred`.
pub(super) fn parse_template(text: &str) -> ParseResult<Vec<Term<'_>>> {
    let mut parser = Parser { remaining: text, depth: 0 };
    let mut terms = Vec::new();
    while !parser.remaining.is_empty() {
        terms.push(parser.parse_term(&[], TEXT_ESCAPES)?);
    }
    Ok(terms)
}

struct Parser<'t> {
    remaining: &'t str,
    /// The number of expressions that are open.
    depth: usize,
}

impl<'t> Parser<'t> {
    /// Parses an expression, or a non-empty literal that ends before an expression or one of `delimiters`.
    fn parse_term(&mut self, delimiters: &[char], escapes: Escapes) -> ParseResult<Term<'t>> {
        if self.consume("${") {
            return Ok(Term::Expression(Box::new(self.parse_expression()?)));
        }
        let mut literal = String::new();
        while !self.remaining.starts_with("${") && !self.remaining.starts_with(delimiters) {
            let is_escape = escapes.iter().any(|escape| self.remaining.starts_with(escape));
            let mut characters = self.remaining.chars();
            let Some(character) = characters.nth(usize::from(is_escape)) else { break };
            literal.push(character);
            self.remaining = characters.as_str();
        }
        if literal.is_empty() { Err(SubstitutionErrorKind::InvalidSyntax) } else { Ok(Term::Literal(literal)) }
    }

    /// Parses the text after a `${`, including the closing brace.
    fn parse_expression(&mut self) -> ParseResult<Expression<'t>> {
        if let Some(reference) = find_mcpg_reference(self.remaining) {
            return Err(SubstitutionErrorKind::UnescapedReference(reference.into()));
        }
        if self.depth == MAX_NESTING {
            return Err(SubstitutionErrorKind::NestingTooDeep);
        }
        self.depth += 1;
        let is_length = self.consume("#");
        let variable_name = self.consume_run(|character| character.is_alphanumeric() || character == '_')?;
        let operator = if is_length { Operator::Length } else { self.parse_operator()? };
        self.depth -= 1;
        self.consume("}").then_some(Expression { variable_name, operator }).ok_or(SubstitutionErrorKind::InvalidSyntax)
    }

    fn parse_operator(&mut self) -> ParseResult<Operator<'t>> {
        // A symbol precedes its own prefixes.
        const SYMBOLS: [&str; 20] = [
            ":=", ":-", ":?", ":+", "=", ":", "^^", ",,", "^,", ",^", "^", ",", "##", "%%", "#", "%", "//", "/#", "/%",
            "/",
        ];
        match SYMBOLS.into_iter().find(|symbol| self.consume(symbol)).unwrap_or_default() {
            ":=" | ":-" | ":?" | ":+" | "=" => self.parse_default(),
            ":" => self.parse_substring(),
            symbol @ ("^" | "^^" | "," | ",,") => {
                Ok(Operator::ChangeCase { is_uppercase: symbol.starts_with('^'), is_first_only: symbol.len() == 1 })
            }
            symbol @ ("#" | "##" | "%" | "%%") => Ok(Operator::Trim {
                is_suffix: symbol.starts_with('%'),
                is_longest: symbol.len() == 2,
                glob: self.parse_term(&['}'], NO_ESCAPES)?,
            }),
            "/" => self.parse_replacement(ReplaceScope::First),
            "//" => self.parse_replacement(ReplaceScope::All),
            "/#" => self.parse_replacement(ReplaceScope::Prefix),
            "/%" => self.parse_replacement(ReplaceScope::Suffix),
            _ => Ok(Operator::Identity),
        }
    }

    fn parse_default(&mut self) -> ParseResult<Operator<'t>> {
        let mut terms = Vec::new();
        while !self.remaining.starts_with('}') {
            terms.push(self.parse_term(&['}'], NO_ESCAPES)?);
        }
        Ok(Operator::Default(terms))
    }

    fn parse_substring(&mut self) -> ParseResult<Operator<'t>> {
        let offset = self.parse_term(&[':', '}'], NO_ESCAPES)?;
        let has_length = self.consume_run(|character| character == ':').is_ok();
        let length = has_length.then(|| self.parse_term(&['}'], NO_ESCAPES)).transpose()?;
        Ok(Operator::Substring { offset, length })
    }

    fn parse_replacement(&mut self, scope: ReplaceScope) -> ParseResult<Operator<'t>> {
        let pattern = self.parse_term(&['/'], REPLACEMENT_ESCAPES)?;
        self.consume_run(|character| character == '/')?;
        let has_replacement = !self.remaining.starts_with('}');
        let replacement = has_replacement.then(|| self.parse_term(&['}'], REPLACEMENT_ESCAPES)).transpose()?;
        Ok(Operator::Replace { scope, pattern, replacement })
    }

    /// Skips `prefix`, and returns whether the remaining text started with it.
    fn consume(&mut self, prefix: &str) -> bool {
        self.remaining.strip_prefix(prefix).map(|remaining| self.remaining = remaining).is_some()
    }

    /// Skips and returns the leading characters that `is_accepted` selects. Fails if there is none.
    fn consume_run(&mut self, is_accepted: fn(char) -> bool) -> ParseResult<&'t str> {
        let length = self.remaining.len() - self.remaining.trim_start_matches(is_accepted).len();
        let run;
        (run, self.remaining) = self.remaining.split_at(length);
        if run.is_empty() { Err(SubstitutionErrorKind::InvalidSyntax) } else { Ok(run) }
    }
}

/// Returns the offset of the `${` of each MCPG reference in `text` that is not escaped.
pub(crate) fn find_unescaped_references(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices("${").map(|(offset, _)| offset).filter(|&offset| {
        let is_escaped = text[..offset].bytes().rev().take_while(|&byte| byte == b'$').count() % 2 == 1;
        !is_escaped && MCPG_REFERENCE_PREFIXES.iter().any(|prefix| text[offset + "${".len()..].starts_with(prefix))
    })
}

/// Returns the MCPG reference at the start of `text`, which follows a `${`, without its closing brace.
fn find_mcpg_reference(text: &str) -> Option<&str> {
    let is_reference = MCPG_REFERENCE_PREFIXES.iter().any(|prefix| text.starts_with(prefix));
    is_reference.then(|| text.split_once('}')).flatten().map(|(reference, _)| reference)
}
