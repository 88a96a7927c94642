//! One entry of the `validations` setting: its compilation and evaluation.

use mcpg_policies::display::{DidYouMean, Quoted, Sanitized};
use mcpg_policies::model::MCPG_RESOURCES;
use mcpg_policies::settings::CUSTOM_PREFIX;
use mcpg_policies::value::{FieldPath, Node};
use mcpg_policies::{GroupVersionKind, Level, Rule};

use crate::compile::Compiler;
use crate::evaluation::{Evaluation, EvaluationError};
use crate::match_conditions::MatchConditions;
use crate::program::Program;
use crate::{field_path, values};

const MAX_ID_LEN: usize = 100;

/// An invalid field of a validation, other than an expression.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ValidationError {
    #[error(
        "{} is not a valid id for a custom rule. Start it with \"{CUSTOM_PREFIX}\", and use at most {MAX_ID_LEN} \
         letters, digits, dots, hyphens, slashes and underscores.",
        Quoted(.0)
    )]
    InvalidId(String),
    #[error("an earlier validation has the id {}. Give each validation a unique id.", Quoted(.0))]
    DuplicateId(String),
    #[error("MCPG has no kind {}.{}", Quoted(.0), DidYouMean(.0, &list_mcpg_kinds()))]
    UnknownMcpgKind(String),
    #[error("{} is not a kind. Write it like Deployment, or with its group like apps/Deployment.", Quoted(.0))]
    InvalidKind(String),
    #[error(
        "{} is not a field path. Write it like spec.entries[0].id or metadata.labels['example.com/team'].",
        Quoted(.0)
    )]
    InvalidFieldPath(String),
}

/// A compiled custom rule.
pub(crate) struct Validation {
    pub(crate) id: String,
    level: Level,
    /// The kinds to evaluate. If it is empty, every kind is evaluated.
    kinds: Vec<KindSelector>,
    match_conditions: MatchConditions,
    field_path: FieldPath,
    condition: Program,
    message: String,
    message_expression: Option<Program>,
}

/// An entry of `kinds`.
struct KindSelector {
    /// `None` matches every group.
    group: Option<String>,
    kind: String,
}

impl Validation {
    /// Compiles `node`, which is an item of `validations`. Errors are recorded in `compiler`.
    pub(crate) fn compile(node: Node, default_id: String, default_level: Level, compiler: &mut Compiler) -> Self {
        let (expression, message_expression) = (node.get("expression"), node.get("messageExpression"));
        let default_message =
            || format!("failed expression: {}", Vec::from_iter(expression.str_or_empty().split_whitespace()).join(" "));
        Validation {
            id: compiler.parse_setting(node.get("id"), parse_id).unwrap_or(default_id),
            level: Level::from_name(node.get("level").str_or_empty()).unwrap_or(default_level),
            kinds: node.get("kinds").items().filter_map(|kind| compiler.parse_setting(kind, parse_kind)).collect(),
            match_conditions: MatchConditions::compile(node, compiler),
            field_path: compiler.parse_setting(node.get("fieldPath"), parse_field_path).unwrap_or_default(),
            condition: compiler.compile(expression),
            message: node.get("message").non_blank_str().map_or_else(default_message, String::from),
            message_expression: message_expression.non_blank_str().map(|_| compiler.compile(message_expression)),
        }
    }

    pub(crate) fn rule(&self) -> Rule<'_> {
        Rule::new(&self.id, self.level).non_inheritable()
    }

    /// Returns whether an entry of `kinds` matches `gvk`.
    pub(crate) fn lists_kind(&self, gvk: &GroupVersionKind) -> bool {
        let is_match = |KindSelector { group, kind }: &KindSelector| {
            kind == gvk.kind && group.as_ref().is_none_or(|group| group == gvk.group)
        };
        self.kinds.iter().any(is_match)
    }

    pub(crate) fn applies_to(&self, gvk: &GroupVersionKind) -> bool {
        self.kinds.is_empty() || self.lists_kind(gvk)
    }

    pub(crate) fn reads_input(&self, name: &str) -> bool {
        let mut programs = self.message_expression.iter().chain([&self.condition]);
        self.match_conditions.reads_input(name) || programs.any(|program| program.reads_input(name))
    }

    /// Reports a finding if the condition is false or cannot be evaluated, and returns whether it did.
    pub(crate) fn check(&self, evaluation: &mut Evaluation) -> bool {
        match self.is_satisfied(evaluation) {
            Ok(true) => false,
            Ok(false) => {
                let computed_message = self.evaluate_message(evaluation);
                let message = Sanitized(computed_message.as_ref().unwrap_or(&self.message)).to_string();
                evaluation.report(self.rule(), &self.condition, &self.field_path, &message, "");
                true
            }
            Err(error) => self.report_error(evaluation, &error),
        }
    }

    /// Reports `error` as a finding, unless errors are ignored. Returns whether it did.
    pub(crate) fn report_error(&self, evaluation: &mut Evaluation, error: &EvaluationError) -> bool {
        evaluation.report_error(self.rule(), &self.condition, &self.field_path, error)
    }

    /// Returns whether the condition is true, or a match condition is false.
    fn is_satisfied(&self, evaluation: &mut Evaluation) -> Result<bool, EvaluationError> {
        let rules = [self.rule()];
        if !self.match_conditions.evaluate(evaluation, &rules)? {
            return Ok(true);
        }
        evaluation.bind_lookups(&rules, &self.condition)?;
        evaluation.evaluate_condition(&self.condition).map_err(EvaluationError::Expression)
    }

    /// Returns the value of `messageExpression`, or `None` if it fails or is not a valid message.
    fn evaluate_message(&self, evaluation: &mut Evaluation) -> Option<String> {
        let program = self.message_expression.as_ref()?;
        // The result does not depend on the message, so a failed lookup only warns.
        evaluation.bind_lookups(&[self.rule().warn_only_if(true)], program).ok()?;
        values::to_message(&*evaluation.evaluate(program).ok()?)
    }
}

fn list_mcpg_kinds() -> [&'static str; MCPG_RESOURCES.len()] {
    MCPG_RESOURCES.map(|resource| resource.kind)
}

fn parse_id(text: &str) -> Result<String, ValidationError> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c));
    if text.len() <= MAX_ID_LEN && text.strip_prefix(CUSTOM_PREFIX).is_some_and(is_name) {
        Ok(text.into())
    } else {
        Err(ValidationError::InvalidId(text.into()))
    }
}

/// Splits an entry of `kinds` into its group, if it has one, and its kind.
pub(crate) fn split_kind(text: &str) -> (Option<&str>, &str) {
    text.split_once('/').map_or((None, text), |(group, kind)| (Some(group), kind))
}

/// Parses `Kind` or `group/Kind`. A value that cannot match any object is an error, because it would silently disable
/// the rule.
fn parse_kind(text: &str) -> Result<KindSelector, ValidationError> {
    let (group, kind) = split_kind(text);
    let is_version =
        |group: &str| group.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let is_well_formed = kind.starts_with(|c: char| c.is_ascii_uppercase())
        && kind.chars().all(|c| c.is_ascii_alphanumeric())
        && group.is_none_or(|group| group.contains('.') || !is_version(group));
    if kind.to_ascii_uppercase().starts_with("MCPG") && !list_mcpg_kinds().contains(&kind) && group.is_none() {
        Err(ValidationError::UnknownMcpgKind(kind.into()))
    } else if is_well_formed {
        Ok(KindSelector { group: group.map(String::from), kind: kind.into() })
    } else {
        Err(ValidationError::InvalidKind(text.into()))
    }
}

fn parse_field_path(text: &str) -> Result<FieldPath, ValidationError> {
    field_path::parse_path(text).ok_or_else(|| ValidationError::InvalidFieldPath(text.into()))
}
