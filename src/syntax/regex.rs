//! Determines whether a pattern compiles in Rust's `regex` crate, and whether it is anchored.
//!
//! Only the syntax tree is analyzed. Compiling can take seconds, because case folding a large class is slow and one
//! object can contain hundreds of them.

use std::collections::HashMap;

use regex_syntax::ast::{
    self, AssertionKind, Ast, ClassPerlKind, ClassSet, ClassSetItem, ClassUnicode, ClassUnicodeKind, Flag,
    RepetitionKind, RepetitionRange,
};
use regex_syntax::hir::translate::TranslatorBuilder;
use regex_syntax::hir::{self, Class, HirKind};

/// The maximum length of a pattern, in bytes. Its syntax tree can take 200 times as much memory.
pub const MAX_REGEX_LEN: usize = 128 * 1024;

/// The `regex` crate rejects an automaton larger than 10 MiB, and a state takes at least 32 bytes.
const MAX_STATE_COUNT: u64 = 10 * 1024 * 1024 / 32;

/// A lower bound on the number of states for the Unicode class `\w`.
const WORD_CLASS_STATE_COUNT: u64 = 1400;

/// Whether every match of a pattern must begin at the start, and finish at the end, of the input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchors {
    pub start: bool,
    pub end: bool,
}

/// The reason that a pattern does not compile.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RegexError {
    #[error("the pattern is longer than {} KiB", MAX_REGEX_LEN / 1024)]
    TooLong,
    #[error("the compiled pattern would be too large")]
    TooManyStates,
    #[error("{0}")]
    Syntax(ast::ErrorKind),
    /// The syntax is valid but has no meaning, such as an unknown Unicode class.
    #[error("{0}")]
    Translation(hir::ErrorKind),
}

/// Validates patterns without compiling them, and caches the Unicode classes that it resolves.
#[derive(Default)]
pub struct RegexAnalyzer {
    /// The number of ranges in each Unicode class, by normalized name.
    range_counts: HashMap<String, u64>,
}

impl RegexAnalyzer {
    /// Returns the anchors of `pattern`.
    ///
    /// # Errors
    ///
    /// Fails if `pattern` would not compile, or is longer than [`MAX_REGEX_LEN`].
    pub fn analyze(&mut self, pattern: &str) -> Result<Anchors, RegexError> {
        if pattern.len() > MAX_REGEX_LEN {
            return Err(RegexError::TooLong);
        }
        let tree =
            ast::parse::Parser::new().parse(pattern).map_err(|error| RegexError::Syntax(error.kind().clone()))?;
        if self.estimate_state_count(&tree, &mut true)? > MAX_STATE_COUNT {
            return Err(RegexError::TooManyStates);
        }
        Ok(Anchors { start: is_anchored(&tree, Side::Start), end: is_anchored(&tree, Side::End) })
    }

    /// Returns a lower bound on the number of automaton states for `tree`. `is_unicode` is the state of the `u` flag,
    /// which `tree` may change. The parser's nesting limit bounds the depth of the recursion.
    fn estimate_state_count(&mut self, tree: &Ast, is_unicode: &mut bool) -> Result<u64, RegexError> {
        let mut sum_state_counts = |parts: &[Ast]| {
            parts
                .iter()
                .try_fold(0_u64, |sum, part| Ok(sum.saturating_add(self.estimate_state_count(part, is_unicode)?)))
        };
        match tree {
            Ast::Concat(concat) => sum_state_counts(&concat.asts),
            Ast::Alternation(alternation) => sum_state_counts(&alternation.asts),
            Ast::Repetition(repetition) => {
                let (min, max) = get_repetition_bounds(&repetition.op.kind);
                let copy_count = max.unwrap_or(min.max(1));
                Ok(self.estimate_state_count(&repetition.ast, is_unicode)?.saturating_mul(copy_count.into()))
            }
            Ast::Group(group) => {
                let mut is_group_unicode =
                    group.flags().and_then(|flags| flags.flag_state(Flag::Unicode)).unwrap_or(*is_unicode);
                self.estimate_state_count(&group.ast, &mut is_group_unicode)
            }
            Ast::Flags(set) => {
                *is_unicode = set.flags.flag_state(Flag::Unicode).unwrap_or(*is_unicode);
                Ok(0)
            }
            Ast::Empty(_) | Ast::Assertion(_) => Ok(0),
            // Outside Unicode mode, classes have at most 256 members, so translating them is cheap.
            leaf if !*is_unicode => translate_leaf(leaf, false).map(|_| 1),
            Ast::ClassUnicode(class) => self.count_class_ranges(class),
            Ast::ClassPerl(class) if class.kind == ClassPerlKind::Word && !class.negated => Ok(WORD_CLASS_STATE_COUNT),
            Ast::ClassBracketed(class) => self.resolve_set(&class.kind).map(|()| 1),
            Ast::Literal(_) | Ast::Dot(_) | Ast::ClassPerl(_) => Ok(1),
        }
    }

    fn resolve_set(&mut self, set: &ClassSet) -> Result<(), RegexError> {
        match set {
            ClassSet::Item(item) => self.resolve_item(item),
            ClassSet::BinaryOp(op) => self.resolve_set(&op.lhs).and_then(|()| self.resolve_set(&op.rhs)),
        }
    }

    fn resolve_item(&mut self, item: &ClassSetItem) -> Result<(), RegexError> {
        match item {
            ClassSetItem::Unicode(class) => self.count_class_ranges(class).map(drop),
            ClassSetItem::Bracketed(class) => self.resolve_set(&class.kind),
            ClassSetItem::Union(union) => union.items.iter().try_for_each(|item| self.resolve_item(item)),
            _ => Ok(()),
        }
    }

    fn count_class_ranges(&mut self, class: &ClassUnicode) -> Result<u64, RegexError> {
        let spelling = match &class.kind {
            ClassUnicodeKind::OneLetter(letter) => letter.to_string(),
            ClassUnicodeKind::Named(name) => name.clone(),
            ClassUnicodeKind::NamedValue { name, value, .. } => format!("{name}={value}"),
        };
        // Unicode ignores these characters in property names, so a class has any number of spellings.
        let name = spelling.replace(|c: char| !c.is_ascii() || " _-".contains(c), "").to_ascii_lowercase();
        if let Some(&range_count) = self.range_counts.get(&name) {
            return Ok(range_count);
        }
        let range_count = match translate_leaf(&Ast::class_unicode(class.clone()), true)?.kind() {
            HirKind::Class(Class::Unicode(class)) => class.ranges().len() as u64,
            _ => 1,
        };
        self.range_counts.insert(name, range_count);
        Ok(range_count)
    }
}

fn translate_leaf(leaf: &Ast, is_unicode: bool) -> Result<hir::Hir, RegexError> {
    TranslatorBuilder::new()
        .unicode(is_unicode)
        .build()
        .translate("", leaf)
        .map_err(|error| RegexError::Translation(error.kind().clone()))
}

fn get_repetition_bounds(repetition: &RepetitionKind) -> (u32, Option<u32>) {
    match *repetition {
        RepetitionKind::ZeroOrOne => (0, Some(1)),
        RepetitionKind::ZeroOrMore => (0, None),
        RepetitionKind::OneOrMore => (1, None),
        RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, Some(count)),
        RepetitionKind::Range(RepetitionRange::AtLeast(min)) => (min, None),
        RepetitionKind::Range(RepetitionRange::Bounded(min, max)) => (min, Some(max)),
    }
}

#[derive(Clone, Copy)]
enum Side {
    Start,
    End,
}

fn is_anchored(tree: &Ast, side: Side) -> bool {
    match tree {
        Ast::Assertion(assertion) => match side {
            Side::Start => matches!(assertion.kind, AssertionKind::StartLine | AssertionKind::StartText),
            Side::End => matches!(assertion.kind, AssertionKind::EndLine | AssertionKind::EndText),
        },
        Ast::Group(group) => is_anchored(&group.ast, side),
        Ast::Repetition(repetition) => {
            get_repetition_bounds(&repetition.op.kind).0 > 0 && is_anchored(&repetition.ast, side)
        }
        Ast::Alternation(alternation) => alternation.asts.iter().all(|branch| is_anchored(branch, side)),
        // One anchored part is enough: the parts outside the anchor can only match the empty string.
        Ast::Concat(concat) => concat.asts.iter().any(|part| is_anchored(part, side)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn analyze(pattern: &str) -> Result<(bool, bool), RegexError> {
        RegexAnalyzer::default().analyze(pattern).map(|anchors| (anchors.start, anchors.end))
    }

    #[test]
    fn pattern_is_anchored_only_if_every_branch_is() {
        for pattern in ["^a$", "^a$|^b$", "^(a|b)$", "(?i)^a$", "(^a|^b)$", r"\Aa\z", "^^*a$"] {
            assert_eq!(analyze(pattern), Ok((true, true)), "{pattern}");
        }
        assert_eq!(analyze("^a|b$"), Ok((false, false)));
        assert_eq!(analyze(r"^a\$"), Ok((true, false)));
        assert_eq!(analyze("^?a$"), Ok((false, true)));
        assert_eq!(analyze("^a$|"), Ok((false, false)));
    }

    #[test]
    fn unicode_class_is_resolved_once_for_all_spellings() {
        let mut analyzer = RegexAnalyzer::default();
        let pattern = format!(r"(?i){}\p{{a_n-y}}[\P{{ANY}}]", r"\p{Any}".repeat(500));
        assert!(analyzer.analyze(&pattern).is_ok());
        assert_eq!(analyzer.range_counts.len(), 1);
    }

    #[test]
    fn size_limit_matches_regex_crate() {
        for pattern in ["^(a{1000}){1000}$", "^(a{100}){100}$", r"^\w{1000}$", r"^\w{100}$", r"^\pL{1000}$"] {
            assert_eq!(analyze(pattern).is_ok(), regex::Regex::new(pattern).is_ok(), "{pattern}");
        }
    }

    #[test]
    fn pattern_is_rejected_above_length_limit() {
        assert_eq!(analyze(&"a".repeat(MAX_REGEX_LEN)), Ok((false, false)));
        assert_eq!(analyze(&"a".repeat(MAX_REGEX_LEN + 1)), Err(RegexError::TooLong));
    }

    const TOKENS: &[&str] = &[
        "a",
        "é",
        ".",
        "^",
        "$",
        "|",
        "(",
        ")",
        "(?-u)",
        "(?u)",
        "(?-u:",
        "(?i)",
        "[",
        "[^",
        "]",
        "-",
        "*",
        "?",
        "{2}",
        "{",
        r"\d",
        r"\D",
        r"\b",
        r"\B",
        r"\xFF",
        r"\pL",
        r"\p{Nope}",
        r"\p{sc=Greek}",
        "(?=",
        r"\1",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn syntax_check_matches_regex_crate(tokens in prop::collection::vec(prop::sample::select(TOKENS), 0..6)) {
            let pattern = tokens.concat();
            prop_assert_eq!(analyze(&pattern).is_ok(), regex_syntax::parse(&pattern).is_ok(), "{}", pattern);
        }
    }
}
