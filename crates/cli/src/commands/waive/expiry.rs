//! `--until`.

use mcpg_policies::Timestamp;

use crate::clock::get_current_time;

/// Converts a date or an RFC 3339 time in the future to the `until` of an exception.
pub(super) fn parse_expiry(text: &str) -> Result<String, &'static str> {
    let until = if Timestamp::parse(text).is_some() { text.into() } else { format!("{text}T00:00:00Z") };
    match Timestamp::parse(&until) {
        None => Err("write it like 2027-03-01 or 2027-03-01T12:00:00Z"),
        Some(expiry) if expiry <= get_current_time() => {
            Err("it is in the past, so the exceptions would have no effect")
        }
        Some(_) => Ok(until),
    }
}
