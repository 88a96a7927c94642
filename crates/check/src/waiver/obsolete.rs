//! Finds the exceptions that have expired, or that no violation needs.

use std::collections::HashSet;

use mcpg_policies::engine::{RuleMetadata, builtin};
use mcpg_policies::settings::{Exception, ExceptionTarget};
use mcpg_policies::{Level, Policy, Rule, Timestamp, registry};

use crate::object_ref::ObjectRef;
use crate::report::{ObjectReport, Report};

/// The rules that are reported for a file, but never for a stored object.
const FILE_RULES: [Rule; 3] = [builtin::UNKNOWN_FIELD, builtin::UNKNOWN_KIND, builtin::FLUX_SUBSTITUTION];

/// Which objects a report is about. An exception for another object can be in use, although the report does not show it.
#[derive(Clone, Copy, Debug)]
pub enum Coverage<'a> {
    /// Every object that the cluster stores.
    Cluster,
    /// The manifests of a whole repository. The `context` objects exist too.
    Repository { context: &'a [ObjectRef<'a>] },
    /// The manifests of one of several repositories that use the settings.
    Partial,
}

/// Whether an exception is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExceptionStatus {
    /// It covers a violation, even if the rule only warns at present.
    Used,
    Expired,
    /// Its rule was run on every object that it can match, and it covers no violation.
    Unused,
    /// It can be for an object that the report lacks, or on which not every rule was run.
    ObjectNotEvaluated,
    /// Its rule is ignored, or is about requests that a report does not have.
    RuleNotEvaluated,
}

/// Returns each exception of `policy` with its status at `now`, in the order of the settings. `report` is the result of
/// `policy`, and has no error.
pub fn classify_exceptions<'p>(
    policy: &'p Policy,
    report: &Report,
    coverage: Coverage,
    now: Timestamp,
) -> Vec<(&'p Exception, ExceptionStatus)> {
    let exceptions = policy.settings().exceptions();
    let mut used_indexes = HashSet::new();
    for (object, located) in report.findings() {
        let (ObjectRef { kind, namespace, name, .. }, finding) = (object.object_ref, &located.finding);
        let Some(violation) = finding.violation.as_deref() else { continue };
        let matching = exceptions.iter_matching(ExceptionTarget { rule_id: &finding.rule, kind, namespace, name });
        used_indexes.extend(matching.filter(|exception| exception.covers(|| violation)).map(|used| used.index));
    }

    let (evaluated, unevaluated): (Vec<_>, Vec<_>) = report.objects.iter().partition(|object| is_evaluated(object));
    let evaluated: HashSet<_> = evaluated.iter().map(|object| object.object_ref).collect();
    let context = if let Coverage::Repository { context } = coverage { context } else { &[] };
    let unevaluated = unevaluated.iter().map(|object| object.object_ref);
    let collect_indexes = |objects: &mut dyn Iterator<Item = ObjectRef>, is_match: fn(&Exception, &str) -> bool| {
        let find_exceptions = |ObjectRef { kind, namespace, name, .. }| {
            exceptions.iter_for_object(namespace, name).filter(move |exception| is_match(exception, kind))
        };
        objects.flat_map(find_exceptions).map(|exception| exception.index).collect::<HashSet<_>>()
    };
    let uncertain_indexes = collect_indexes(
        &mut unevaluated.chain(context.iter().copied().filter(|object| !evaluated.contains(object))),
        can_match_kind,
    );
    let checked_indexes = collect_indexes(&mut evaluated.iter().copied(), names_one_object);
    let has_all_objects = match coverage {
        Coverage::Cluster => true,
        Coverage::Repository { .. } => !report.notes.iter().any(|note| note.kind.is_unchecked()),
        Coverage::Partial => false,
    };

    let classify = |exception: &'p Exception| {
        let index = &exception.index;
        let is_checked = (has_all_objects || checked_indexes.contains(index)) && !uncertain_indexes.contains(index);
        let status = match exception.is_expired(now) {
            true => ExceptionStatus::Expired,
            false if used_indexes.contains(index) => ExceptionStatus::Used,
            false if !is_rule_observed(policy, exception, coverage) => ExceptionStatus::RuleNotEvaluated,
            false if is_checked => ExceptionStatus::Unused,
            false => ExceptionStatus::ObjectNotEvaluated,
        };
        (exception, status)
    };
    exceptions.iter().map(classify).collect()
}

/// Returns whether every rule gave a result for `object`.
fn is_evaluated(object: &ObjectReport) -> bool {
    let stops_rules = |rule_id| builtin::is_unconfigurable(rule_id) || rule_id == builtin::UNKNOWN_VERSION.id;
    !object.is_dependent
        && !object.has_skipped_rules
        && !object.findings.iter().any(|located| stops_rules(&located.finding.rule))
}

/// Returns the kinds that `exception` can match. If there are none, it can match any.
fn list_kinds(exception: &Exception) -> Vec<&str> {
    let resources = registry::find_rule(&exception.rule_id).into_iter().flat_map(|(_, rule)| rule.resources);
    exception.kind.as_deref().map_or_else(|| resources.map(|resource| resource.kind).collect(), |kind| vec![kind])
}

fn can_match_kind(exception: &Exception, kind: &str) -> bool {
    let kinds = list_kinds(exception);
    kinds.is_empty() || kinds.contains(&kind)
}

/// Returns whether `exception` can match only one object, which is of `kind`.
fn names_one_object(exception: &Exception, kind: &str) -> bool {
    exception.name.is_some() && list_kinds(exception) == [kind]
}

/// Returns whether a report shows the violations that `exception` is for. It does not if the rule is ignored, or is
/// about an UPDATE or a DELETE.
fn is_rule_observed(policy: &Policy, exception: &Exception, coverage: Coverage) -> bool {
    let rule_id = exception.rule_id.as_str();
    let is_about_state = match registry::find_rule(rule_id) {
        Some((Some(_), RuleMetadata { example, .. })) => example.as_ref().is_none_or(|spec| spec.old_object.is_none()),
        Some((None, RuleMetadata { rule, .. })) if FILE_RULES.contains(rule) => !matches!(coverage, Coverage::Cluster),
        Some((None, RuleMetadata { rule, .. })) => *rule == builtin::UNKNOWN_VERSION,
        // A custom rule can depend on the request. A bound exception was written from a report, so that one does not.
        None => {
            exception.violation.is_some()
                || policy.custom_rules().is_none_or(|rules| !rules.list_rule_ids().contains(&rule_id))
        }
    };
    is_about_state && Rule::new(rule_id, Level::Deny).effective_level(policy.settings()).is_some()
}
