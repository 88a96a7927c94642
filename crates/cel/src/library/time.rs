//! Durations and timestamps. The `cel` crate's implementation would link a clock.

use std::cmp::Ordering;

use cel::ExecutionError;
use cel::common::traits::{Adder, Comparer, Negator, Subtractor};
use cel::common::types::{CelInt, DURATION_TYPE, TIMESTAMP_TYPE};
use cel::common::value::{CowVal, Val};
use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime, TimeDelta, Timelike};
use mcpg_policies::display::Quoted;
use mcpg_policies::syntax::duration::{HOUR, MINUTE, SECOND, parse_go_duration};

use super::function::FunctionBody::Metered;
use super::function::{FunctionSpec, global, method};
use super::time_zone::get_utc_offset;
use crate::budget;
use crate::values::{self, Args, BoxedVal, EvalResult, as_str, downcast, impl_opaque_val, impl_operator, wrap_int};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    global("duration", 1..=1, Metered(to_duration)),
    global("timestamp", 1..=1, Metered(to_timestamp)),
    method("getFullYear", 0..=1, Metered(|args| get_component(args, |time| time.year().cast_unsigned()))),
    method("getMonth", 0..=1, Metered(|args| get_component(args, Datelike::month0))),
    method("getDate", 0..=1, Metered(|args| get_component(args, Datelike::day))),
    method("getDayOfMonth", 0..=1, Metered(|args| get_component(args, Datelike::day0))),
    method("getDayOfWeek", 0..=1, Metered(|args| get_component(args, |time| time.weekday().num_days_from_sunday()))),
    method("getDayOfYear", 0..=1, Metered(|args| get_component(args, Datelike::ordinal0))),
    method("getHours", 0..=1, Metered(|args| get_total_or_component(args, HOUR, Timelike::hour))),
    method("getMinutes", 0..=1, Metered(|args| get_total_or_component(args, MINUTE, Timelike::minute))),
    method("getSeconds", 0..=1, Metered(|args| get_total_or_component(args, SECOND, Timelike::second))),
    method(
        "getMilliseconds",
        0..=1,
        Metered(|args| get_total_or_component(args, SECOND / 1000, |time| time.nanosecond() / 1_000_000)),
    ),
];

/// A duration in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Duration(i64);

/// A timestamp with its original UTC offset, which affects only `string()`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Timestamp(DateTime<FixedOffset>);

/// Implements [`Val`] for a time type, with comparison, addition, subtraction and the optional `$operator`.
macro_rules! impl_time_val {
    ($name:ident: $cel_type:expr, $expected:literal $(, $method:ident: $operator:ident)?) => {
        impl_opaque_val!($name: $cel_type, {
            impl_operator!(as_adder: Adder);
            impl_operator!(as_subtractor: Subtractor);
            $(impl_operator!($method: $operator);)?

            fn as_comparer(&self) -> Option<&dyn Comparer> {
                Some(self)
            }
        });

        impl Comparer for $name {
            fn compare(&self, other: &dyn Val) -> Result<Ordering, ExecutionError> {
                Ok(self.0.cmp(&downcast::<Self>(other, $expected)?.0))
            }
        }
    };
}
impl_time_val!(Duration: DURATION_TYPE, "duration", as_negator: Negator);
impl_time_val!(Timestamp: TIMESTAMP_TYPE, "timestamp");

impl Duration {
    /// Converts the result of a checked operation. `None` is an overflow error.
    fn to_result<'b, 'v>(nanos: Option<i64>) -> EvalResult<'b, 'v> {
        nanos.map(|nanos| CowVal::owned(Duration(nanos))).ok_or_else(|| values::custom_error("duration overflow"))
    }

    fn extract_nanos(value: &dyn Val) -> Result<i64, ExecutionError> {
        downcast::<Duration>(value, "duration").map(|duration| duration.0)
    }
}

impl Timestamp {
    /// Converts the result of a checked operation. `None`, or a year outside 1 to 9999, is an overflow error.
    fn to_result<'b, 'v>(time: Option<DateTime<FixedOffset>>) -> EvalResult<'b, 'v> {
        let time = time.filter(|time| (1..=9999).contains(&time.naive_utc().year()));
        time.map(|time| CowVal::owned(Timestamp(time))).ok_or_else(|| values::custom_error("timestamp overflow"))
    }

    fn add_nanos<'b, 'v>(self, nanos: i64) -> EvalResult<'b, 'v> {
        Timestamp::to_result(self.0.checked_add_signed(TimeDelta::nanoseconds(nanos)))
    }
}

impl Adder for Duration {
    fn add<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> EvalResult<'b, 'v>
    where
        Self: 'v,
    {
        match other.downcast_ref::<Timestamp>() {
            Some(time) => time.add_nanos(self.0),
            None => Duration::to_result(self.0.checked_add(Duration::extract_nanos(other)?)),
        }
    }
}

impl Subtractor for Duration {
    fn sub<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> EvalResult<'b, 'v>
    where
        Self: 'v,
    {
        Duration::to_result(self.0.checked_sub(Duration::extract_nanos(other)?))
    }
}

impl Negator for Duration {
    fn negate<'v>(&self) -> Result<BoxedVal<'v>, ExecutionError>
    where
        Self: 'v,
    {
        Duration::to_result(self.0.checked_neg()).map(CowVal::into_owned)
    }
}

impl Adder for Timestamp {
    fn add<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> EvalResult<'b, 'v>
    where
        Self: 'v,
    {
        self.add_nanos(Duration::extract_nanos(other)?)
    }
}

impl Subtractor for Timestamp {
    fn sub<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> EvalResult<'b, 'v>
    where
        Self: 'v,
    {
        match other.downcast_ref::<Timestamp>() {
            Some(earlier) => Duration::to_result((self.0 - earlier.0).num_nanoseconds()),
            None => self.add_nanos(Duration::extract_nanos(other)?.saturating_neg()),
        }
    }
}

fn to_duration<'b, 'v>(mut args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    if args[0].downcast_ref::<Duration>().is_some() {
        return Ok(args.swap_remove(0));
    }
    let text = as_str(&*args[0])?;
    budget::charge(text.len())?;
    let nanos = parse_go_duration(text)
        .ok_or_else(|| values::custom_error(format!("{} is not a duration, such as 1h30m", Quoted(text))))?;
    Ok(CowVal::owned(Duration(nanos)))
}

fn to_timestamp<'b, 'v>(mut args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    if args[0].downcast_ref::<Timestamp>().is_some() {
        return Ok(args.swap_remove(0));
    } else if let Some(seconds) = args[0].downcast_ref::<CelInt>() {
        return Timestamp::to_result(DateTime::from_timestamp(*seconds.inner(), 0).map(|time| time.fixed_offset()));
    }
    let text = as_str(&*args[0])?;
    budget::charge(text.len() / 4)?;
    // chrono also accepts a space or `t` instead of `T`, `z` instead of `Z`, and a leap second. Go does not.
    let time = DateTime::parse_from_rfc3339(text).ok().filter(|_| text.is_ascii() && !text.contains([' ', 't', 'z']));
    let time = time.filter(|time| i64::from(time.nanosecond()) < SECOND).ok_or_else(|| {
        values::custom_error(format!("{} is not a timestamp, such as 2027-03-01T00:00:00Z", Quoted(text)))
    })?;
    Timestamp::to_result(Some(time))
}

/// Returns the component of the timestamp `args[0]` that `accessor` reads, in the time zone `args[1]` or in UTC.
fn get_component<'b, 'v>(args: Args<'b, 'v>, accessor: fn(&NaiveDateTime) -> u32) -> EvalResult<'b, 'v> {
    let Timestamp(time) = downcast(&*args[0], "timestamp")?;
    let offset = args.get(1).map(|zone| get_utc_offset(as_str(&**zone)?, time.timestamp())).transpose()?;
    // A year can be negative in a zone.
    wrap_int(accessor(&(time.naive_utc() + offset.unwrap_or_default())).cast_signed().into())
}

/// Returns the total length of a duration in units of `unit_nanos`, or a component of a timestamp.
fn get_total_or_component<'b, 'v>(
    args: Args<'b, 'v>,
    unit_nanos: i64,
    accessor: fn(&NaiveDateTime) -> u32,
) -> EvalResult<'b, 'v> {
    match args[0].downcast_ref::<Duration>() {
        Some(duration) if args.len() == 1 => wrap_int(duration.0 / unit_nanos),
        _ => get_component(args, accessor),
    }
}

/// Implements `int()` for timestamps and durations. Returns `None` for other types.
pub(super) fn to_int(value: &dyn Val) -> Option<i64> {
    value
        .downcast_ref::<Timestamp>()
        .map(|time| time.0.timestamp())
        .or(value.downcast_ref().map(|Duration(nanos)| *nanos))
}

/// Implements `string()` for timestamps and durations. Returns `None` for other types.
pub(super) fn to_string(value: &dyn Val) -> Option<String> {
    if let Some(Duration(nanos)) = value.downcast_ref() {
        return Some(format!("{}s", *nanos as f64 / SECOND as f64));
    }
    let Timestamp(time) = value.downcast_ref()?;
    let (local, offset) = (format!("{:?}", time.naive_local()), time.offset().to_string());
    let local = if local.contains('.') { local.trim_end_matches('0') } else { &local };
    Some(format!("{local}{}", if offset == "+00:00" { "Z" } else { &offset }))
}
