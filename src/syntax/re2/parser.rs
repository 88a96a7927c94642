//! A single-pass RE2 parser. It validates a pattern and computes its properties without building a syntax tree.

use super::error::Re2Error;
use super::properties::PatternProperties;
use super::scanner::Scanner;
use crate::syntax::regex::RegexAnalyzer;

/// Go's limit on the nesting depth of groups.
pub const MAX_NESTING_DEPTH: usize = 1000;

const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];

/// Returns the properties of `pattern`. `class_analyzer` is used only to resolve the names of Unicode classes.
///
/// # Errors
///
/// Fails if `pattern` would not compile in Go.
pub fn analyze(pattern: &str, class_analyzer: &mut RegexAnalyzer) -> Result<PatternProperties, Re2Error> {
    let last_posix_end = pattern.rfind(":]").map_or(usize::MAX, |offset| pattern.len() - offset);
    Parser { scanner: Scanner { rest: pattern }, last_posix_end, class_analyzer }.parse_expression()
}

/// A partially parsed group.
#[derive(Clone, Copy)]
struct Group {
    /// The alternation of the branches before the last `|`.
    previous_branches: PatternProperties,
    /// The current branch, without `last_item`.
    branch: PatternProperties,
    /// The last item of the current branch, which is the operand of a following repetition operator.
    last_item: Option<PatternProperties>,
}

impl Group {
    const NEW: Group =
        Group { previous_branches: PatternProperties::NON_EMPTY, branch: PatternProperties::EMPTY, last_item: None };

    fn push(&mut self, item: PatternProperties) {
        self.branch = self.branch.concat(self.last_item.replace(item).unwrap_or(PatternProperties::EMPTY));
    }

    fn finish(self) -> PatternProperties {
        self.previous_branches.alternate(self.branch.concat(self.last_item.unwrap_or(PatternProperties::EMPTY)))
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    /// The distance of the last `:]` from the end of the pattern. Without it, each `[:` in a long run would search the
    /// remaining input for a `:]`, which takes quadratic time.
    last_posix_end: usize,
    class_analyzer: &'a mut RegexAnalyzer,
}

impl Parser<'_> {
    fn parse_expression(&mut self) -> Result<PatternProperties, Re2Error> {
        let (mut group, mut enclosing_groups) = (Group::NEW, Vec::new());
        while !self.scanner.rest.is_empty() {
            if let Some((min, max)) = self.parse_repetition() {
                group.last_item = Some(group.last_item.ok_or(Re2Error::MissingRepetitionOperand)?.repeat(min, max)?);
                self.scanner.eat("?");
                if self.parse_repetition().is_some() {
                    return Err(Re2Error::NestedRepetition);
                }
            } else if self.scanner.eat("(") {
                if self.parse_group_prefix()? {
                    enclosing_groups.push(std::mem::replace(&mut group, Group::NEW));
                }
                if enclosing_groups.len() > MAX_NESTING_DEPTH {
                    return Err(Re2Error::NestingTooDeep);
                }
            } else if self.scanner.eat(")") {
                let inner_group = group.finish();
                group = enclosing_groups.pop().ok_or(Re2Error::UnopenedGroup)?;
                group.push(inner_group);
            } else if self.scanner.eat("|") {
                group = Group { previous_branches: group.finish(), ..Group::NEW };
            } else if self.scanner.eat(r"\Q") {
                let quoted = self.scanner.take_until(r"\E").unwrap_or_else(|| self.scanner.take_rest());
                quoted.chars().for_each(|_| group.push(PatternProperties::NON_EMPTY));
            } else {
                group.push(self.parse_atom()?);
            }
        }
        if enclosing_groups.is_empty() { Ok(group.finish()) } else { Err(Re2Error::UnclosedGroup) }
    }

    /// Parses a repetition operator into its minimum and maximum count. Returns `None` if the input does not start
    /// with one. A `{` that does not start valid bounds is a literal.
    fn parse_repetition(&mut self) -> Option<(u32, Option<u32>)> {
        let (bounds, rest) = match self.scanner.rest.split_at_checked(1)? {
            ("*", rest) => ((0, None), rest),
            ("+", rest) => ((1, None), rest),
            ("?", rest) => ((0, Some(1)), rest),
            ("{", rest) => {
                let (counts, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != ',')?);
                let (min, max) = counts.split_once(',').unwrap_or((counts, counts));
                let bounds = (parse_count(min)?, if max.is_empty() { None } else { Some(parse_count(max)?) });
                (bounds, rest.strip_prefix('}')?)
            }
            _ => return None,
        };
        self.scanner.rest = rest;
        Some(bounds)
    }

    /// Parses the name or flags after a `(`, and returns whether a group starts. `(?i)` only sets a flag.
    fn parse_group_prefix(&mut self) -> Result<bool, Re2Error> {
        let scanner = &mut self.scanner;
        if scanner.eat("?P<") || scanner.eat("?<") {
            let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            return scanner.take_until(">").filter(is_name).map(|_| true).ok_or(Re2Error::UnsupportedGroupSyntax);
        }
        if !scanner.eat("?") {
            return Ok(true);
        }
        let is_flag = |c| "imsU".contains(c);
        scanner.take_while(usize::MAX, is_flag);
        if scanner.eat("-") && scanner.take_while(usize::MAX, is_flag).is_empty() {
            return Err(Re2Error::UnsupportedGroupSyntax);
        }
        match scanner.next_char() {
            Some(':') => Ok(true),
            Some(')') => Ok(false),
            _ => Err(Re2Error::UnsupportedGroupSyntax),
        }
    }

    fn parse_atom(&mut self) -> Result<PatternProperties, Re2Error> {
        if ["^", "$", r"\A", r"\z", r"\B"].iter().any(|assertion| self.scanner.eat(assertion)) {
            return Ok(PatternProperties::EMPTY);
        }
        if self.scanner.eat("[") {
            self.parse_class()?;
        } else if !self.scanner.eat(r"\b") && !self.parse_class_escape()? {
            self.parse_char()?;
        }
        Ok(PatternProperties::NON_EMPTY)
    }

    /// Parses a bracketed class after its `[`. A leading `]` is a member of the class.
    fn parse_class(&mut self) -> Result<(), Re2Error> {
        self.scanner.eat("^");
        loop {
            if !self.parse_posix_class()? && !self.parse_class_escape()? {
                let range_start = self.parse_char()?;
                if !self.scanner.rest.starts_with("-]") && self.scanner.eat("-") && self.parse_char()? < range_start {
                    return Err(Re2Error::InvalidClassRange);
                }
            }
            if self.scanner.eat("]") {
                return Ok(());
            }
        }
    }

    /// Parses a class such as `[:alpha:]`, and returns whether the input started with one.
    fn parse_posix_class(&mut self) -> Result<bool, Re2Error> {
        if self.scanner.rest.len().saturating_sub(2) < self.last_posix_end || !self.scanner.eat("[:") {
            return Ok(false);
        }
        self.scanner.eat("^");
        let name = self.scanner.take_until(":]");
        name.filter(|name| POSIX_CLASSES.contains(name)).map(|_| true).ok_or(Re2Error::UnknownPosixClass)
    }

    /// Parses a class such as `\d` or `\p{Greek}`, and returns whether the input started with one.
    fn parse_class_escape(&mut self) -> Result<bool, Re2Error> {
        let scanner = &mut self.scanner;
        if !scanner.eat(r"\p") && !scanner.eat(r"\P") {
            return Ok([r"\d", r"\D", r"\s", r"\S", r"\w", r"\W"].iter().any(|class| scanner.eat(class)));
        }
        let name = if scanner.eat("{") { scanner.take_until("}") } else { Some(scanner.take_while(1, |_| true)) };
        let name = name.map(|name| name.strip_prefix('^').unwrap_or(name));
        name.filter(|name| self.is_unicode_class(name)).map(|_| true).ok_or(Re2Error::UnknownUnicodeClass)
    }

    /// Returns whether `name` is a general category or a script, which are the classes that Go supports. Rust omits
    /// the category of surrogates, `Cs`.
    fn is_unicode_class(&mut self, name: &str) -> bool {
        let is_value_of = |property| self.class_analyzer.analyze(&format!(r"\p{{{property}={name}}}")).is_ok();
        let is_well_formed = name.chars().all(|c| c.is_ascii_alphabetic() || " _-".contains(c));
        name == "Cs" || (is_well_formed && ["gc", "sc"].into_iter().any(is_value_of))
    }

    /// Parses one literal or escaped character into its code point.
    fn parse_char(&mut self) -> Result<u32, Re2Error> {
        match self.scanner.next_char().ok_or(Re2Error::UnclosedClass)? {
            '\\' => self.parse_escape().ok_or(Re2Error::InvalidEscape),
            literal => Ok(literal.into()),
        }
    }

    /// Parses an escape sequence after its backslash into a code point. Returns `None` if it is invalid.
    fn parse_escape(&mut self) -> Option<u32> {
        let scanner = &mut self.scanner;
        match scanner.take_while(3, |c| c.is_digit(8)) {
            "" => {}
            // A single digit other than 0 would be a backreference.
            octal => return u32::from_str_radix(octal, 8).ok().filter(|&code| code == 0 || octal.len() > 1),
        }
        if scanner.eat("x") {
            let is_braced = scanner.eat("{");
            let digits = scanner.take_while(if is_braced { usize::MAX } else { 2 }, |c| c.is_ascii_hexdigit());
            let is_complete = if is_braced { scanner.eat("}") } else { digits.len() == 2 };
            return u32::from_str_radix(digits, 16).ok().filter(|&code| is_complete && code <= char::MAX.into());
        }
        let escaped = match scanner.next_char()? {
            'a' => '\x07',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            punctuation if punctuation.is_ascii() && !punctuation.is_ascii_alphanumeric() => punctuation,
            _ => return None,
        };
        Some(escaped.into())
    }
}

/// Parses a repetition count, saturating at `u32::MAX`. Returns `None` if `digits` is not a number or has leading
/// zeros.
fn parse_count(digits: &str) -> Option<u32> {
    let is_number = digits == "0" || (digits.starts_with(|c| ('1'..='9').contains(&c)) && !digits.contains(','));
    is_number.then(|| digits.parse().unwrap_or(u32::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches_empty(pattern: &str) -> Result<bool, Re2Error> {
        analyze(pattern, &mut RegexAnalyzer::default()).map(|properties| properties.matches_empty)
    }

    #[test]
    fn parser_accepts_go_only_syntax() {
        let patterns = r"\Qa(*\E \Q[ a{ a{,2} a{x} {a} a{01} [\w-.] [\d-z] [[] [a&&] \< \_ \012 \0 \p{^Greek} \p{Cs}
                         (?P<a>a)(?P<a>b) (?P<1>a) (?ii)a (?)a \w{1000} \b{end";
        for pattern in patterns.split_whitespace() {
            assert_eq!(matches_empty(pattern), Ok(false), "{pattern}");
        }
    }

    #[test]
    fn parser_accepts_syntax_shared_with_rust() {
        let patterns = r"^https://github\.com/a/.+$ []a] [^]a] [a-] [[:^alpha:]x] \pL \P{Lu} \x41\x{10FFFF} [\t-\r] é+?
                         (?i-s:a) (?<name>a) (a{10}){100} a{2,}";
        for pattern in patterns.split_whitespace() {
            assert_eq!(matches_empty(pattern), Ok(false), "{pattern}");
        }
    }

    #[test]
    fn parser_rejects_syntax_that_go_rejects() {
        let patterns = r"( ) [ [] [a- * (*) a|+ {2} a** a++ a{2}{3} a??? a{1001} a{2,1} (a{10}){101} a{99999999999} (?=a)
                         (?<!a) (?x)a (?i-)a (?P<>a) (?P=a) \ \1 \8 \C \E \Z \é \u0041 \x4 \x{} \x{110000} [z-a] [a-\d] [\b]
                         [[:nope:]] \p \p{Nope} \p{sc=Greek} \p{Alphabetic}";
        for pattern in patterns.split_whitespace() {
            assert!(matches_empty(pattern).is_err(), "{pattern}");
        }
    }

    #[test]
    fn matches_empty_is_true_only_if_empty_string_matches() {
        for pattern in ["", "^$", "^.*", "^a|", "^(a|b?)$", "^a{0}$", r"^\Qa\E?$", r"\B", "^(a*)+$"] {
            assert_eq!(matches_empty(pattern), Ok(true), "{pattern}");
        }
        for pattern in ["^.+$", "^a.*", "^(a|b)c?$", r"^\Qab\E?$", r"\b"] {
            assert_eq!(matches_empty(pattern), Ok(false), "{pattern}");
        }
    }

    #[test]
    fn parser_rejects_groups_above_nesting_limit() {
        let nest_groups = |depth| "(".repeat(depth) + &")".repeat(depth);
        assert_eq!(matches_empty(&nest_groups(MAX_NESTING_DEPTH)), Ok(true));
        assert_eq!(matches_empty(&nest_groups(MAX_NESTING_DEPTH + 1)), Err(Re2Error::NestingTooDeep));
    }

    #[test]
    fn parser_accepts_long_runs_of_unterminated_syntax() {
        assert_eq!(matches_empty(&format!("[{}a]", "[:".repeat(200_000))), Ok(false));
        assert_eq!(matches_empty(&"{1".repeat(200_000)), Ok(false));
    }
}
