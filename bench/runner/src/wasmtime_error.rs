//! Converts wasmtime's error type, which does not implement `std::error::Error`.

/// Returns `error` with its chain of causes.
pub(crate) fn convert_error(error: wasmtime::Error) -> anyhow::Error {
    anyhow::anyhow!("{error:?}")
}
