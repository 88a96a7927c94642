//! The cost budget of expressions. Any work that takes time or memory is charged before it is done.
//!
//! One unit of cost is one operation, one item or [`BYTES_PER_COST_UNIT`] bytes. The counter is thread-local because
//! the interpreter passes no context to functions and values.

use std::cell::Cell;

use cel::ExecutionError;
use cel::common::types::{CelBytes, CelList, CelMap, CelOptional, CelString};
use cel::common::value::Val;

/// The cost limit of one expression, including the variables that it is the first to read.
pub const EXPRESSION_COST_LIMIT: usize = 1_000_000;

/// The cost limit of all validations on one object.
pub const REQUEST_COST_LIMIT: usize = 2_000_000;

const BYTES_PER_COST_UNIT: usize = 32;

/// Copying and dropping a value are recursive, so a value that is nested deeper than this exceeds any budget.
const MAX_VALUE_DEPTH: usize = 100;

thread_local! {
    /// The cost that the current expression may still incur, or `None` after it has exceeded its limit.
    static REMAINING_COST: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The unused part of [`REQUEST_COST_LIMIT`].
pub struct CostBudget {
    remaining_cost: usize,
}

impl Default for CostBudget {
    fn default() -> Self {
        CostBudget { remaining_cost: REQUEST_COST_LIMIT }
    }
}

impl CostBudget {
    /// Runs `operation` with the cost limit of one expression, and deducts its cost. If it exceeds the limit, its
    /// result is discarded and the error of [`charge`] is returned.
    pub(crate) fn run<T>(
        &mut self,
        operation: impl FnOnce() -> Result<T, ExecutionError>,
    ) -> Result<T, ExecutionError> {
        let expression_limit = self.remaining_cost.min(EXPRESSION_COST_LIMIT);
        REMAINING_COST.set(Some(expression_limit));
        let result = operation();
        self.remaining_cost -= expression_limit - REMAINING_COST.get().unwrap_or(0);
        charge(0).and(result)
    }
}

/// Charges `cost` to the current expression. `charge(0)` tests whether the limit has been exceeded.
///
/// The error is `IterationBudgetExceeded`, which `||` and `&&` propagate instead of absorbing.
pub(crate) fn charge(cost: usize) -> Result<(), ExecutionError> {
    let remaining_cost = REMAINING_COST.get().and_then(|remaining_cost| remaining_cost.checked_sub(cost));
    REMAINING_COST.set(remaining_cost);
    remaining_cost.map(drop).ok_or(ExecutionError::IterationBudgetExceeded { limit: EXPRESSION_COST_LIMIT as u64 })
}

pub(crate) fn cost_of_bytes(byte_count: usize) -> usize {
    byte_count / BYTES_PER_COST_UNIT
}

/// Charges for parsing `byte_count` bytes, which takes several passes and allocations.
pub(crate) fn charge_for_parsing(byte_count: usize) -> Result<(), ExecutionError> {
    charge(10 + byte_count / 2)
}

/// Charges for reading or copying all of `value`. A lazily converted list or map costs one unit, because it charges for
/// its members when it is iterated.
pub(crate) fn charge_for_value(value: &dyn Val) -> Result<(), ExecutionError> {
    charge_for_nested_value(value, MAX_VALUE_DEPTH)
}

fn charge_for_nested_value(value: &dyn Val, max_depth: usize) -> Result<(), ExecutionError> {
    let Some(remaining_depth) = max_depth.checked_sub(1) else { return charge(usize::MAX) };
    let charge_for_child = |value: &dyn Val| charge_for_nested_value(value, remaining_depth);
    charge(1)?;
    if let Some(text) = value.downcast_ref::<CelString>() {
        charge(cost_of_bytes(text.len()))
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.iter().try_for_each(|item| charge_for_child(item.as_ref()))
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.iter().try_for_each(|(key, value)| charge_for_child(key.inner()).and(charge_for_child(value.as_ref())))
    } else if let Some(bytes) = value.downcast_ref::<CelBytes>() {
        charge(cost_of_bytes(bytes.inner().len()))
    } else {
        value.downcast_ref::<CelOptional>().and_then(CelOptional::inner).map_or(Ok(()), charge_for_child)
    }
}
