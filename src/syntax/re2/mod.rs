//! RE2, the regular expression syntax of Go, and therefore of Kubernetes and Flux.
//!
//! Neither RE2 nor Rust's syntax is a subset of the other. Only Go accepts `\Q…\E`, `a{`, `[\w-.]` and `[[]`, and only
//! Rust accepts `a**`, `(?x)` and `a{1001}`. [`analyze`] validates a pattern as Go does, and [`translate()`] converts
//! it for Rust's engine.

mod error;
mod parser;
mod properties;
mod scanner;
mod translate;

pub use error::Re2Error;
pub use parser::{MAX_NESTING_DEPTH, analyze};
pub use properties::PatternProperties;
pub use translate::{Translation, translate};
