//! Durations in the formats of Prometheus and Go.

/// Returns whether `text` is a Prometheus duration: integers with units in descending order, such as `1h30m`.
pub fn is_prometheus_duration(text: &str) -> bool {
    let mut units = ["y", "w", "d", "h", "m", "s", "ms"].into_iter();
    let is_digit = |c: char| c.is_ascii_digit();
    let mut used_units = text.split(is_digit).filter(|unit| !unit.is_empty());
    text == "0"
        || (text.starts_with(is_digit)
            && !text.ends_with(is_digit)
            && used_units.all(|unit| units.any(|known_unit| known_unit == unit)))
}

/// Parses a Go duration into nanoseconds. A Go duration is a sequence of decimal numbers with units up to `h`, in any
/// order, such as `1.5h` or `-2h45m`.
///
/// Returns `None` if `text` is invalid or the result overflows an `i64`.
pub fn parse_go_duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut nanos = 0_i64;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        nanos = nanos.checked_add(parse_scaled_decimal(number, get_nanos_per_unit(unit)?)?)?;
        rest = tail;
        if rest.is_empty() {
            return Some(if text.starts_with('-') { -nanos } else { nanos });
        }
    }
}

/// One second, in nanoseconds.
pub const SECOND: i64 = 1_000_000_000;
/// One minute, in nanoseconds.
pub const MINUTE: i64 = 60 * SECOND;
/// One hour, in nanoseconds.
pub const HOUR: i64 = 60 * MINUTE;

fn get_nanos_per_unit(unit: &str) -> Option<i64> {
    Some(match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    })
}

/// Returns the decimal `number` multiplied by `unit_nanos` and rounded down, or `None` if it is invalid or overflows.
fn parse_scaled_decimal(number: &str, unit_nanos: i64) -> Option<i64> {
    let (integer_part, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (integer_part.is_empty() && fraction.is_empty()) {
        return None;
    }
    let integer_part: i64 = if integer_part.is_empty() { 0 } else { integer_part.parse().ok()? };
    let fraction = fraction.bytes().rfold(0, |carry, digit| (carry + i64::from(digit - b'0') * unit_nanos) / 10);
    integer_part.checked_mul(unit_nanos)?.checked_add(fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn go_duration_sums_units_in_any_order() {
        for text in ["90m", "1.5h", "+1h30m0s", "30m1h", ".5h1.h", "5400000ms", "5400000000µs", "001.500h"] {
            assert_eq!(parse_go_duration(text), Some(90 * MINUTE), "{text}");
        }
        assert_eq!(["0", "-0", "-1h", "0.9ns"].map(parse_go_duration), [0, 0, -HOUR, 0].map(Some));
    }

    #[test]
    fn go_duration_rejects_invalid_syntax_and_overflow() {
        assert!(parse_go_duration("2562047h").is_some());
        for invalid in
            ["", "90d", "1", "00", "1h30", "h", ".h", "1.2.3h", "1H", "1 h", " 1h", "1h-1m", "--1h", "2562048h"]
        {
            assert_eq!(parse_go_duration(invalid), None, "{invalid}");
        }
    }

    #[test]
    fn prometheus_duration_requires_integers_with_descending_units() {
        for valid in ["0", "30s", "1h30m", "1y2w3d4h5m6s7ms", "500ms"] {
            assert!(is_prometheus_duration(valid), "{valid}");
        }
        for invalid in ["", "30", "s", "1.5h", "30s1m", "1m1m", "-1s", "1 s", "1us"] {
            assert!(!is_prometheus_duration(invalid), "{invalid}");
        }
    }
}
