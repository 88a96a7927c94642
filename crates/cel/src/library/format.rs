//! Kubernetes' `format()`. The `cel` crate implements a later version, which formats some values differently.

use cel::ExecutionError;
use cel::common::types::{CelDouble, CelList, CelString, Kind};
use cel::common::value::{CowVal, Val};

use super::function::FunctionBody::Metered;
use super::function::{CallStyle, FunctionSpec, method};
use super::standard;
use super::upstream::call_upstream;
use crate::budget;
use crate::values::{self, Args, EvalResult, as_str, get_kind};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[method("format", 1..=1, Metered(format_string))];

const COST_PER_CLAUSE: usize = 50;
const COST_PER_MEMBER: usize = 20;

const DEFAULT_PRECISION: usize = 6;
const SUPERSCRIPT_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

type FormatResult = Result<String, ExecutionError>;

fn format_string<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let (mut rest, mut arguments, mut output) = (as_str(&*args[0])?, values::iter_list(&*args[1])?, String::new());
    while let Some(start) = rest.find('%') {
        budget::charge(COST_PER_CLAUSE)?;
        let verb = rest[start + 1..].trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
        let end = rest.len() - verb.len() + verb.chars().next().map_or(0, char::len_utf8);
        output += &rest[..start];
        match &rest[start..end] {
            "%%" => output.push('%'),
            clause => {
                let argument =
                    arguments.next().ok_or_else(|| values::custom_error("format() has too few arguments"))?;
                output += &format_clause(clause, argument)?;
            }
        }
        rest = &rest[end..];
    }
    values::wrap_string(output + rest)
}

/// Formats `value` with one `clause`, such as `%.2f`.
fn format_clause(clause: &str, value: &dyn Val) -> FormatResult {
    match (clause.chars().last(), get_kind(value)) {
        (Some('s'), Kind::List | Kind::Map) => format_literal(value),
        (Some('s'), _) => format_scalar(value),
        (Some('f'), _) => format_fixed(clause, to_double(value)?),
        (Some('e'), _) => format_scientific(clause, to_double(value)?),
        (Some('d'), Kind::Double) => Err(values::type_error(value, "int")),
        _ => format_upstream(clause, value),
    }
}

/// Returns the operand of `%f` or `%e`: a double, or the string that JSON has for one that is not finite.
fn to_double(value: &dyn Val) -> Result<f64, ExecutionError> {
    match as_str(value) {
        Ok("NaN") => Ok(f64::NAN),
        Ok("Infinity") => Ok(f64::INFINITY),
        Ok("-Infinity") => Ok(f64::NEG_INFINITY),
        // Adding zero removes the sign of a negative zero.
        _ => Ok(values::downcast::<CelDouble>(value, "double")?.inner() + 0.0),
    }
}

/// Formats `number` as `1,500.00`.
fn format_fixed(clause: &str, number: f64) -> FormatResult {
    let text = format_upstream(clause, &CelDouble::from(number))?;
    Ok(if number.is_finite() { insert_thousands_separators(&text) } else { format_non_finite(number) })
}

/// Formats `number` as `1.500000×10⁰³`. Kubernetes uses the precision of `clause` as the minimum width.
fn format_scientific(clause: &str, number: f64) -> FormatResult {
    let min_width = match &clause[1..clause.len() - 1] {
        "" => Some(DEFAULT_PRECISION),
        precision => precision.strip_prefix('.').and_then(|digits| digits.parse::<u16>().ok()).map(usize::from),
    };
    let min_width = min_width.ok_or_else(|| values::custom_error("format() has a clause with an invalid precision"))?;
    budget::charge(min_width / 4)?;
    let text = match format!("{number:.DEFAULT_PRECISION$e}").split_once('e') {
        Some((mantissa, exponent)) => {
            let (sign, digits) = exponent.strip_prefix('-').map_or(("", exponent), |digits| ("⁻", digits));
            let to_superscript = |digit: u8| SUPERSCRIPT_DIGITS[usize::from(digit - b'0')];
            format!("{mantissa}×10{sign}{}", String::from_iter(format!("{digits:0>2}").bytes().map(to_superscript)))
        }
        None => format_non_finite(number),
    };
    Ok(format!("{text:>min_width$}"))
}

fn format_non_finite(number: f64) -> String {
    number.to_string().replace("inf", "∞")
}

fn format_scalar(value: &dyn Val) -> FormatResult {
    standard::to_go_string(value).map_or_else(|| format_upstream("%s", value), Ok)
}

/// Formats `value` as a CEL literal, which is the format of the members of lists and maps.
fn format_literal(value: &dyn Val) -> FormatResult {
    budget::charge(COST_PER_MEMBER)?;
    Ok(match (get_kind(value), value.as_indexer()) {
        (Kind::List, _) => {
            format!("[{}]", values::iter_members(value).map(format_literal).collect::<Result<Vec<_>, _>>()?.join(", "))
        }
        (Kind::Map, Some(map)) => {
            let format_entry = |key| Ok((format_literal(key)?, format_literal(&*map.get(key)?)?));
            let mut entries =
                values::iter_members(value).map(format_entry).collect::<Result<Vec<_>, ExecutionError>>()?;
            entries.sort_unstable();
            format!("{{{}}}", Vec::from_iter(entries.iter().map(|(key, value)| format!("{key}:{value}"))).join(", "))
        }
        (Kind::String, _) => format_quoted(value)?,
        (Kind::Bytes, _) => format!("b{}", format_quoted(value)?),
        (Kind::Double, _) if to_double(value)?.is_finite() => format_upstream("%f", value)?,
        (Kind::Double, _) => format_quoted(value)?,
        (Kind::Duration, _) => format!("duration({})", format_quoted(value)?),
        (Kind::Timestamp, _) => format!("timestamp({})", format_quoted(value)?),
        _ => format_scalar(value)?,
    })
}

fn format_quoted(value: &dyn Val) -> FormatResult {
    let text = format_scalar(value)?;
    budget::charge(text.len() / 4)?;
    as_str(&*call_upstream("strings.quote", CallStyle::Global, vec![values::wrap_string(text)?])?).map(String::from)
}

/// Formats `value` with the `cel` crate's implementation of `clause`.
fn format_upstream(clause: &str, value: &dyn Val) -> FormatResult {
    let args = vec![CowVal::owned(CelString::from(clause)), CowVal::owned(CelList::from(vec![value.clone_as_boxed()]))];
    let text = as_str(&*call_upstream("format", CallStyle::Method, args)?)?.to_owned();
    // Each digit of a double requires a big-integer division.
    let cost = if get_kind(value) == Kind::Double { 2 * text.len() } else { budget::cost_of_bytes(text.len()) };
    budget::charge(cost).map(|()| text)
}

/// Converts `-1234.5` to `-1,234.5`.
fn insert_thousands_separators(number: &str) -> String {
    let mut output = number.to_owned();
    let start = usize::from(number.starts_with('-'));
    let integer_digit_count = number[start..].bytes().take_while(u8::is_ascii_digit).count();
    (1..integer_digit_count.div_ceil(3)).for_each(|group| output.insert(start + integer_digit_count - 3 * group, ','));
    output
}
