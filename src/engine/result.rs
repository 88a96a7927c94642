//! The output of an evaluation.

use std::fmt;

use super::{Finding, builtin};
use crate::settings::Level;
use crate::value::{FieldPath, Value};

/// The findings and mutations for one request. The default admits the request unchanged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EvaluationResult {
    /// The denials and then the warnings, each sorted by path.
    pub findings: Vec<Finding>,
    /// The number of denials beyond the policy's finding limit.
    pub omitted_denial_count: usize,
    /// The number of warnings beyond the policy's finding limit.
    pub omitted_warning_count: usize,
    /// Empty if the request is denied.
    pub mutations: Vec<Mutation>,
    /// The key and the value of each audit annotation that a custom policy sets.
    pub audit_annotations: Vec<(String, String)>,
}

/// A field that a mutating module sets.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutation {
    pub path: FieldPath,
    pub value: Value<'static>,
}

impl EvaluationResult {
    /// Returns the denial of a request from which no object can be read, for the given `cause`.
    pub fn malformed_request(cause: impl fmt::Display) -> Self {
        let message = format!("the request cannot be read: {cause}");
        Finding::new(builtin::MALFORMED, FieldPath::default(), message, "Send a Kubernetes admission request.").into()
    }

    pub fn is_admitted(&self) -> bool {
        !self.findings.iter().any(Finding::is_denial)
    }

    pub fn findings_at_level(&self, level: Level) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.level == level)
    }

    /// Applies the mutations to `object`. All other fields keep their values.
    pub fn apply_mutations(&self, object: &mut Value) {
        for mutation in &self.mutations {
            object.set(&mutation.path, mutation.value.clone());
        }
    }
}

impl From<Finding> for EvaluationResult {
    fn from(finding: Finding) -> Self {
        EvaluationResult { findings: vec![finding], ..EvaluationResult::default() }
    }
}
