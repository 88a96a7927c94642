//! The list and set functions.

use std::cmp::Ordering;

use cel::ExecutionError;
use cel::common::types::{CelInt, CelOptional, Kind};
use cel::common::value::{CowVal, Val};

use super::function::FunctionBody::{Metered, Upstream};
use super::function::{CallStyle, FunctionSpec, global, method};
use super::strings;
use super::upstream::call_upstream;
use crate::budget;
use crate::values::{self, Args, BoxedVal, EvalResult, find_index, iter_list, try_all, wrap_boolean};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    method("distinct", 0..=0, Metered(distinct)),
    method("first", 0..=0, Metered(|args| values::wrap_optional(iter_list(&*args[0])?.next().map(CowVal::Borrowed)))),
    method("flatten", 0..=1, Upstream),
    method("includes", 1..=1, Metered(includes)),
    method("indexOf", 1..=2, Metered(index_of)),
    method("isSorted", 0..=0, Metered(is_sorted)),
    method("last", 0..=0, Metered(|args| values::wrap_optional(iter_list(&*args[0])?.last().map(CowVal::Borrowed)))),
    method("lastIndexOf", 1..=2, Metered(last_index_of)),
    method("max", 0..=0, Metered(|args| min_or_max("max", Ordering::Greater, args))),
    method("min", 0..=0, Metered(|args| min_or_max("min", Ordering::Less, args))),
    method("reverse", 0..=0, Metered(reverse)),
    method("slice", 2..=2, Upstream),
    method("sort", 0..=0, Metered(|args| sort("sort", args))),
    method("@sortByAssociatedKeys", 1..=1, Metered(|args| sort("@sortByAssociatedKeys", args))),
    method("sum", 0..=0, Metered(sum)),
    method("unwrapOpt", 0..=0, Metered(unwrap_optionals)),
    global("optional.unwrap", 1..=1, Metered(unwrap_optionals)),
    global("lists.range", 1..=1, Metered(build_range)),
    global("sets.contains", 2..=2, Metered(|args| wrap_boolean(contains_all(&*args[0], &*args[1])?))),
    global(
        "sets.equivalent",
        2..=2,
        Metered(|args| wrap_boolean(contains_all(&*args[0], &*args[1])? && contains_all(&*args[1], &*args[0])?)),
    ),
    global("sets.intersects", 2..=2, Metered(|args| wrap_boolean(!all_have_membership(false, &*args[0], &*args[1])?))),
];

fn distinct<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let mut distinct_items = Vec::new();
    for item in iter_list(&*args[0])? {
        if find_index(distinct_items.iter().copied(), item)?.is_none() {
            distinct_items.push(item);
        }
    }
    values::wrap_list(distinct_items.into_iter().map(|item| item.clone_as_boxed()).collect())
}

/// Tests whether the list `args[0]` contains `args[1]`, or whether any other value equals it.
fn includes<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    wrap_boolean(match iter_list(&*args[0]) {
        Ok(items) => find_index(items, &*args[1])?.is_some(),
        Err(_) => values::are_equal(&*args[0], &*args[1])?,
    })
}

/// Returns whether `args` selects the list overload of a function that strings also have.
fn is_list_overload(args: &Args) -> bool {
    values::get_kind(&*args[0]) == Kind::List && args.len() <= 2
}

fn index_of<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    if !is_list_overload(&args) {
        return strings::search_substring("indexOf", args);
    }
    values::wrap_int(find_index(iter_list(&*args[0])?, &*args[1])?.map_or(-1, |index| index as i64))
}

fn last_index_of<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    if !is_list_overload(&args) {
        return strings::search_substring("lastIndexOf", args);
    }
    let items: Vec<_> = iter_list(&*args[0])?.collect();
    let from_end = find_index(items.iter().rev().copied(), &*args[1])?;
    values::wrap_int(from_end.map_or(-1, |from_end| (items.len() - 1 - from_end) as i64))
}

fn reverse<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    if is_list_overload(&args) {
        call_upstream("reverse", CallStyle::Method, args)
    } else {
        strings::call_with_char_cost("reverse", CallStyle::Method, args)
    }
}

fn compare_values(left: &dyn Val, right: &dyn Val) -> Result<Ordering, ExecutionError> {
    left.as_comparer().ok_or_else(|| values::type_error(left, "a comparable value"))?.compare(right)
}

fn is_sorted<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let items: Vec<_> = iter_list(&*args[0])?.collect();
    wrap_boolean(try_all(items.windows(2), |pair| compare_values(pair[0], pair[1]).map(Ordering::is_le))?)
}

/// Returns the minimum if `preferred_order` is `Less`, or the maximum if it is `Greater`.
fn min_or_max<'b, 'v>(name: &str, preferred_order: Ordering, args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let mut items = iter_list(&*args[0])?;
    let first = items.next().ok_or_else(|| values::custom_error(format!("{name}() of an empty list")))?;
    let extremum = items.try_fold(first, |extremum, item| {
        compare_values(item, extremum).map(|order| if order == preferred_order { item } else { extremum })
    })?;
    Ok(CowVal::Owned(extremum.clone_as_boxed()))
}

/// Calls the `cel` crate's function `name`, after charging for about log n comparisons of each key.
fn sort<'b, 'v>(name: &str, args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let keys = &*args[args.len() - 1];
    for _ in 0..values::get_len(keys).max(1).ilog2() / 2 {
        iter_list(keys)?.try_for_each(budget::charge_for_value)?;
    }
    call_upstream(name, CallStyle::Method, args)
}

fn sum<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let mut items = iter_list(&*args[0])?;
    let Some(first) = items.next() else { return values::wrap_int(0) };
    if !matches!(values::get_kind(first), Kind::Int | Kind::UInt | Kind::Double | Kind::Duration) {
        return Err(values::type_error(first, "numbers or durations"));
    }
    let add = |sum: BoxedVal<'v>, item| {
        sum.as_adder().ok_or_else(|| values::type_error(&*sum, "a number"))?.add(item).map(CowVal::into_owned)
    };
    items.try_fold(first.clone_as_boxed(), add).map(CowVal::Owned)
}

fn unwrap_optionals<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let mut present_values = Vec::new();
    for item in iter_list(&*args[0])? {
        let optional = values::downcast::<CelOptional>(item, "optional")?;
        present_values.extend(optional.inner().map(|value| value.clone_as_boxed()));
    }
    values::wrap_list(present_values)
}

fn build_range<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let end = values::as_int(&*args[0])?.max(0);
    budget::charge(usize::try_from(end).unwrap_or(usize::MAX))?;
    values::wrap_list((0..end).map(|number| Box::new(CelInt::from(number)) as BoxedVal).collect())
}

fn contains_all(set: &dyn Val, subset: &dyn Val) -> Result<bool, ExecutionError> {
    all_have_membership(true, set, subset)
}

/// Returns whether all `candidates` are in `set` if `is_member` is true, or whether none is if it is false.
fn all_have_membership(is_member: bool, set: &dyn Val, candidates: &dyn Val) -> Result<bool, ExecutionError> {
    let set: Vec<_> = iter_list(set)?.collect();
    try_all(iter_list(candidates)?, |candidate| Ok(find_index(set.iter().copied(), candidate)?.is_some() == is_member))
}
