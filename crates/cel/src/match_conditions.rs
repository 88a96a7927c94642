//! The `matchConditions` of a policy or a validation.

use mcpg_policies::Rule;
use mcpg_policies::rules::custom_rules::Lookup;
use mcpg_policies::value::Node;

use crate::compile::Compiler;
use crate::evaluation::{Evaluation, EvaluationError};
use crate::program::Program;

/// Each condition, with its name. That of an unnamed one is its expression.
pub(crate) struct MatchConditions(Vec<(String, Program)>);

impl MatchConditions {
    /// Compiles the `matchConditions` of `parent`. Errors are recorded in `compiler`.
    pub(crate) fn compile(parent: Node, compiler: &mut Compiler) -> Self {
        let compile_condition = |condition: Node| {
            let expression = condition.get("expression");
            (condition.get("name").as_str().unwrap_or(expression.str_or_empty()).into(), compiler.compile(expression))
        };
        MatchConditions(parent.get("matchConditions").items().map(compile_condition).collect())
    }

    pub(crate) fn reads_input(&self, name: &str) -> bool {
        self.0.iter().any(|(_, program)| program.reads_input(name))
    }

    /// Returns whether every condition of `rules` is true. As in Kubernetes, a false one overrides the error of
    /// another.
    pub(crate) fn evaluate(&self, evaluation: &mut Evaluation, rules: &[Rule]) -> Result<bool, EvaluationError> {
        let mut first_error = None;
        // A failed lookup is reported at once, so the conditions that make none come first.
        let select_conditions = |makes_lookup| {
            self.0.iter().filter(move |(_, program)| {
                Lookup::ALL.iter().any(|lookup| program.reads_input(lookup.identifier())) == makes_lookup
            })
        };
        for (name, program) in select_conditions(false).chain(select_conditions(true)) {
            evaluation.bind_lookups(rules, program)?;
            match evaluation.evaluate_condition(program) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(cause) => {
                    _ = first_error.get_or_insert_with(|| EvaluationError::MatchCondition(name.clone(), cause))
                }
            }
        }
        first_error.map_or(Ok(true), Err)
    }
}
