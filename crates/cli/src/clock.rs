//! The system clock.

use std::time::UNIX_EPOCH;

use mcpg_policies::Timestamp;

/// Returns the current time, with which the `until` of an exception is compared.
///
/// If the clock is set before 1970, returns the maximum time, so that every exception with an `until` has expired.
pub(crate) fn get_current_time() -> Timestamp {
    Timestamp::from_unix(UNIX_EPOCH.elapsed().map_or(i64::MAX, |elapsed| elapsed.as_secs() as i64))
}
