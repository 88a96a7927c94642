//! Makes the lookups listed in its settings, `{"queries": [...]}`, and reads neither their results nor the request.

use kubewarden_policy_sdk::protocol_version_guest;
use kubewarden_policy_sdk::wapc_guest::{CallResult, host_call, register_function};
use serde_json::value::RawValue;

/// Registers the waPC functions. The host calls it once for each instance.
#[expect(unsafe_code, reason = "the host looks this function up by its unmangled name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.into()));
    register_function("protocol_version", protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    const KEY: &[u8] = br#""queries":"#;
    // The settings are last in `payload`, so searching from the end skips the request.
    let start =
        payload.windows(KEY.len()).rposition(|window| window == KEY).ok_or("the settings have no `queries` key")?
            + KEY.len();
    let queries: Vec<&RawValue> = serde_json::from_slice(&payload[start..payload.len() - "}}".len()])?;
    for query in queries {
        host_call("kubewarden", "kubernetes", "list_resources_all", query.get().as_bytes())?;
    }
    Ok(br#"{"accepted":true}"#.into())
}
