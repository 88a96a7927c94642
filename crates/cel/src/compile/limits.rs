//! The limits on the size of expressions. Settings that exceed one are rejected.

/// The maximum length of one expression, in bytes.
pub const MAX_EXPRESSION_LEN: usize = 16 * 1024;

/// The maximum length of all expressions together, in bytes. Every request compiles all of them.
pub const MAX_TOTAL_LEN: usize = 128 * 1024;

/// The maximum nesting depth of parentheses, square brackets and braces.
pub const MAX_BRACKET_DEPTH: usize = 32;

/// The maximum number of `?:` operators in one expression.
pub const MAX_CONDITIONAL_COUNT: usize = 100;

/// The maximum number of operators, field selections, indexes and calls in one expression. `&&` and `||` are not
/// counted, because the parser does not build a chain from them.
pub const MAX_OPERATOR_COUNT: usize = 1000;

/// The maximum depth of an expression's syntax tree, including the trees of the variables that it reads.
pub const MAX_TREE_DEPTH: usize = 100;
