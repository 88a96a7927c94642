//! The regular expression functions. They use a PikeVM, whose work is bounded by the length of the input times the
//! number of automaton states.

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;
use std::ops::Range;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::types::CelString;
use mcpg_policies::display::Quoted;
use mcpg_policies::syntax::re2;
use regex_automata::Input;
use regex_automata::nfa::thompson::pikevm::{Cache, PikeVM};
use regex_automata::nfa::thompson::{Config, WhichCaptures};

use super::function::FunctionBody::Metered;
use super::function::{FunctionSpec, global, method};
use crate::budget;
use crate::values::{self, Args, BoxedVal, EvalResult, as_str};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    method("matches", 1..=1, Metered(is_match)),
    global("matches", 2..=2, Metered(is_match)),
    method("find", 1..=1, Metered(find_first)),
    method("findAll", 1..=2, Metered(find_all)),
];

const MAX_AUTOMATON_BYTES: usize = 1024 * 1024;

/// The number of automaton states that one unit of cost covers, for each byte of input.
const STATES_PER_COST_UNIT: usize = 8;

const COST_PER_PATTERN_BYTE: usize = 10;
const COST_PER_COMPILED_STATE: usize = 4;
const COST_PER_UNICODE_CLASS: usize = 1000;
/// Case folding visits every character of a class, which can contain a million.
const COST_PER_UNICODE_CASE_FOLD: usize = 100_000;

thread_local! {
    /// The regular expressions that are available for the object being evaluated.
    static ACTIVE_REGEXES: RefCell<ActiveRegexes> = RefCell::default();
}

#[derive(Default)]
struct ActiveRegexes {
    /// The patterns that are string literals in the settings.
    literal: RegexCache,
    /// The patterns that were computed, and compiled, while evaluating the object.
    computed: RegexCache,
}

/// Compiled regular expressions, by pattern.
#[derive(Clone, Default)]
pub(crate) struct RegexCache(Arc<HashMap<String, PikeVM>>);

impl RegexCache {
    /// Compiles `pattern` unless it is cached, and charges for the compilation.
    pub(crate) fn add_pattern(&mut self, pattern: &str) -> Result<(), ExecutionError> {
        if !self.0.contains_key(pattern) {
            Arc::make_mut(&mut self.0).insert(pattern.into(), compile_pattern(pattern)?);
        }
        Ok(())
    }

    /// Makes these the only cached regular expressions on this thread, so that the cost of evaluating an object does
    /// not depend on the objects before it.
    pub(crate) fn activate(&self) {
        ACTIVE_REGEXES.set(ActiveRegexes { literal: self.clone(), computed: RegexCache::default() });
    }
}

fn compile_pattern(pattern: &str) -> Result<PikeVM, ExecutionError> {
    let invalid_pattern_error =
        |cause: &str| values::custom_error(format!("{} is not a valid regular expression: {cause}", Quoted(pattern)));
    budget::charge(pattern.len().saturating_mul(COST_PER_PATTERN_BYTE))?;
    let translation = re2::translate(pattern);
    budget::charge(translation.unicode_class_count.saturating_mul(COST_PER_UNICODE_CLASS))?;
    budget::charge(translation.unicode_case_fold_count.saturating_mul(COST_PER_UNICODE_CASE_FOLD))?;
    let config = Config::new().nfa_size_limit(Some(MAX_AUTOMATON_BYTES)).which_captures(WhichCaptures::Implicit);
    match PikeVM::builder().thompson(config).build(&translation.pattern) {
        Ok(engine) => budget::charge(engine.get_nfa().states().len() * COST_PER_COMPILED_STATE).map(|()| engine),
        Err(error) => Err(match error.source() {
            Some(source) => invalid_pattern_error(&describe_syntax_error(source)),
            None => budget::charge(MAX_AUTOMATON_BYTES / 8)
                .err()
                .unwrap_or_else(|| invalid_pattern_error("the compiled pattern is too large")),
        }),
    }
}

/// Returns the cause of a syntax error, without the excerpt of the pattern that its `Display` output includes.
fn describe_syntax_error(error: &(dyn Error + 'static)) -> String {
    match error.downcast_ref() {
        Some(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
        Some(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
        _ => error.to_string(),
    }
}

/// A search of one string with one regular expression.
struct RegexSearch<'a> {
    engine: PikeVM,
    cache: Cache,
    text: &'a str,
}

impl<'a> RegexSearch<'a> {
    /// Creates a search of the string `args[0]` with the pattern `args[1]`.
    fn new(args: &'a Args) -> Result<Self, ExecutionError> {
        let (text, pattern) = (as_str(&*args[0])?, as_str(&*args[1])?);
        let engine =
            ACTIVE_REGEXES.with_borrow_mut(|ActiveRegexes { literal, computed }| match literal.0.get(pattern) {
                Some(engine) => Ok(engine.clone()),
                None => computed.add_pattern(pattern).map(|()| computed.0[pattern].clone()),
            })?;
        Ok(RegexSearch { cache: engine.create_cache(), engine, text })
    }

    /// Returns the first match at or after `start`. It charges for all remaining input, which any search may read.
    fn find_from(&mut self, start: usize) -> Result<Option<Range<usize>>, ExecutionError> {
        let state_count = self.engine.get_nfa().states().len();
        budget::charge(
            10 + (self.text.len() - start + 1).saturating_mul(state_count)
                / STATES_PER_COST_UNIT.min(state_count).max(1),
        )?;
        Ok(self
            .engine
            .find(&mut self.cache, Input::new(self.text).range(start..))
            .map(|regex_match| regex_match.range()))
    }
}

fn is_match<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    values::wrap_boolean(RegexSearch::new(&args)?.find_from(0)?.is_some())
}

fn find_first<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let mut search = RegexSearch::new(&args)?;
    values::wrap_string(search.text[search.find_from(0)?.unwrap_or_default()].to_owned())
}

/// Implements `findAll`. As in Go, an empty match directly after another match is skipped.
fn find_all<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let limit = args.get(2).map_or(Ok(-1), |limit| values::as_int(&**limit))?;
    let mut search = RegexSearch::new(&args)?;
    let (mut matches, mut start, mut previous_end) = (Vec::<BoxedVal>::new(), 0, None);
    while start <= search.text.len()
        && matches.len() as i64 != limit
        && let Some(range) = search.find_from(start)?
    {
        start = range.end
            + if range.is_empty() { search.text[range.end..].chars().next().map_or(1, char::len_utf8) } else { 0 };
        if previous_end.replace(range.end) != Some(range.end) {
            matches.push(Box::new(CelString::from(search.text[range].to_owned())));
        }
    }
    values::wrap_list(matches)
}
