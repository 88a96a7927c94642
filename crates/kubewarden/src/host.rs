//! Host calls: listing objects, and reading the clock.

use kubewarden_policy_sdk::wapc_guest::host_call;
use mcpg_policies::store::LookupError;
use mcpg_policies::{ApiResource, Timestamp};
use serde::Serialize;

/// A failed `list_resources_all` call.
#[derive(Debug, PartialEq)]
enum HostError<'a> {
    /// The cluster does not serve the resource, because its CRD is not installed.
    ResourceNotServed,
    /// Any other failure, with the host's description of the cause.
    Other(&'a str),
}

/// Lists all objects of `resource` as JSON, with only the fields in `field_masks`. Returns `None` if the cluster does
/// not serve `resource`.
///
/// Each distinct query starts a permanent watch in the host, so neither argument may depend on an object's contents.
pub(crate) fn list_resources(resource: &ApiResource, field_masks: &[&str]) -> Result<Option<Vec<u8>>, LookupError> {
    #[derive(Serialize)]
    struct Query<'a> {
        api_version: &'a str,
        kind: &'a str,
        field_masks: &'a [&'a str],
    }

    let query = Query { api_version: &resource.api_version(), kind: resource.kind, field_masks };
    let query = serde_json::to_vec(&query).expect("a query contains only strings");
    match host_call("kubewarden", "kubernetes", "list_resources_all", &query) {
        Ok(json) => Ok(Some(json)),
        Err(error) => match parse_host_error(&error.to_string()) {
            HostError::ResourceNotServed => Ok(None),
            HostError::Other(cause) => Err(LookupError(cause.into())),
        },
    }
}

/// Classifies the host's error `message`, which is the only information that waPC provides, and removes its prefixes
/// and backtrace.
fn parse_host_error(message: &str) -> HostError<'_> {
    let first_line = message.lines().next().unwrap_or_default();
    let cause = first_line.trim_start_matches("Host error: ").trim_start_matches("Callback evaluation failure: ");
    let is_unknown_kind = cause.starts_with("Cannot find resource ");
    // The message for an API server outage has the same prefix, so only a 404 means that the group is unknown.
    let is_unknown_group = cause.starts_with("error finding resource ")
        && cause.split_once(": ").is_some_and(|(_, reason)| reason.starts_with("ApiError: 404 page not found"));
    if is_unknown_kind || is_unknown_group { HostError::ResourceNotServed } else { HostError::Other(cause) }
}

/// Returns the current time. If the clock fails, returns the maximum time, so that every exception with an expiry date
/// has expired.
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code, reason = "the standard library has no clock on this target, but Kubewarden links the WASI clock")]
pub(crate) fn get_current_time() -> Timestamp {
    // SAFETY: the call writes only its result, into a local variable of the `wasip1` wrapper.
    let nanos = unsafe { wasip1::clock_time_get(wasip1::CLOCKID_REALTIME, 1_000_000) };
    Timestamp::from_unix(nanos.map_or(i64::MAX, |nanos| (nanos / 1_000_000_000) as i64))
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn get_current_time() -> Timestamp {
    Timestamp::from_unix(std::time::UNIX_EPOCH.elapsed().map_or(i64::MAX, |elapsed| elapsed.as_secs() as i64))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PREFIX: &str = "Host error: Callback evaluation failure: ";

    #[test]
    fn missing_crd_is_classified_as_not_served() {
        for cause in [
            "Cannot find resource mcpg.dev/v1alpha1/MCPGTenant",
            "error finding resource mcpg.dev/v1alpha1 / MCPGTenant: ApiError: 404 page not found\n: Failed to parse",
        ] {
            assert_eq!(parse_host_error(&format!("{PREFIX}{cause}")), HostError::ResourceNotServed);
        }
    }

    #[test]
    fn outage_is_reported_without_backtrace() {
        let cause = "error finding resource mcpg.dev/v1alpha1 / MCPGTenant: ServiceError: client error (Connect)";
        let message = format!("{PREFIX}{cause}\n\nStack backtrace:\n 0: main");
        assert_eq!(parse_host_error(&message), HostError::Other(cause));
    }
}
