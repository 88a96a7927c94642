//! Calls of the functions that the `cel` crate implements.

use std::sync::LazyLock;

use cel::{Env, extensions};

use super::function::CallStyle;
use crate::values::{self, Args, EvalResult};

/// The `cel` crate's functions. They are registered on the first call, because many expressions use none of them.
static UPSTREAM_ENV: LazyLock<Env> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    let libraries = [extensions::strings, extensions::lists, extensions::encoders, extensions::network];
    libraries.iter().try_for_each(|register| register(&mut env)).expect("the extensions have distinct overloads");
    env
});

/// Calls the overload of the `cel` crate's function `name` that accepts `args`. The caller charges for the call.
pub(super) fn call_upstream<'b, 'v>(name: &str, style: CallStyle, args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    match UPSTREAM_ENV.function(name).and_then(|function| function.find_overload(style == CallStyle::Method, &args)) {
        Some(overload) => overload(args),
        None => {
            let type_names: Vec<_> = args.iter().map(|arg| arg.get_type().name()).collect();
            Err(values::custom_error(format!("no such overload: {name}({})", type_names.join(", "))))
        }
    }
}
