//! One item of a policy's `auditAnnotations`: its compilation and evaluation.

use cel::common::types::CelNull;
use mcpg_policies::display::Quoted;
use mcpg_policies::syntax::name::is_label_value;
use mcpg_policies::value::{FieldPath, Node};
use mcpg_policies::{AdmissionResponse, Level, Rule};

use crate::compile::Compiler;
use crate::evaluation::{Evaluation, EvaluationError};
use crate::program::Program;
use crate::values;

/// The length in bytes to which Kubernetes truncates a value.
const MAX_VALUE_LEN: usize = 10 * 1024;

#[derive(Debug, thiserror::Error)]
enum KeyError {
    #[error("{} is not an annotation key. Use at most 63 letters, digits, dots, hyphens and underscores.", Quoted(.0))]
    Invalid(String),
    #[error("the audit annotation {} lists downgraded denials. Use another key.", Quoted(.0))]
    Reserved(String),
}

pub(crate) struct AuditAnnotation {
    /// The id of the rule that reports an error of `value`.
    pub(crate) id: String,
    key: String,
    value: Program,
}

impl AuditAnnotation {
    /// Compiles `node`, whose id is `id_prefix` followed by its key. Errors are recorded in `compiler`.
    pub(crate) fn compile(id_prefix: &str, node: Node, compiler: &mut Compiler) -> Self {
        let key = compiler.parse_setting(node.get("key"), parse_key).unwrap_or_default();
        AuditAnnotation { id: format!("{id_prefix}{key}"), key, value: compiler.compile(node.get("valueExpression")) }
    }

    /// As in Kubernetes, an error denies the request regardless of `validationActions`.
    pub(crate) fn rule(&self) -> Rule<'_> {
        Rule::new(&self.id, Level::Deny).non_inheritable()
    }

    pub(crate) fn reads_input(&self, name: &str) -> bool {
        self.value.reads_input(name)
    }

    /// Reports `error` as a finding, unless errors are ignored. Returns whether it did.
    pub(crate) fn report_error(&self, evaluation: &mut Evaluation, error: &EvaluationError) -> bool {
        evaluation.report_error(self.rule(), &self.value, &FieldPath::default(), error)
    }

    /// Adds the annotation to the result, or reports why it has no value.
    pub(crate) fn publish(&self, evaluation: &mut Evaluation) {
        match self.evaluate_value(evaluation) {
            Ok(value) if value.is_empty() => {}
            Ok(value) => evaluation.checker.add_audit_annotation(&self.key, value),
            Err(error) => _ = self.report_error(evaluation, &error),
        }
    }

    /// Returns the trimmed and truncated value, which is empty for null.
    fn evaluate_value(&self, evaluation: &mut Evaluation) -> Result<String, EvaluationError> {
        evaluation.bind_lookups(&[self.rule()], &self.value)?;
        let value = evaluation.evaluate(&self.value).map_err(EvaluationError::Expression)?;
        if value.downcast_ref::<CelNull>().is_some() {
            return Ok(String::new());
        }
        let text = values::as_str(&*value).map_err(EvaluationError::Expression)?.trim();
        Ok(text[..text.floor_char_boundary(MAX_VALUE_LEN)].into())
    }
}

fn parse_key(text: &str) -> Result<String, KeyError> {
    match text {
        _ if AdmissionResponse::DOWNGRADE_KEYS.contains(&text) => Err(KeyError::Reserved(text.into())),
        _ if is_label_value(text) => Ok(text.into()),
        _ => Err(KeyError::Invalid(text.into())),
    }
}
