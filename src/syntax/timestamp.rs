//! RFC 3339 timestamps.

/// A point in time, in seconds since the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(i64);

impl Timestamp {
    pub const fn from_unix(seconds: i64) -> Self {
        Timestamp(seconds)
    }

    /// Returns `None` if `text` is not an RFC 3339 timestamp. Fractions of a second are discarded.
    pub fn parse(text: &str) -> Option<Self> {
        // chrono also accepts a space instead of `T`, and a Unicode minus sign. Kubernetes accepts neither.
        let ascii_text = text.bytes().all(|byte| byte.is_ascii_graphic()).then_some(text)?;
        chrono::DateTime::parse_from_rfc3339(ascii_text).ok().map(|time| Timestamp(time.timestamp()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_accepts_offsets_fractions_and_maximum_date() {
        assert_eq!(Timestamp::parse("1970-01-01T02:00:01.5+02:00"), Some(Timestamp(1)));
        assert_eq!(Timestamp::parse("9999-12-31T23:59:59Z"), Some(Timestamp(253_402_300_799)));
    }

    #[test]
    fn parse_rejects_invalid_rfc_3339() {
        for invalid in ["2027-03-01", "2027-03-01T00:00:00", "2027-03-01 00:00:00Z", "2027-02-30T00:00:00Z", ""] {
            assert_eq!(Timestamp::parse(invalid), None, "{invalid}");
        }
    }
}
