//! Selects the denials that an exception can waive.

use std::collections::HashMap;

use mcpg_policies::syntax::name::is_dns_label;
use mcpg_policies::{Finding, Violation};

use crate::object_ref::ObjectRef;
use crate::report::{LocatedFinding, ObjectReport};

/// A denial that an exception can be bound to.
#[derive(Clone, Copy, Debug)]
pub struct Waiver<'a> {
    pub object_ref: ObjectRef<'a>,
    pub finding: &'a Finding,
    pub(super) violation: &'a Violation,
}

impl<'a> Waiver<'a> {
    /// Returns `None` unless `finding` is a denial of a configurable rule, on an object whose name is known.
    pub fn new(object_ref: ObjectRef<'a>, finding: &'a Finding) -> Option<Self> {
        let is_waivable =
            finding.is_denial() && object_ref.is_resolved() && object_ref.namespace.is_none_or(is_dns_label);
        Some(Waiver { object_ref, finding, violation: finding.violation.as_deref().filter(|_| is_waivable)? })
    }
}

/// Returns the waivers for the denials among `findings`, in their order. One that another covers is omitted, such as
/// the same violation in a second cluster.
pub fn collect_waivers<'a>(
    findings: impl IntoIterator<Item = (&'a ObjectReport<'a>, &'a LocatedFinding)>,
) -> Vec<Waiver<'a>> {
    let mut groups = Vec::<Vec<Waiver>>::new();
    let mut group_indexes = HashMap::new();
    for waiver in findings.into_iter().filter_map(|(object, located)| Waiver::new(object.object_ref, &located.finding))
    {
        let key = (waiver.object_ref, waiver.violation.fingerprint);
        let index = *group_indexes.entry(key).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        let group = &mut groups[index];
        if !group.iter().any(|other| other.violation.covers(waiver.violation)) {
            group.retain(|other| !waiver.violation.covers(other.violation));
            group.push(waiver);
        }
    }
    groups.concat()
}
