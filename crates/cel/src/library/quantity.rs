//! Kubernetes' quantity library.

use std::borrow::Cow;
use std::cmp::Ordering;

use cel::ExecutionError;
use cel::common::types::{CelDouble, CelInt, CelUInt, Kind, Type};
use cel::common::value::{CowVal, Val};
use mcpg_policies::display::Quoted;
use mcpg_policies::syntax::quantity::Quantity;

use super::function::FunctionBody::Metered;
use super::function::{FunctionSpec, global, method};
use crate::budget;
use crate::values::{self, Args, EvalResult, as_str, impl_opaque_val, wrap_boolean, wrap_int};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    global("isQuantity", 1..=1, Metered(|args| wrap_boolean(CelQuantity::parse(&to_text(&*args[0])?)?.is_some()))),
    global("quantity", 1..=1, Metered(to_quantity)),
    method("add", 1..=1, Metered(|args| apply_arithmetic(args, i128::saturating_add))),
    method("asApproximateFloat", 0..=0, Metered(as_float)),
    method("asInteger", 0..=0, Metered(as_integer)),
    method("isInteger", 0..=0, Metered(|args| wrap_boolean(as_quantity(&*args[0])?.to_integer().is_some()))),
    method("sign", 0..=0, Metered(sign)),
    global("sign", 1..=1, Metered(sign)),
    method("sub", 1..=1, Metered(|args| apply_arithmetic(args, i128::saturating_sub))),
];

#[derive(Clone, Copy, Debug)]
struct CelQuantity {
    nanos: i128,
    /// Whether `isInteger()` can be true. In Kubernetes that depends on the notation: `1k` and `1.5k` are integers, but
    /// `1000m` and `1.5Gi` are not.
    is_integer_form: bool,
}

impl_opaque_val!(CelQuantity: Type::simple_type(Kind::Opaque, "kubernetes.Quantity"));

impl PartialEq for CelQuantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl CelQuantity {
    /// Returns `None` if `text` is not a valid quantity.
    fn parse(text: &str) -> Result<Option<Self>, ExecutionError> {
        budget::charge(5 + text.len() / 8)?;
        Ok(Quantity::parse(text)
            .map(|Quantity { nanos }| CelQuantity { nanos, is_integer_form: is_integer_form(text) }))
    }

    fn to_integer(self) -> Option<i64> {
        i64::try_from(self.nanos / Quantity::NANOS_PER_UNIT).ok().filter(|_| self.is_integer_form)
    }
}

/// Returns the text of a string or a number. A manifest can have `cpu: 0.5`, which the API server converts to a string
/// before admission.
fn to_text<'b>(value: &'b (dyn Val + '_)) -> Result<Cow<'b, str>, ExecutionError> {
    let number = (value.downcast_ref::<CelInt>().map(|number| number.inner().to_string()))
        .or_else(|| value.downcast_ref::<CelUInt>().map(|number| number.inner().to_string()))
        .or_else(|| value.downcast_ref::<CelDouble>().map(|number| number.inner().to_string()));
    number.map_or_else(|| as_str(value).map(Cow::Borrowed), |text| Ok(text.into()))
}

/// Returns whether Kubernetes represents the valid quantity `text` as a 64-bit integer number of units.
fn is_integer_form(text: &str) -> bool {
    let text = text.trim_start_matches(['+', '-', '0']);
    let (number, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let (integer_part, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digit_count = integer_part.len().max(1) + fraction.len();
    let Some(unit) = Quantity::parse(&format!("1{suffix}")) else { return false };
    let unit_exponent = (unit.nanos / Quantity::NANOS_PER_UNIT).checked_ilog10().map(|exponent| exponent as usize);
    unit_exponent.is_some_and(|unit_exponent| match suffix.ends_with('i') {
        true => fraction.is_empty() && digit_count + unit_exponent < 15,
        false => fraction.len() <= unit_exponent && digit_count <= 18,
    })
}

fn as_quantity(value: &dyn Val) -> Result<CelQuantity, ExecutionError> {
    values::downcast(value, "quantity").copied()
}

fn to_quantity<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let text = to_text(&*args[0])?;
    let quantity = CelQuantity::parse(&text)?
        .ok_or_else(|| values::custom_error(format!("{} is not a quantity, such as 512Mi", Quoted(&text))))?;
    Ok(CowVal::owned(quantity))
}

/// Applies `operation` to a quantity, and a second quantity or an integer.
fn apply_arithmetic<'b, 'v>(args: Args<'b, 'v>, operation: fn(i128, i128) -> i128) -> EvalResult<'b, 'v> {
    let left = as_quantity(&*args[0])?;
    let right = match args[1].downcast_ref::<CelInt>() {
        Some(units) => {
            CelQuantity { nanos: i128::from(*units.inner()) * Quantity::NANOS_PER_UNIT, is_integer_form: true }
        }
        None => as_quantity(&*args[1])?,
    };
    let is_integer_form = left.is_integer_form && right.is_integer_form;
    Ok(CowVal::owned(CelQuantity { nanos: operation(left.nanos, right.nanos), is_integer_form }))
}

pub(super) fn compare_quantities(args: &Args) -> Result<Ordering, ExecutionError> {
    Ok(as_quantity(&*args[0])?.nanos.cmp(&as_quantity(&*args[1])?.nanos))
}

fn sign<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    wrap_int(as_quantity(&*args[0])?.nanos.signum() as i64)
}

fn as_float<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    Ok(CowVal::owned(CelDouble::from(as_quantity(&*args[0])?.nanos as f64 / Quantity::NANOS_PER_UNIT as f64)))
}

fn as_integer<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    wrap_int(
        as_quantity(&*args[0])?
            .to_integer()
            .ok_or_else(|| values::custom_error("asInteger() of a quantity that is not an integer"))?,
    )
}
