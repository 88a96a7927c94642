//! Resolves the type of a plain (unquoted) scalar as Kubernetes' YAML 1.1 parser does.

use mcpg_policies::value::Value;

/// Returns the value of the plain scalar `text`, or `None` if it is a string.
pub(crate) fn resolve_scalar(text: &str) -> Option<Value<'static>> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(Value::Bool(false))
        }
        ".nan" | ".NaN" | ".NAN" => Some(Value::Float(f64::NAN)),
        _ if !text.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.')) => None,
        _ if matches!(strip_sign(text), ".inf" | ".Inf" | ".INF") => Some(Value::Float(f64::INFINITY)),
        _ if text.starts_with('.') => parse_float(text),
        _ => {
            let digits = text.replace('_', "");
            parse_integer(&digits).or_else(|| parse_float(&digits))
        }
    }
}

fn strip_sign(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// Parses an integer with Go's radix prefixes, where a leading zero means octal.
fn parse_integer(text: &str) -> Option<Value<'static>> {
    let digits = strip_sign(text);
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'o' | b'O', ..] => (8, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let number = if text.starts_with('-') { -i128::from(magnitude) } else { i128::from(magnitude) };
    Some(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
}

fn parse_float(text: &str) -> Option<Value<'static>> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    // kubectl converts YAML to JSON, which turns `1e3` into the integer `1000`.
    let is_integer = number.trunc() == number && number.abs() < i64::MAX as f64;
    Some(if is_integer { Value::Int(number as i64) } else { Value::Float(number) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_resolve_as_in_go() {
        let numbers =
            [("010", 8), ("0x10", 16), ("-0b11", -3), ("09", 9), ("1_000", 1000), ("553640e6", 553_640_000_000)];
        for (text, number) in numbers {
            assert_eq!(resolve_scalar(text), Some(Value::Int(number)), "{text}");
        }
        assert_eq!(resolve_scalar("-.5"), Some(Value::Float(-0.5)));
    }

    #[test]
    fn other_scalars_resolve_to_strings() {
        for text in ["yEs", "1:30", "2027-03-01", "1.0.0", "1e999", "+inf", "0x", "0x+1", "-", ".", "_1", "1e"] {
            assert_eq!(resolve_scalar(text), None, "{text}");
        }
    }
}
