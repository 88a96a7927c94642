//! Describes evaluation errors to the user who submitted the object.

use cel::{ExecutionError, Value};
use mcpg_policies::display::{Quoted, Sanitized};

use crate::budget::{EXPRESSION_COST_LIMIT, REQUEST_COST_LIMIT};
use crate::values;

/// Returns the cause of `error`, sanitized for use in a finding.
pub(crate) fn format_error(error: &ExecutionError) -> String {
    use ExecutionError::*;
    let cause = match error {
        NoSuchKey(key) => format!("no such key {}", Quoted(key)),
        IterationBudgetExceeded { .. } => format!(
            "it exceeded the cost limit of {EXPRESSION_COST_LIMIT} for one rule, or {REQUEST_COST_LIMIT} for all rules"
        ),
        FunctionError { function, message } if function.is_empty() => message.clone(),
        FunctionError { function, message } => format!("{function}(): {message}"),
        UnexpectedType { got, want } => format!("expected {want}, but found {got}"),
        // The default messages of these errors contain entire values, which may be large or secret.
        UnsupportedBinaryOperator(operator, ..) => {
            format!("no such overload: the operands of {operator} differ in type or do not support it")
        }
        ValuesNotComparable(..) => "no such overload: these values cannot be compared".into(),
        UnsupportedKeyType(_) | UnsupportedIndex(..) => {
            "no such overload: this value cannot be a key or an index".into()
        }
        DuplicateKey(_) => "a map has a duplicate key".into(),
        IndexOutOfBounds(Value::Int(index)) => format!("index {index} is out of bounds"),
        DivisionByZero(_) | RemainderByZero(_) => "division by zero".into(),
        Overflow(..) => "integer overflow".into(),
        other => other.to_string(),
    };
    Sanitized(&cause).to_string()
}

/// Returns the help text of the finding for `error`.
pub(crate) fn error_help(error: &ExecutionError) -> &'static str {
    match error {
        ExecutionError::NoSuchKey(_) => {
            "Set the field. If it is optional, the rule should test it with has(a.b), or read it as a.?b.orValue(...)."
        }
        ExecutionError::IterationBudgetExceeded { .. } => {
            "Make the object smaller, or ask the rule's author to simplify it."
        }
        _ => "Correct the object, or ask the rule's author to handle this case.",
    }
}

/// Returns an equivalent error without operand values, which is cheap to clone on each read of a failed variable.
pub(crate) fn compact_error(error: ExecutionError) -> ExecutionError {
    if matches!(error, ExecutionError::NoSuchKey(_)) { error } else { values::custom_error(format_error(&error)) }
}
