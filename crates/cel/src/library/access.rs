//! The internal functions to which field selections, indexes, `==`, `in` and loops are lowered.

use cel::ExecutionError;
use cel::common::types::{CelOptional, Kind};
use cel::common::value::{CowVal, Val};
use mcpg_policies::display::Quoted;

use super::function::FunctionBody::{Metered, SelfMetered};
use super::function::{FunctionSpec, global};
use crate::budget;
use crate::values::{self, Args, EvalResult, wrap_boolean};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    global("@get", 2..=2, SelfMetered(get_member)),
    global("@getOptional", 2..=2, SelfMetered(|args| values::wrap_optional(find_member(&*args[0], &*args[1])?))),
    global("@has", 2..=2, SelfMetered(|args| wrap_boolean(find_member(&*args[0], &*args[1])?.is_some()))),
    // A variable is always present, but its error is the result.
    global("@hasVariable", 1..=1, SelfMetered(|_| wrap_boolean(true))),
    global("@equal", 2..=2, SelfMetered(|args| wrap_boolean(values::are_equal(&*args[0], &*args[1])?))),
    global("@notEqual", 2..=2, SelfMetered(|args| wrap_boolean(!values::are_equal(&*args[0], &*args[1])?))),
    global("@in", 2..=2, SelfMetered(test_membership)),
    global("@charge", 1..=1, Metered(|mut args| Ok(args.swap_remove(0)))),
    global("@loop", 2..=2, Metered(charge_for_loop)),
];

/// Implements `operand.key` and `operand[key]`. The result is optional if the operand is.
fn get_member<'b, 'v>(mut args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let (operand, key) = (args.swap_remove(0), &*args[0]);
    match operand {
        _ if operand.downcast_ref::<CelOptional>().is_some() => values::wrap_optional(find_member(&*operand, key)?),
        CowVal::Borrowed(operand) => apply_index(operand, key),
        CowVal::Owned(operand) => apply_index(&*operand, key).and_then(values::into_owned_charged).map(CowVal::Owned),
    }
}

fn apply_index<'b, 'v>(operand: &'b (dyn Val + 'v), key: &dyn Val) -> EvalResult<'b, 'v> {
    budget::charge_for_value(key)?;
    let Some(indexer) = operand.as_indexer() else {
        let type_name = operand.get_type().name().trim_end_matches("_type");
        return Err(values::custom_error(match values::as_str(key) {
            Ok(key) => format!("no such key {} in a value of type {type_name}", Quoted(key)),
            Err(_) => format!("a value of type {type_name} cannot be indexed"),
        }));
    };
    indexer.get(key)
}

/// Returns the member `key` of `operand`, or `None` if it is absent. As in Kubernetes, null and scalars have no fields,
/// so `oldObject.?spec` is not an error on a CREATE.
fn find_member<'b, 'v>(operand: &'b (dyn Val + 'v), key: &dyn Val) -> Result<Option<CowVal<'b, 'v>>, ExecutionError> {
    let operand = operand.downcast_ref::<CelOptional>().map_or(Some(operand), CelOptional::inner);
    match operand.filter(|operand| operand.as_indexer().is_some()).map(|operand| apply_index(operand, key)) {
        Some(Err(ExecutionError::NoSuchKey(_) | ExecutionError::IndexOutOfBounds(_))) => Ok(None),
        result => result.transpose(),
    }
}

fn test_membership<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let (member, collection) = (&*args[0], &*args[1]);
    match (values::get_kind(collection), collection.as_container()) {
        (Kind::Map, Some(map)) => budget::charge_for_value(member).and_then(|()| wrap_boolean(map.contains(member)?)),
        _ => wrap_boolean(values::find_index(values::iter_list(collection)?, member)?.is_some()),
    }
}

/// Charges for all iterations over the range `args[0]` at `args[1]` each, and returns the range. A loop that would
/// exceed the cost limit therefore never starts.
fn charge_for_loop<'b, 'v>(mut args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let iteration_cost = values::as_int(&*args[1])? as usize;
    if args[0].as_iterable().is_none() {
        return Err(values::type_error(&*args[0], "list or map"));
    }
    budget::charge(values::get_len(&*args[0]).saturating_mul(iteration_cost))?;
    Ok(args.swap_remove(0))
}
