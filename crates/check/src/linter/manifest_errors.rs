//! Reports the errors of a manifest that no rule finds: those of its schema, and of Flux's substitution.

use std::collections::{BTreeSet, HashSet};

use mcpg_policies::engine::builtin;
use mcpg_policies::value::FieldPath;
use mcpg_policies::violation::Baseline;
use mcpg_policies::{Finding, Policy, Request, Timestamp, Violation};
use mcpg_schema::{SchemaError, SchemaErrorKind};

use super::change_set::Change;
use super::findings::get_rule_and_path;
use super::manifest_fixes::{convert_schema_error, convert_substitution_error};
use crate::manifest::Manifest;
use crate::substitution::SubstitutionError;

/// Returns the substitution errors of the changed object, and its schema errors that are not among `rule_findings`.
/// It inherits the schema errors of `old_object`.
pub(super) fn report_manifest_errors<'f>(
    policy: &Policy,
    now: Timestamp,
    change: &Change,
    old_object: Option<&Manifest>,
    rule_findings: impl IntoIterator<Item = &'f Finding, IntoIter: Clone>,
) -> Vec<Finding> {
    let report_substitution_error = |error: &SubstitutionError| {
        policy.apply_settings(
            builtin::FLUX_SUBSTITUTION,
            convert_substitution_error(error, &change.object.value),
            &Request::create(&change.object.value),
            now,
            false,
        )
    };
    let mut findings: Vec<_> =
        change.object.get_substitution_errors().iter().filter_map(report_substitution_error).collect();
    if change.validation.errors.is_empty() {
        return findings;
    }
    let rule_findings = rule_findings.into_iter();
    let reported: HashSet<_> = rule_findings.clone().map(get_rule_and_path).collect();
    let denied_paths: BTreeSet<FieldPath> =
        rule_findings.filter(|finding| finding.is_denial()).map(|finding| finding.path.clone()).collect();
    let has_denial_under =
        |path: &FieldPath| denied_paths.range(path..).next().is_some_and(|denied| denied.starts_with(path));
    // An unknown field is pruned, so it has no value to include in the violation.
    let to_violation = |error: &SchemaError| Violation::from_field_path(&error.path).with_values(error.rule().id);
    let baseline: Baseline =
        old_object.iter().flat_map(|old_object| &old_object.schema_errors).map(to_violation).collect();

    let request = Request::create(&change.object.value);
    for error in &change.validation.errors {
        let finding = convert_schema_error(error, &change.object.value);
        if reported.contains(&get_rule_and_path(&finding)) {
            continue;
        }
        findings.extend(match error.kind {
            SchemaErrorKind::WrongType { .. } | SchemaErrorKind::FailedRule { .. } => Some(finding),
            // A rule that denies the same field has a more specific message.
            SchemaErrorKind::MissingField { .. }
            | SchemaErrorKind::Constraint(_)
            | SchemaErrorKind::InvalidMetadata(_) => (!has_denial_under(&error.path)).then_some(finding),
            SchemaErrorKind::UnknownField { .. }
            | SchemaErrorKind::PossiblyNewerField { .. }
            | SchemaErrorKind::UnknownKind { .. }
            | SchemaErrorKind::UnservedVersion { .. } => {
                let is_in_baseline = baseline.covers(&to_violation(error));
                policy.apply_settings(error.rule(), finding, &request, now, is_in_baseline)
            }
        });
    }
    findings
}
