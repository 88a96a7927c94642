//! A crate without code, whose manifest enables features of common dependencies.
//!
//! Cargo resolves features per command, and recompiles a crate if any of its dependencies has different features. With
//! this crate, `make demo` compiles the core once for xtask and the demo, and `make test` reuses the core and wasmi.
//! The `build_reuse` tests in `mcpg-artifact-tests` fail if a feature is missing from the manifest.
