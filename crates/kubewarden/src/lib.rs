//! Runs a module of the core as a Kubewarden policy.
//!
//! A policy crate consists of one call of [`export_policy!`]. Kubewarden creates a new instance for every request, so
//! this crate initializes nothing in advance and keeps no state between requests.

mod entry;
mod host;
mod item;
mod list;
mod scanner;
mod store;

pub use entry::{PolicyFactory, validate, validate_settings};
#[doc(hidden)]
pub use kubewarden_policy_sdk as sdk;
#[doc(hidden)]
pub use mcpg_policies as core;

// Cargo unifies features, so a dependency of a module, or another package in the same build, could enable this one.
#[cfg(target_family = "wasm")]
const _: () = assert!(!mcpg_policies::engine::HAS_FIXES, "a module must not link the feature `fixes` of mcpg-policies");

/// Exports the waPC functions for `$module`, which is the name of a directory in the core's `rules`.
///
/// The optional second argument is a [`PolicyFactory`], for a policy that needs more than the core provides.
#[macro_export]
macro_rules! export_policy {
    ($module:ident) => {
        $crate::export_policy!($module, |modules, settings| {
            $crate::core::registry::parse_settings(settings, modules)
                .map(|settings| $crate::core::Policy::new(modules.iter().copied(), settings))
        });
    };
    ($module:ident, $build_policy:expr) => {
        #[allow(unsafe_code, reason = "the host looks up this function by its symbol name")]
        #[unsafe(no_mangle)]
        pub extern "C" fn wapc_init() {
            use $crate::core::rules::$module::MODULE;
            use $crate::sdk::wapc_guest::register_function;

            register_function("validate", |payload| $crate::validate(&MODULE, $build_policy, payload));
            register_function("validate_settings", |payload| {
                $crate::validate_settings(&MODULE, $build_policy, payload)
            });
            register_function("protocol_version", $crate::sdk::protocol_version_guest);
        }
    };
}
