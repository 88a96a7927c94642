//! The output of compilation.

use std::collections::HashMap;

use cel::IdedExpr;

use crate::library::RegexCache;

/// One compiled expression.
#[derive(Debug, Default)]
pub(crate) struct Program {
    /// The text of the expression.
    pub(crate) source: String,
    /// The lowered syntax tree.
    pub(crate) expression: IdedExpr,
    /// The cost of one evaluation, excluding loop iterations and the costs that depend on operands.
    pub(crate) base_cost: usize,
    /// The inputs that the expression reads, directly or through a variable.
    pub(crate) read_inputs: Vec<&'static str>,
    /// The depth of the syntax tree, including the trees of the variables that it reads.
    pub(crate) depth: usize,
}

impl Program {
    pub(crate) fn reads_input(&self, name: &str) -> bool {
        self.read_inputs.contains(&name)
    }

    /// Records that the expression reads the input `name`.
    pub(crate) fn add_input(&mut self, name: &'static str) {
        if !self.reads_input(name) {
            self.read_inputs.push(name);
        }
    }
}

/// The data that all programs of one settings object share.
#[derive(Default)]
pub(crate) struct CompilationUnit {
    /// The program of each variable, in order of definition.
    pub(crate) variables: Vec<Program>,
    /// The index in `variables` of each name.
    pub(crate) variable_indexes: HashMap<String, usize>,
    /// The regular expressions that appear as string literals.
    pub(crate) regexes: RegexCache,
}
