//! The string functions. The `cel` crate implements them. A function whose work can exceed the size of its operands is
//! wrapped, to charge for that work first.

use cel::ExecutionError;

use super::function::FunctionBody::{Metered, Upstream};
use super::function::{CallStyle, FunctionSpec, global, method};
use super::upstream::call_upstream;
use crate::budget::{self, cost_of_bytes};
use crate::values::{self, Args, EvalResult, as_str};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    method("contains", 1..=1, Metered(|args| call_with_char_cost("contains", CallStyle::Method, args))),
    method("endsWith", 1..=1, Upstream),
    method("startsWith", 1..=1, Upstream),
    method("charAt", 1..=1, Metered(|args| call_with_char_cost("charAt", CallStyle::Method, args))),
    method("join", 0..=1, Metered(join)),
    method("lowerAscii", 0..=0, Upstream),
    method("replace", 2..=3, Metered(replace)),
    method("split", 1..=2, Metered(split)),
    method("substring", 1..=2, Metered(|args| call_with_char_cost("substring", CallStyle::Method, args))),
    method("trim", 0..=0, Metered(|args| call_with_char_cost("trim", CallStyle::Method, args))),
    method("upperAscii", 0..=0, Upstream),
    global("strings.quote", 1..=1, Metered(|args| call_with_char_cost("strings.quote", CallStyle::Global, args))),
    global("base64.decode", 1..=1, Upstream),
    global("base64.encode", 1..=1, Upstream),
];

/// The approximate ratio of the time to decode a character to the time to copy a byte.
const CHAR_DECODE_COST_FACTOR: usize = 4;

/// Calls the `cel` crate's function `name`, after charging for decoding each character of `args[0]`.
pub(super) fn call_with_char_cost<'b, 'v>(name: &str, style: CallStyle, args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    budget::charge(cost_of_bytes(as_str(&*args[0])?.len() * CHAR_DECODE_COST_FACTOR))?;
    call_upstream(name, style, args)
}

/// Implements `indexOf` and `lastIndexOf` for strings. They compare the needle at every offset.
pub(super) fn search_substring<'b, 'v>(name: &str, args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let (text, needle) = (as_str(&*args[0])?, as_str(&*args[1])?);
    budget::charge(cost_of_bytes(text.len()).saturating_mul(needle.len()))?;
    // The `cel` crate can return an error if `needle` is empty or `start` is at or after the end. Kubernetes does not.
    if let Some(start) = args.get(2).map(|start| values::as_int(&**start)).transpose()?
        && (needle.is_empty() || start >= text.chars().count() as i64)
    {
        return values::wrap_int(if needle.is_empty() { start } else { -1 });
    }
    call_with_char_cost(name, CallStyle::Method, args)
}

fn join<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let separator = args.get(1).map_or(Ok(""), |separator| as_str(&**separator))?;
    budget::charge(cost_of_bytes(values::get_len(&*args[0]).saturating_mul(separator.len())))?;
    call_upstream("join", CallStyle::Method, args)
}

fn replace<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let count = count_occurrences(&args, 3)?;
    budget::charge(count.saturating_mul(1 + cost_of_bytes(as_str(&*args[2])?.len())))?;
    call_with_char_cost("replace", CallStyle::Method, args)
}

fn split<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    budget::charge(2 * count_occurrences(&args, 2)?)?;
    call_with_char_cost("split", CallStyle::Method, args)
}

/// Returns the number of occurrences of `args[1]` in `args[0]`, up to the optional limit in `args[limit_index]`.
fn count_occurrences(args: &Args, limit_index: usize) -> Result<usize, ExecutionError> {
    let limit = args.get(limit_index).map_or(Ok(-1), |limit| values::as_int(&**limit))?;
    let limit = usize::try_from(limit).unwrap_or(usize::MAX).min(budget::EXPRESSION_COST_LIMIT);
    Ok(as_str(&*args[0])?.matches(as_str(&*args[1])?).take(limit).count())
}
