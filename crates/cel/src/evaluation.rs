//! Evaluates the expressions of one group of rules on one request, and looks up the objects that they read.

use cel::ExecutionError;
use cel::common::types::CelBool;
use mcpg_policies::display::Quoted;
use mcpg_policies::rules::custom_rules::{Lookup, Lookups};
use mcpg_policies::value::FieldPath;
use mcpg_policies::{Checker, Rule};

use crate::activation::Activation;
use crate::budget::CostBudget;
use crate::error::{error_help, format_error};
use crate::program::{CompilationUnit, Program};
use crate::read_fields::identify_read_fields;
use crate::values::BoxedVal;
use crate::{field_path, values};

/// The state of evaluating one group of rules with one tenant.
pub(crate) struct Evaluation<'e, 'c, 'v> {
    pub(crate) checker: &'e mut Checker<'c>,
    pub(crate) activation: Activation<'v>,
    pub(crate) unit: &'v CompilationUnit,
    pub(crate) lookups: &'v Lookups,
    /// Which of the tenants that list the namespace is `tenant`.
    pub(crate) tenant_index: usize,
    pub(crate) budget: &'e mut CostBudget,
    /// Whether the group has `failurePolicy: Ignore`.
    pub(crate) ignores_errors: bool,
}

/// Why a rule has no result.
pub(crate) enum EvaluationError {
    /// A lookup failed. It has been reported.
    Lookup,
    Expression(ExecutionError),
    /// The match condition with this name could not be evaluated.
    MatchCondition(String, ExecutionError),
}

impl<'v> Evaluation<'_, '_, 'v> {
    /// Looks up the objects that `program` reads, for `rules`.
    pub(crate) fn bind_lookups(&mut self, rules: &[Rule], program: &Program) -> Result<(), EvaluationError> {
        for lookup in Lookup::ALL {
            let name = lookup.identifier();
            if program.reads_input(name) && !self.activation.is_bound(name) {
                let rules: Vec<_> = rules.iter().map(|rule| rule.warn_only_if(self.ignores_errors)).collect();
                let value = self.lookups.find_value(self.checker, &rules, lookup, self.tenant_index);
                self.activation.bind(name, value.ok_or(EvaluationError::Lookup)?);
            }
        }
        Ok(())
    }

    /// Returns the value of `program`, whose lookups must be [bound](Self::bind_lookups).
    pub(crate) fn evaluate(&mut self, program: &Program) -> Result<BoxedVal<'v>, ExecutionError> {
        self.budget.run(|| self.activation.evaluate(program))
    }

    /// Like [`evaluate`](Self::evaluate), for a `program` that must return a boolean.
    pub(crate) fn evaluate_condition(&mut self, program: &Program) -> Result<bool, ExecutionError> {
        Ok(*values::downcast::<CelBool>(&*self.evaluate(program)?, "bool")?.inner())
    }

    /// Reports a finding of `rule`, whose expression is `program`, at `path`.
    pub(crate) fn report(&mut self, rule: Rule, program: &Program, path: &FieldPath, message: &str, help: &str) {
        let (unit, request) = (self.unit, self.checker.request());
        field_path::with_node(path, |node| {
            let build_violation = || identify_read_fields(program, unit, request);
            self.checker.report(rule, node, format_args!("{message}"), format_args!("{help}"), &build_violation);
        });
    }

    /// Reports `error` as a finding of `rule` at `path`, unless errors are ignored. Returns whether it was reported.
    pub(crate) fn report_error(
        &mut self,
        rule: Rule,
        program: &Program,
        path: &FieldPath,
        error: &EvaluationError,
    ) -> bool {
        let (subject, cause) = match error {
            _ if self.ignores_errors => return false,
            EvaluationError::Lookup => return false,
            EvaluationError::Expression(cause) => ("the rule".into(), cause),
            EvaluationError::MatchCondition(name, cause) => (format!("the match condition {}", Quoted(name)), cause),
        };
        self.report(
            rule,
            program,
            path,
            &format!("{subject} could not be evaluated: {}", format_error(cause)),
            error_help(cause),
        );
        true
    }
}
