//! Type conversions, and the functions for optionals and network addresses.

use cel::common::types::{CelDouble, CelOptional, Kind};
use cel::common::value::{CowVal, Val};

use super::function::FunctionBody::{Metered, SelfMetered, Upstream};
use super::function::{CallStyle, FunctionSpec, global, method};
use super::time;
use super::upstream::call_upstream;
use crate::budget;
use crate::values::{self, Args, EvalResult};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    global("size", 1..=1, SelfMetered(size)),
    method("size", 0..=0, SelfMetered(size)),
    global("bool", 1..=1, Metered(to_bool)),
    global("bytes", 1..=1, Upstream),
    global("double", 1..=1, Upstream),
    global("dyn", 1..=1, SelfMetered(|mut args| Ok(args.swap_remove(0)))),
    global(
        "int",
        1..=1,
        Metered(|args| {
            time::to_int(&*args[0]).map_or_else(|| call_upstream("int", CallStyle::Global, args), values::wrap_int)
        }),
    ),
    global("string", 1..=1, Metered(to_string)),
    global("type", 1..=1, Upstream),
    global("uint", 1..=1, Upstream),
    global("optional.none", 0..=0, Upstream),
    global("optional.of", 1..=1, Upstream),
    global("optional.ofNonZeroValue", 1..=1, Upstream),
    method("hasValue", 0..=0, Upstream),
    method("or", 1..=1, Metered(|args| apply_fallback("or", args))),
    method("orValue", 1..=1, Metered(|args| apply_fallback("orValue", args))),
    method("@isNone", 0..=0, SelfMetered(|args| values::wrap_boolean(is_none(&*args[0])))),
    method("value", 0..=0, Upstream),
    global("cidr", 1..=1, Upstream),
    global("ip", 1..=1, Upstream),
    global("ip.isCanonical", 1..=1, Upstream),
    global("isCIDR", 1..=1, Upstream),
    global("isIP", 1..=1, Upstream),
    method("containsCIDR", 1..=1, Upstream),
    method("containsIP", 1..=1, Upstream),
    method("family", 0..=0, Upstream),
    method("ip", 0..=0, Upstream),
    method("isGlobalUnicast", 0..=0, Upstream),
    method("isLinkLocalMulticast", 0..=0, Upstream),
    method("isLinkLocalUnicast", 0..=0, Upstream),
    method("isLoopback", 0..=0, Upstream),
    method("isUnspecified", 0..=0, Upstream),
    method("masked", 0..=0, Upstream),
    method("prefixLength", 0..=0, Upstream),
];

fn size<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let value = &*args[0];
    if values::get_kind(value) == Kind::String {
        budget::charge_for_value(value)?;
    }
    let sizer = value.as_sizer().ok_or_else(|| values::type_error(value, "string, bytes, list or map"))?;
    values::wrap_int(*sizer.size().inner())
}

fn to_bool<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    match values::as_str(&*args[0]) {
        // Go also accepts these.
        Ok(text @ ("T" | "F")) => values::wrap_boolean(text == "T"),
        _ => call_upstream("bool", CallStyle::Global, args),
    }
}

fn is_none(value: &dyn Val) -> bool {
    value.downcast_ref::<CelOptional>().is_some_and(|optional| optional.inner().is_none())
}

/// Implements `or` and `orValue`. As in Kubernetes, a receiver that is not an optional is the result.
fn apply_fallback<'b, 'v>(name: &str, mut args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    match args[0].downcast_ref::<CelOptional>().map(CelOptional::inner) {
        Some(None) => Ok(args.swap_remove(1)),
        Some(Some(value)) if name == "orValue" => Ok(CowVal::Owned(value.clone_as_boxed())),
        _ => Ok(args.swap_remove(0)),
    }
}

fn to_string<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    to_go_string(&*args[0]).map_or_else(|| call_upstream("string", CallStyle::Global, args), values::wrap_string)
}

/// Implements `string()` for the types that the `cel` crate lacks or formats differently from Go. Returns `None` for
/// other types.
pub(super) fn to_go_string(value: &dyn Val) -> Option<String> {
    value.downcast_ref::<CelDouble>().map(|number| format_go_double(*number.inner())).or_else(|| time::to_string(value))
}

/// Formats `number` as Go's `%g` does.
fn format_go_double(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ if number.is_infinite() => if number > 0.0 { "+Inf" } else { "-Inf" }.into(),
        _ => number.to_string(),
    }
}
