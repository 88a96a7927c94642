//! The macros that Kubernetes adds to CEL. The Pratt parser expands only the standard macros.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, MapExpr, operators};

use super::ast::{
    ACCUMULATOR, as_identifier, bind, build_boolean, build_call, build_conditional, build_identifier, build_int,
    build_list, build_method, build_node,
};

/// The interpreter's internal function that inserts entries into a map accumulator.
pub(super) const MAP_INSERT: &str = "cel.@mapInsert";

/// The names of all macros, including the standard ones.
pub(super) const MACRO_NAMES: [&str; 13] = [
    "all",
    "exists",
    "existsOne",
    "exists_one",
    "filter",
    "has",
    "map",
    "optFlatMap",
    "optMap",
    "sortBy",
    "transformList",
    "transformMap",
    "transformMapEntry",
];

/// The identifier that is bound to the receiver of a macro, so that the receiver is evaluated only once.
const TARGET: &str = "@target";

/// Returns the expansion of `call`, or `None` if it is not a call of one of these macros. An expansion moves the
/// receiver and arguments out of `call`.
pub(crate) fn expand_macro(call: &mut CallExpr) -> Option<IdedExpr> {
    let CallExpr { func_name: function, target: Some(target), args } = call else { return None };
    let variable_name = |index: usize| args.get(index).and_then(as_identifier).map(String::from);
    let (first_variable, second_variable) = (variable_name(0), variable_name(1));
    let mut take_target = || std::mem::take(&mut **target);
    Some(match (function.as_str(), args.len()) {
        // These must evaluate their argument lazily. For a literal that makes no difference, so it stays a call.
        ("or" | "orValue", 1) if !matches!(args[0].expr, Expr::Literal(_)) => {
            let is_none = build_method(build_identifier(TARGET), "@isNone", Vec::new());
            // The call never returns its argument here.
            let otherwise = build_method(build_identifier(TARGET), function, vec![build_boolean(false)]);
            bind(TARGET, take_target(), build_conditional(is_none, args.pop()?, otherwise))
        }
        ("optMap" | "optFlatMap", 2) => {
            let mapped = bind(&first_variable?, unwrap_target(), args.pop()?);
            let if_some = if function == "optMap" { call_optional("of", vec![mapped]) } else { mapped };
            match_optional(take_target(), if_some, call_optional("none", Vec::new()))
        }
        ("sortBy", 2) => {
            let keys = build_comprehension(
                "transformList",
                build_identifier(TARGET),
                (first_variable?, None),
                None,
                args.pop()?,
            );
            bind(TARGET, take_target(), build_method(build_identifier(TARGET), "@sortByAssociatedKeys", vec![keys]))
        }
        ("all" | "exists" | "existsOne" | "exists_one", 3)
        | ("transformList" | "transformMap" | "transformMapEntry", 3 | 4) => {
            let (first_variable, second_variable) =
                first_variable.zip(second_variable).filter(|(first, second)| first != second)?;
            let (body, filter) = (args.pop()?, args.drain(2..).next());
            build_comprehension(function, take_target(), (first_variable, Some(second_variable)), filter, body)
        }
        _ => return None,
    })
}

fn call_optional(function: &str, args: Vec<IdedExpr>) -> IdedExpr {
    build_method(build_identifier("optional"), function, args)
}

fn unwrap_target() -> IdedExpr {
    build_method(build_identifier(TARGET), "value", Vec::new())
}

fn match_optional(target: IdedExpr, if_some: IdedExpr, if_none: IdedExpr) -> IdedExpr {
    bind(
        TARGET,
        target,
        build_conditional(build_method(build_identifier(TARGET), "hasValue", Vec::new()), if_some, if_none),
    )
}

/// Builds the loop of the macro `function`. It has the same structure as the standard macros, which the interpreter
/// recognizes and evaluates without copying the accumulator.
fn build_comprehension(
    function: &str,
    iter_range: IdedExpr,
    (iter_var, iter_var2): (String, Option<String>),
    filter: Option<IdedExpr>,
    body: IdedExpr,
) -> IdedExpr {
    let accumulator = || build_identifier(ACCUMULATOR);
    let accumulate = |operator, operand| build_call(operator, vec![accumulator(), operand]);
    let not_strictly_false = |condition| build_call(operators::NOT_STRICTLY_FALSE, vec![condition]);
    let empty_map = || build_node(Expr::Map(MapExpr::default()));
    let (mut loop_cond, mut result) = (build_boolean(true), accumulator());
    let (accu_init, loop_step) = match function {
        "all" => {
            loop_cond = not_strictly_false(accumulator());
            (build_boolean(true), accumulate(operators::LOGICAL_AND, body))
        }
        "exists" => {
            loop_cond = not_strictly_false(build_call(operators::LOGICAL_NOT, vec![accumulator()]));
            (build_boolean(false), accumulate(operators::LOGICAL_OR, body))
        }
        "transformList" => (build_list(Vec::new()), accumulate(operators::ADD, build_list(vec![body]))),
        "transformMap" => (empty_map(), build_call(MAP_INSERT, vec![accumulator(), build_identifier(&iter_var), body])),
        "transformMapEntry" => (empty_map(), accumulate(MAP_INSERT, body)),
        _ => {
            result = accumulate(operators::EQUALS, build_int(1));
            (build_int(0), build_conditional(body, accumulate(operators::ADD, build_int(1)), accumulator()))
        }
    };
    let loop_step = match filter {
        Some(filter) => build_conditional(filter, loop_step, accumulator()),
        None => loop_step,
    };
    let accu_var = ACCUMULATOR.into();
    let comprehension =
        ComprehensionExpr { iter_range, iter_var, iter_var2, accu_var, accu_init, loop_cond, loop_step, result };
    build_node(Expr::Comprehension(Box::new(comprehension)))
}
