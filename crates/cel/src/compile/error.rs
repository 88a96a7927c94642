//! The errors of compilation. Each message is a sentence that follows the path of a setting.

use std::fmt;

use cel::ExecutionError;
use mcpg_policies::display::{DidYouMean, Quoted, Sanitized};

use super::limits::{
    MAX_BRACKET_DEPTH, MAX_CONDITIONAL_COUNT, MAX_EXPRESSION_LEN, MAX_OPERATOR_COUNT, MAX_TOTAL_LEN, MAX_TREE_DEPTH,
};
use crate::error::format_error;

/// An invalid expression or variable definition.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CompileError {
    #[error("{location}: {error}")]
    Expression { location: Location, error: Box<ExpressionError> },
    /// A call is invalid, and so is its receiver.
    #[error("{receiver_error} {call_error}")]
    Chained { receiver_error: Box<CompileError>, call_error: Box<ExpressionError> },
    #[error(
        "the expressions up to this one are longer than {MAX_TOTAL_LEN} bytes. Split them across several policies."
    )]
    TotalLenExceeded,
    #[error("{} is not a CEL identifier. Use letters, digits and underscores.", Quoted(.0))]
    InvalidVariableName(String),
    #[error("an earlier variable is named {}. Give each variable a unique name.", Quoted(.0))]
    DuplicateVariable(String),
}

/// An error in the text of an expression.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ExpressionError {
    #[error("the expression is too long (more than {MAX_EXPRESSION_LEN} bytes). Move parts of it into variables.")]
    TooLong,
    #[error("brackets are nested too deeply (more than {MAX_BRACKET_DEPTH} levels). Move parts into variables.")]
    BracketsTooDeep,
    #[error(
        "the expression is too deep (more than {MAX_CONDITIONAL_COUNT} conditionals). Move parts of it into variables."
    )]
    TooManyConditionals,
    #[error("the expression is too long (more than {MAX_OPERATOR_COUNT} operators). Move parts of it into variables.")]
    TooManyOperators,
    #[error(
        "the expression is too deep (more than {MAX_TREE_DEPTH} levels, including the variables that it reads). Split \
         it into several validations."
    )]
    TreeTooDeep,

    /// A syntax error, with the parser's description.
    #[error("{}.", Sanitized(.0))]
    Syntax(String),
    /// A syntax error that the parser does not describe.
    #[error("the expression has a syntax error.")]
    UnspecifiedSyntax,
    #[error("{}.", format_error(.0))]
    InvalidRegex(ExecutionError),

    #[error("there is no type {}. Use a map.", Quoted(.0))]
    UnknownType(String),
    #[error("there is no identifier {}.{}", Quoted(.name), suggest_name(.name, .known_names))]
    UnknownIdentifier { name: String, known_names: Vec<String> },
    #[error("{} is not available in custom rules. {help}", Quoted(.name))]
    UnsupportedIdentifier { name: &'static str, help: &'static str },
    #[error("\"variables\" is not a value. Read a single variable, as variables.name.")]
    VariablesUsedAsValue,
    #[error("there is no identifier {quoted}. Write variables.{0}.", quoted = Quoted(.0))]
    UnqualifiedVariable(String),
    #[error("no variable {} is defined before this expression.{}", Quoted(.name), suggest_name(.name, .known_names))]
    UndefinedVariable { name: String, known_names: Vec<String> },

    #[error(
        "there is no function {} in the CEL that custom rules support.{}",
        Quoted(.name),
        DidYouMean(.name, .known_names)
    )]
    UnknownFunction { name: String, known_names: Vec<&'static str> },
    /// An unknown function that is reported after an error in its receiver.
    #[error("There is no function {} either.", Quoted(.0))]
    UnknownChainedFunction(String),
    #[error("no overload of {} matches this call. Write {}.", Quoted(.name), .signatures.join(" or "))]
    WrongSignature { name: String, signatures: Vec<String> },
    #[error("the macro {} does not take these arguments. Write it like has(a.b) or list.all(x, x > 0).", Quoted(.0))]
    InvalidMacroArguments(String),
}

impl ExpressionError {
    pub(super) fn at(self, location: Location) -> CompileError {
        CompileError::Expression { location, error: Box::new(self) }
    }
}

/// A location in the text of an expression. Both numbers start at 1, and `column` counts characters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Location {
    pub(super) line: usize,
    pub(super) column: usize,
}

impl Location {
    pub(super) const START: Location = Location { line: 1, column: 1 };

    /// Returns the location of the byte at `offset` in `text`.
    pub(crate) fn from_offset(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Location { line, column }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

fn suggest_name(name: &str, known_names: &[String]) -> String {
    DidYouMean(name, &Vec::from_iter(known_names.iter().map(String::as_str))).to_string()
}
