//! The functions that expressions can call. Every call is charged for, whether this crate or the `cel` crate
//! implements the function.

mod access;
mod comparison;
mod format;
mod function;
mod go_url;
mod lists;
mod named_format;
mod quantity;
mod regex;
mod registry;
mod semver;
mod standard;
mod strings;
mod time;
mod time_zone;
mod upstream;
mod url;

pub(crate) use function::CallStyle;
pub(crate) use regex::RegexCache;
pub(crate) use registry::{
    DISPATCH_FUNCTION, Function, ResolveError, call_conversion, declare_dispatch_function, function_names,
    is_namespace, resolve_function,
};
