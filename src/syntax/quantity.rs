//! Kubernetes resource quantities, such as `250m`, `1.5Gi` and `1e3`.

/// An exact quantity, in units of 10⁻⁹. As in Kubernetes, a finer value is rounded away from zero. Values above about
/// 10²⁹ saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity {
    pub nanos: i128,
}

/// Further digits only affect rounding. This many digits fit in 128 bits even with a binary suffix.
const MAX_SIGNIFICANT_DIGITS: usize = 20;

impl Quantity {
    pub const NANOS_PER_UNIT: i128 = 1_000_000_000;

    /// Returns `None` if `text` is not a valid quantity.
    pub fn parse(text: &str) -> Option<Quantity> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let number_len = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(number_len);
        let (integer_part, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || (integer_part.is_empty() && fraction.is_empty()) {
            return None;
        }
        let (power_of_two, power_of_ten) = parse_suffix(suffix)?;

        let mut digits = integer_part.bytes().chain(fraction.bytes()).skip_while(|&digit| digit == b'0');
        let significant = digits.by_ref().take(MAX_SIGNIFICANT_DIGITS);
        let mantissa = significant.fold(0, |sum: u128, digit| sum * 10 + u128::from(digit - b'0'));
        let (dropped_digit_count, is_inexact) =
            digits.fold((0, false), |(count, is_inexact), digit| (count + 1, is_inexact || digit != b'0'));
        let mantissa = (mantissa + u128::from(is_inexact)) << power_of_two;

        let exponent = i64::from(power_of_ten) + 9 + dropped_digit_count - fraction.len() as i64;
        let factor = 10_u128.saturating_pow(exponent.unsigned_abs().min(40) as u32);
        let magnitude = if exponent < 0 { mantissa.div_ceil(factor) } else { mantissa.saturating_mul(factor) };
        // Kubernetes limits a quantity with a binary suffix to `i64::MAX`.
        let max_magnitude = if power_of_two > 0 { i128::from(i64::MAX) * Self::NANOS_PER_UNIT } else { i128::MAX };
        let magnitude = i128::try_from(magnitude).unwrap_or(max_magnitude).min(max_magnitude);
        Some(Quantity { nanos: if text.starts_with('-') { -magnitude } else { magnitude } })
    }
}

/// Returns the power of two and the power of ten that `suffix` denotes, or `None` if it is invalid.
fn parse_suffix(suffix: &str) -> Option<(u32, i32)> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().zip(1..).map(|(name, rank)| (name, (10 * rank, 0)));
    let decimal =
        ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].iter().zip(-3..).map(|(name, rank)| (name, (0, 3 * rank)));
    match binary.chain(decimal).find(|(name, _)| **name == suffix) {
        Some((_, powers)) => Some(powers),
        None => Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_nanos(text: &str) -> i128 {
        Quantity::parse(text).unwrap().nanos
    }

    #[test]
    fn equal_quantities_compare_equal_in_any_notation() {
        for (left, right) in
            [("1", "1000m"), ("1.5Gi", "1536Mi"), ("1Ki", "1024"), ("1e3", "1k"), ("1E", "1E18"), (".5", "+500m")]
        {
            assert_eq!(parse_nanos(left), parse_nanos(right), "{left} = {right}");
        }
        assert_eq!(parse_nanos("-1."), -1_000_000_000);
    }

    #[test]
    fn parse_rounds_up_and_saturates() {
        assert_eq!(parse_nanos("0.0000000001"), 1);
        assert_eq!(parse_nanos("1e-2000000000"), 1);
        assert_eq!(parse_nanos("0e2000000000"), 0);
        assert_eq!(parse_nanos("1.000000000000000000000000001"), 1_000_000_001);
        assert_eq!(parse_nanos(&"9".repeat(5000)), i128::MAX);
        assert_eq!(parse_nanos("99999999999999999999Ei"), parse_nanos("9223372036854775807"));
    }

    #[test]
    fn parse_rejects_invalid_numbers_and_suffixes() {
        for invalid in ["", ".", "Gi", "1K", "1GB", "1 Gi", "1gi", "1.2.3", "1e", "1e1.5", "--1", "0x10"] {
            assert_eq!(Quantity::parse(invalid), None, "{invalid}");
        }
    }
}
