//! Admits every request without reading it, so its time is the overhead of the host.

use kubewarden_policy_sdk::protocol_version_guest;
use kubewarden_policy_sdk::wapc_guest::register_function;

/// Registers the waPC functions. The host calls it once for each instance.
#[expect(unsafe_code, reason = "the host looks this function up by its unmangled name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", |_| Ok(br#"{"accepted":true}"#.into()));
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.into()));
    register_function("protocol_version", protocol_version_guest);
}
