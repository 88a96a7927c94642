//! Offers the fixes that remove their finding and add no denial, by evaluating each fixed object again.

use std::collections::HashMap;

use mcpg_policies::engine::Fix;
use mcpg_policies::value::Value;
use mcpg_policies::{DowngradeReason, Finding};
use mcpg_yaml::EditableDocument;

use super::change_set::{Change, ChangeSet};
use super::evaluator::ChangeEvaluator;
use crate::finding_counts::{Counts, FindingKey};
use crate::fix::{Declaration, DeclarationFinder, DeclaredObject, ResolvedFix, merge_edits, plan_fixes};
use crate::locate::Locator;
use crate::manifest_set::ManifestSet;
use crate::parallel;
use crate::report::{LocatedFinding, ObjectReport};
use crate::source_fix::SourceFix;

/// The number of fixes that one check offers for one object. With the next two limits, it keeps the time linear.
const MAX_FIXES_PER_OBJECT: usize = 1000;
/// The number of fixes of one object that are evaluated separately. More are evaluated together, and then bisected.
const MAX_SEPARATE_FIXES: usize = 16;
const MAX_EVALUATIONS_PER_OBJECT: usize = 64;

/// Verifies the fixes of one check.
pub(super) struct FixVerifier<'a, 'e, 'v> {
    pub(super) manifests: &'a ManifestSet<'a>,
    pub(super) change_set: &'v ChangeSet<'a>,
    pub(super) evaluator: &'v ChangeEvaluator<'e>,
    pub(super) locator: &'v Locator<'a>,
}

/// An object that has a finding with a fix, and an editable declaration.
struct FixableObject<'a> {
    /// The index of its change, and of its report.
    index: usize,
    declaration: Declaration<'a>,
}

/// The fix of the finding at `finding_index` of an object's report.
struct Candidate<'f> {
    finding_index: usize,
    finding: &'f Finding,
    resolved: ResolvedFix<'f>,
}

/// The findings of one evaluation of an object.
struct FindingCounts {
    findings: Counts<FindingKey>,
    denials: Counts<FindingKey>,
}

impl<'a> FixVerifier<'a, '_, '_> {
    /// Sets the fixes of `reports`, which start with one report for each change.
    pub(super) fn attach_fixes(&self, reports: &mut [ObjectReport]) {
        let mut finder = DeclarationFinder::new(self.manifests, self.locator);
        let mut objects_by_document = HashMap::<_, Vec<_>>::new();
        for (index, (change, report)) in self.change_set.changes.iter().zip(&*reports).enumerate() {
            if change.isolated_request.is_none()
                && report.findings.iter().any(|located| get_proposed_fix(&located.finding).is_some())
                && let Some(declaration) = finder.find_declaration(change.object)
            {
                let key = (std::ptr::from_ref(declaration.file).addr(), declaration.address.byte_range.start);
                objects_by_document.entry(key).or_default().push(FixableObject { index, declaration });
            }
        }
        let documents = objects_by_document.into_values().collect();
        let fixes = parallel::map(documents, |objects| self.plan_document_fixes(&objects, reports));
        for ((object_index, finding_index), fix) in fixes.into_iter().flatten() {
            reports[object_index].findings[finding_index].fix = fix.map(Box::new);
        }
    }

    /// Returns the fixes of `objects`, which share a document, each with the indexes of its report and its finding.
    fn plan_document_fixes(
        &self,
        objects: &[FixableObject<'a>],
        reports: &[ObjectReport],
    ) -> Vec<((usize, usize), Option<SourceFix>)> {
        let Declaration { file, address } = &objects[0].declaration;
        let Some(document) = EditableDocument::parse(file.text(), address.byte_range.clone()) else {
            return Vec::new();
        };
        let (mut indexes, mut fixes) = (Vec::new(), Vec::new());
        for FixableObject { index, declaration } in objects {
            let change = &self.change_set.changes[*index];
            let source = self.manifests.get_source(change.object);
            let Some(declared) = DeclaredObject::new(self.locator, source, change.object, declaration, &document)
            else {
                continue;
            };
            for Candidate { finding_index, resolved, .. } in
                self.verify_fixes(change, &declared, &reports[*index].findings)
            {
                indexes.push((*index, finding_index));
                fixes.push((declaration, resolved));
            }
        }
        indexes.into_iter().zip(plan_fixes(&document, &fixes)).collect()
    }

    /// Returns the valid fixes of `findings`, which are those of `change`.
    fn verify_fixes<'f>(
        &self,
        change: &Change,
        declared: &DeclaredObject,
        findings: &'f [LocatedFinding],
    ) -> Vec<Candidate<'f>> {
        let candidates = list_candidates(declared, findings);
        if candidates.is_empty() {
            return candidates;
        }
        // A comparison with a base lowers the levels of findings, which the evaluation of a fixed object does not.
        let before = match findings.iter().any(|located| located.comparison.is_some()) {
            true => FindingCounts::new(self.evaluator.evaluate_change(change).findings.iter()),
            false => FindingCounts::new(findings.iter().map(|located| &located.finding)),
        };
        let is_valid = |group: &[Candidate]| {
            let fixed_keys: Counts<_> = group.iter().map(|candidate| FindingKey::new(candidate.finding)).collect();
            apply_fixes(declared.deployed_value(), group).is_some_and(|value| {
                let after = self.evaluate_replacement(change, value);
                after.denials.is_subset(&before.denials) && fixed_keys.is_removed(&before.findings, &after.findings)
            })
        };
        let mut is_verified = vec![false; findings.len()];
        let group_size = if candidates.len() <= MAX_SEPARATE_FIXES { 1 } else { candidates.len() };
        let mut pending_groups: Vec<_> = candidates.chunks(group_size).collect();
        for index in 0..MAX_EVALUATIONS_PER_OBJECT {
            match pending_groups.get(index).copied() {
                None => break,
                Some(group) if is_valid(group) => {
                    group.iter().for_each(|valid| is_verified[valid.finding_index] = true)
                }
                Some([_]) => {}
                Some(group) => pending_groups.extend(group.chunks(group.len().div_ceil(2))),
            }
        }
        candidates.into_iter().filter(|candidate| is_verified[candidate.finding_index]).collect()
    }

    /// Evaluates `change` as if its file had `value`.
    fn evaluate_replacement(&self, change: &Change, value: Value) -> FindingCounts {
        let object = self.manifests.build_replacement(change.object, value);
        let fixed_change = self.change_set.replace_object(change, &object, self.manifests.get_source(change.object));
        FindingCounts::new(self.evaluator.evaluate_change(&fixed_change).findings.iter())
    }
}

impl FindingCounts {
    fn new<'f>(findings: impl Iterator<Item = &'f Finding> + Clone) -> Self {
        FindingCounts {
            denials: findings.clone().filter(|finding| finding.is_denial()).map(FindingKey::new).collect(),
            findings: findings.map(FindingKey::new).collect(),
        }
    }
}

/// Returns the fix of `finding`, unless an exception waives it: someone has then decided to keep the value.
fn get_proposed_fix(finding: &Finding) -> Option<&Fix> {
    finding.fix.as_deref().filter(|_| !matches!(finding.downgrade_reason, Some(DowngradeReason::Waived { .. })))
}

/// Returns the fixes of `findings` that apply to `declared`. The safe ones are first, so that the limit keeps them.
fn list_candidates<'f>(declared: &DeclaredObject, findings: &'f [LocatedFinding]) -> Vec<Candidate<'f>> {
    let findings = findings.iter().map(|located| &located.finding).enumerate();
    let mut fixes: Vec<_> =
        findings.filter_map(|(index, finding)| Some((index, finding, get_proposed_fix(finding)?))).collect();
    fixes.sort_by_key(|(.., fix)| fix.applicability);
    let resolve_fix = |(finding_index, finding, fix)| {
        Some(Candidate { finding_index, finding, resolved: declared.resolve_fix(fix)? })
    };
    fixes.into_iter().take(MAX_FIXES_PER_OBJECT).filter_map(resolve_fix).collect()
}

/// Returns a copy of `value` with the edits of `candidates`, or `None` if one does not apply.
fn apply_fixes<'v>(value: &Value<'v>, candidates: &[Candidate]) -> Option<Value<'v>> {
    let mut fixed_value = value.clone();
    let edits = merge_edits(candidates.iter().flat_map(|candidate| &candidate.resolved.edits));
    edits.iter().try_for_each(|edit| edit.apply_to(&mut fixed_value))?;
    Some(fixed_value)
}
