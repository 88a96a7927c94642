//! Constructors for the nodes of the interpreter's syntax tree.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, ListExpr, LiteralValue, operators};

/// The identifier that the parser uses for the accumulator of a macro.
pub(super) const ACCUMULATOR: &str = "@result";

pub(super) fn build_node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

pub(super) fn build_identifier(name: &str) -> IdedExpr {
    build_node(Expr::Ident(name.into()))
}

pub(super) fn build_boolean(value: bool) -> IdedExpr {
    build_node(Expr::Literal(LiteralValue::Boolean(value.into())))
}

pub(super) fn build_int(value: usize) -> IdedExpr {
    build_node(Expr::Literal(LiteralValue::Int((value as i64).into())))
}

pub(super) fn build_string(value: String) -> IdedExpr {
    build_node(Expr::Literal(LiteralValue::String(value.into())))
}

pub(super) fn build_list(elements: Vec<IdedExpr>) -> IdedExpr {
    build_node(Expr::List(ListExpr::new(elements)))
}

pub(super) fn build_call(function: &str, args: Vec<IdedExpr>) -> IdedExpr {
    build_node(Expr::Call(CallExpr { func_name: function.into(), target: None, args }))
}

pub(super) fn build_method(target: IdedExpr, function: &str, args: Vec<IdedExpr>) -> IdedExpr {
    build_node(Expr::Call(CallExpr { func_name: function.into(), target: Some(target.into()), args }))
}

pub(super) fn build_conditional(condition: IdedExpr, if_true: IdedExpr, if_false: IdedExpr) -> IdedExpr {
    build_call(operators::CONDITIONAL, vec![condition, if_true, if_false])
}

/// Returns an expression that evaluates `result` with `variable` bound to `value`. CEL represents this as a
/// comprehension over an empty list.
pub(super) fn bind(variable: &str, value: IdedExpr, result: IdedExpr) -> IdedExpr {
    build_node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: build_list(Vec::new()),
        iter_var: "@unused".into(),
        iter_var2: None,
        accu_var: variable.into(),
        accu_init: value,
        loop_cond: build_boolean(false),
        loop_step: build_boolean(false),
        result,
    })))
}

pub(super) fn as_identifier(expression: &IdedExpr) -> Option<&str> {
    if let Expr::Ident(name) = &expression.expr { Some(name) } else { None }
}
