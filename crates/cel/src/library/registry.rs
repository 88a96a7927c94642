//! The table of all functions: resolves calls at compile time, and dispatches them at run time.

use std::borrow::Cow;

use cel::common::types::DYN_TYPE;
use cel::common::value::CowVal;
use cel::{DeclarationError, Env, ExecutionError};

use super::function::{CallStyle, FunctionBody, FunctionSpec};
use super::upstream::call_upstream;
use super::{access, comparison, format, lists, named_format, quantity, regex, semver, standard, strings, time, url};
use crate::budget;
use crate::values::{self, Args, BoxedVal, EvalResult};

/// The only function that is declared to the interpreter. Its last argument is the [id](Function::id) of the library
/// function to call.
pub(crate) const DISPATCH_FUNCTION: &str = "@call";

/// A receiver and three arguments.
const MAX_OPERAND_COUNT: usize = 4;

const LIBRARIES: [&[FunctionSpec]; 12] = [
    access::FUNCTIONS,
    standard::FUNCTIONS,
    strings::FUNCTIONS,
    format::FUNCTIONS,
    lists::FUNCTIONS,
    regex::FUNCTIONS,
    quantity::FUNCTIONS,
    semver::FUNCTIONS,
    comparison::FUNCTIONS,
    time::FUNCTIONS,
    url::FUNCTIONS,
    named_format::FUNCTIONS,
];

/// A reference to an overload in [`LIBRARIES`].
#[derive(Clone, Copy)]
pub(crate) struct Function {
    library_index: usize,
    spec_index: usize,
}

/// The reason that a call matches no function.
#[derive(Debug)]
pub(crate) enum ResolveError {
    UnknownName,
    /// The function exists, but only with the given `signatures`.
    WrongSignature {
        signatures: Vec<String>,
    },
}

impl Function {
    /// Returns the integer that identifies this overload in a lowered expression.
    pub(crate) fn id(self) -> usize {
        self.spec_index * LIBRARIES.len() + self.library_index
    }

    /// Returns whether the second operand is a regular expression.
    pub(crate) fn takes_pattern(self) -> bool {
        regex::FUNCTIONS.iter().any(|spec| spec.name == self.spec().name)
    }

    fn from_id(id: usize) -> Self {
        Function { library_index: id % LIBRARIES.len(), spec_index: id / LIBRARIES.len() }
    }

    fn spec(self) -> &'static FunctionSpec {
        &LIBRARIES[self.library_index][self.spec_index]
    }

    fn iter_all() -> impl Iterator<Item = Function> {
        (0..LIBRARIES.len()).flat_map(|library_index| {
            (0..LIBRARIES[library_index].len()).map(move |spec_index| Function { library_index, spec_index })
        })
    }
}

/// Returns the overload of `name` that has `style` and accepts `arg_count` arguments, excluding the receiver.
pub(crate) fn resolve_function(name: &str, style: CallStyle, arg_count: usize) -> Result<Function, ResolveError> {
    let overloads = || Function::iter_all().filter(|function| function.spec().name == name);
    let is_match = |function: &Function| function.spec().style == style && function.spec().arity.contains(&arg_count);
    overloads().find(is_match).ok_or_else(|| {
        let signatures: Vec<_> = overloads().flat_map(|function| function.spec().format_signatures()).collect();
        if signatures.is_empty() { ResolveError::UnknownName } else { ResolveError::WrongSignature { signatures } }
    })
}

/// Returns the name of each overload that is not internal.
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    Function::iter_all().map(|function| function.spec().name).filter(|name| !name.starts_with('@'))
}

/// Returns whether the name of a function starts with `namespace` and a dot, as `sets.contains` does for `sets`.
pub(crate) fn is_namespace(namespace: &str) -> bool {
    function_names().any(|name| name.strip_prefix(namespace).is_some_and(|rest| rest.starts_with('.')))
}

/// Declares [`DISPATCH_FUNCTION`] in `env`, with one overload for each number of operands.
pub(crate) fn declare_dispatch_function(env: &mut Env) -> Result<(), DeclarationError> {
    (0..=MAX_OPERAND_COUNT).try_for_each(|operand_count| {
        let signature: Vec<_> = (0..=operand_count).map(|_| DYN_TYPE).collect();
        env.add_overload(DISPATCH_FUNCTION, &operand_count.to_string(), signature, dispatch_call)
    })
}

/// Calls the global function `name`, which must exist, with the one argument `text`.
pub(crate) fn call_conversion<'v>(name: &str, text: Cow<'v, str>) -> Result<BoxedVal<'v>, ExecutionError> {
    let function = resolve_function(name, CallStyle::Global, 1).expect("the library defines every conversion");
    dispatch_call(vec![values::wrap_string(text)?, values::wrap_int(function.id() as i64)?]).map(CowVal::into_owned)
}

fn dispatch_call<'b, 'v>(mut args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let function_id = args.pop().ok_or(ExecutionError::MissingArgumentOrTarget)?;
    let spec = Function::from_id(values::as_int(&*function_id)? as usize).spec();
    let charge_for_operands = |args: &[CowVal]| args.iter().try_for_each(|arg| budget::charge_for_value(&**arg));
    match spec.body {
        FunctionBody::Upstream => charge_for_operands(&args).and_then(|()| call_upstream(spec.name, spec.style, args)),
        FunctionBody::Metered(implementation) => charge_for_operands(&args).and_then(|()| implementation(args)),
        FunctionBody::SelfMetered(implementation) => implementation(args),
    }
}
