//! The bindings of the identifiers that expressions can read.

use std::sync::{Arc, LazyLock, OnceLock};

use cel::common::traits::Indexer;
use cel::common::types::{self, Kind, Type};
use cel::common::value::{CowVal, Val};
use cel::{Context, Env, ExecutionError};
use mcpg_policies::rules::custom_rules::{Lookup, PARAMS};
use mcpg_policies::value::Value;

use crate::program::Program;
use crate::values::{self, BoxedVal, EvalResult, impl_operator};
use crate::{budget, error, lazy_value, library};

/// The identifiers that [`Activation::bind`] accepts.
pub(crate) const INPUT_NAMES: [&str; 7] = [
    "object",
    "oldObject",
    "request",
    PARAMS.key,
    Lookup::Gateway.identifier(),
    Lookup::Namespace.identifier(),
    Lookup::Tenant.identifier(),
];
/// The identifier through which expressions read the user's variables.
pub(crate) const VARIABLES: &str = "variables";

/// The types that an expression can refer to by name, as in `type(x) == string`.
pub(crate) static NAMED_TYPES: [Type; 15] = [
    types::BOOL_TYPE,
    types::BYTES_TYPE,
    types::DOUBLE_TYPE,
    types::DURATION_TYPE,
    types::INT_TYPE,
    types::LIST_TYPE,
    types::MAP_TYPE,
    types::NULL_TYPE,
    types::OPTIONAL_TYPE,
    types::STRING_TYPE,
    types::TIMESTAMP_TYPE,
    types::TYPE_TYPE,
    types::UINT_TYPE,
    Type::simple_type(Kind::Opaque, "net.CIDR"),
    Type::simple_type(Kind::Opaque, "net.IP"),
];

static INTERPRETER_ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::default();
    // As in Kubernetes, the last entry with a key in a map literal replaces the earlier ones.
    env.set_error_on_duplicate_map_keys(false);
    NAMED_TYPES.iter().try_for_each(|cel_type| env.add_type(cel_type.to_owned())).expect("the types are distinct");
    library::declare_dispatch_function(&mut env).expect("the overloads are distinct");
    Arc::new(env)
});

/// The inputs and variables for evaluating expressions on one object.
///
/// It is also the CEL value of `variables`. Indexing it evaluates the variable at that index, and caches the result.
#[derive(Clone, Debug)]
pub(crate) struct Activation<'v>(Arc<ActivationState<'v>>);

#[derive(Debug)]
struct ActivationState<'v> {
    /// In the order of [`INPUT_NAMES`].
    inputs: [OnceLock<&'v Value<'v>>; INPUT_NAMES.len()],
    variables: Vec<(&'v Program, OnceLock<Result<BoxedVal<'v>, ExecutionError>>)>,
}

impl<'v> Activation<'v> {
    /// Creates an activation without inputs.
    pub(crate) fn new(variables: &'v [Program]) -> Self {
        let variables = variables.iter().map(|program| (program, OnceLock::new())).collect();
        Activation(Arc::new(ActivationState { inputs: Default::default(), variables }))
    }

    /// Sets the input `name` to `value`, unless it is bound already.
    pub(crate) fn bind(&self, name: &str, value: &'v Value<'v>) {
        self.get_input(name).get_or_init(|| value);
    }

    pub(crate) fn is_bound(&self, name: &str) -> bool {
        self.get_input(name).get().is_some()
    }

    fn get_input(&self, name: &str) -> &OnceLock<&'v Value<'v>> {
        &self.0.inputs[INPUT_NAMES.iter().position(|&input| input == name).expect("the name is that of an input")]
    }

    /// Evaluates `program`. Every input that it reads must be bound.
    pub(crate) fn evaluate(&self, program: &Program) -> Result<BoxedVal<'v>, ExecutionError> {
        let convert_input = |&name: &&'static str| Some((name, lazy_value::to_cel_value(self.get_input(name).get()?)));
        let inputs = program.read_inputs.iter().filter_map(convert_input);
        run_program(program, inputs.chain([(VARIABLES, Box::new(self.clone()) as BoxedVal)]))
    }
}

/// Evaluates `program` with the value of each identifier in `bindings`.
pub(crate) fn run_program<'v>(
    program: &Program,
    bindings: impl Iterator<Item = (&'static str, BoxedVal<'v>)>,
) -> Result<BoxedVal<'v>, ExecutionError> {
    budget::charge(program.base_cost)?;
    let mut context = Context::with_env(Arc::clone(&INTERPRETER_ENV));
    for (name, value) in bindings {
        context.add_variable_as_val(name, value);
    }
    cel::Value::resolve_val(&program.expression, &context).and_then(values::into_owned_charged)
}

impl<'v> Val for Activation<'v> {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        &types::DYN_TYPE
    }

    impl_operator!(as_indexer: Indexer);

    fn clone_as_boxed<'w>(&self) -> BoxedVal<'w>
    where
        Self: 'w,
    {
        Box::new(self.clone())
    }
}

impl Indexer for Activation<'_> {
    fn get<'b, 'w>(&'b self, index: &dyn Val) -> EvalResult<'b, 'w>
    where
        Self: 'w,
    {
        let (program, cached_result) = &self.0.variables[values::as_int(index)? as usize];
        let result = match cached_result.get() {
            Some(result) => result,
            None => {
                let result = self.evaluate(program).map_err(error::compact_error);
                // A cost limit error is not cached, because the next validation has its own limit.
                budget::charge(0)?;
                cached_result.get_or_init(|| result)
            }
        };
        result.as_ref().map(|value| CowVal::Borrowed(value.as_ref() as _)).map_err(Clone::clone)
    }

    fn steal<'w>(self: Box<Self>, index: &dyn Val) -> Result<BoxedVal<'w>, ExecutionError>
    where
        Self: 'w,
    {
        self.get(index).and_then(values::into_owned_charged)
    }
}
