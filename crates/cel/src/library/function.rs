//! The definition of a library function.

use std::ops::RangeInclusive;

use crate::values::{Args, EvalResult};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CallStyle {
    /// `name(arguments)`
    Global,
    /// `receiver.name(arguments)`
    Method,
}

/// One overload of a function.
pub(super) struct FunctionSpec {
    /// A name that starts with `@` is internal: only the compiler can call the function.
    pub(super) name: &'static str,
    pub(super) style: CallStyle,
    /// The accepted numbers of arguments, excluding the receiver.
    pub(super) arity: RangeInclusive<usize>,
    pub(super) body: FunctionBody,
}

type Implementation = for<'b, 'v> fn(Args<'b, 'v>) -> EvalResult<'b, 'v>;

/// The implementation of a function, and how it is charged for.
pub(super) enum FunctionBody {
    /// The `cel` crate's function of the same name. Its cost is that of reading its operands.
    Upstream,
    /// The dispatcher charges for reading the operands, and the implementation charges for any additional work.
    Metered(Implementation),
    /// The implementation reads only part of its operands, and charges for that part itself.
    SelfMetered(Implementation),
}

impl FunctionSpec {
    /// Returns an example call for each accepted number of arguments, such as `x.split(a, b)`.
    pub(super) fn format_signatures(&self) -> impl Iterator<Item = String> {
        let receiver = if self.style == CallStyle::Method { "x." } else { "" };
        self.arity.clone().map(move |count| format!("{receiver}{}({})", self.name, ["a", "b", "c"][..count].join(", ")))
    }
}

/// Defines a function in [`CallStyle::Global`].
pub(super) const fn global(name: &'static str, arity: RangeInclusive<usize>, body: FunctionBody) -> FunctionSpec {
    FunctionSpec { name, style: CallStyle::Global, arity, body }
}

/// Defines a function in [`CallStyle::Method`].
pub(super) const fn method(name: &'static str, arity: RangeInclusive<usize>, body: FunctionBody) -> FunctionSpec {
    FunctionSpec { name, style: CallStyle::Method, arity, body }
}
