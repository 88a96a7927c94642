//! The findings of a page, by tenant. Objects that have the same finding are listed under it.

use std::collections::{BTreeMap, HashMap};

use mcpg_check::{ClusterNames, LocatedFinding, Outcome, Report};
use mcpg_policies::value::FieldPath;

/// The findings that differ only in their objects.
pub(super) struct FindingGroup<'r> {
    pub(super) outcome: Outcome,
    pub(super) rule: &'r str,
    pub(super) path: &'r FieldPath,
    pub(super) message: &'r str,
    pub(super) help: String,
    pub(super) occurrences: Vec<Occurrence<'r>>,
}

pub(super) struct Occurrence<'r> {
    /// A formatted object reference.
    pub(super) object: String,
    pub(super) located: &'r LocatedFinding,
    /// Empty unless the report has named clusters.
    pub(super) clusters: String,
}

/// Returns the groups of each tenant, sorted by outcome and rule. The key `None` has the objects without a tenant.
pub(super) fn group_findings_by_tenant<'r>(report: &'r Report) -> HashMap<Option<&'r str>, Vec<FindingGroup<'r>>> {
    let mut occurrences_by_tenant = HashMap::<_, Vec<_>>::new();
    for (object, located, clusters) in report.group_findings() {
        let clusters = if clusters.is_empty() { String::new() } else { ClusterNames(&clusters).to_string() };
        let occurrence = Occurrence { object: object.object_ref.to_string(), located, clusters };
        occurrences_by_tenant.entry(object.tenant()).or_default().push(occurrence);
    }
    occurrences_by_tenant.into_iter().map(|(tenant, occurrences)| (tenant, group_occurrences(occurrences))).collect()
}

pub(super) fn group_settings_warnings<'r>(report: &'r Report) -> Vec<FindingGroup<'r>> {
    let to_occurrence = |located| Occurrence { object: "Settings".into(), located, clusters: String::new() };
    group_occurrences(report.settings_warnings.iter().map(to_occurrence).collect())
}

fn group_occurrences(occurrences: Vec<Occurrence>) -> Vec<FindingGroup> {
    let mut occurrences_by_key = BTreeMap::<_, Vec<_>>::new();
    for occurrence in occurrences {
        let finding = &occurrence.located.finding;
        let key =
            (Outcome::from_finding(finding), &finding.rule, &finding.path, &finding.message, finding.format_help());
        occurrences_by_key.entry(key).or_default().push(occurrence);
    }
    let groups = occurrences_by_key.into_iter();
    groups
        .map(|((outcome, rule, path, message, help), occurrences)| FindingGroup {
            outcome,
            rule,
            path,
            message,
            help,
            occurrences,
        })
        .collect()
}
