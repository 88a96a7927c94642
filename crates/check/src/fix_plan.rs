//! Applies the fixes of a report to copies of its files, and checks the result until no fix remains.
//!
//! A [`SourceFix`] is verified alone, and only on its own object. This verifies fixes together, and on every object.

use std::collections::{BTreeMap, BTreeSet};

use mcpg_policies::Applicability;
use mcpg_yaml::{TextEdit, apply_edits};

use crate::error::InputErrorKind;
use crate::finding_counts::{Counts, FindingKey};
use crate::object_ref::ObjectRef;
use crate::report::{FixCounts, LocatedFinding, ObjectReport, Report};
use crate::source::SourceFile;
use crate::source_fix::SourceFix;

/// The maximum number of checks in [`FixPlan::build`].
pub const MAX_FIX_ROUNDS: usize = 100;

/// Selects the fixes to apply.
#[derive(Clone, Copy, Debug)]
pub struct FixSelection<'a> {
    pub max_applicability: Applicability,
    /// If set, only the objects of this MCPGTenant are fixed.
    pub tenant: Option<&'a str>,
}

/// What [`FixPlan::build`] needs of a report.
pub struct CheckOutcome {
    /// The namespace and the name of the object, and the finding. A fix can change the kind.
    denials: Counts<(Option<String>, String, FindingKey)>,
    error_count: usize,
    fixes: Vec<(FixId, SourceFix)>,
}

/// Identifies a fix across checks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FixId {
    /// The sanitized reference of the object.
    pub object: String,
    pub title: String,
    file_name: String,
}

/// A file with fixes applied.
#[derive(Clone, Debug)]
pub struct FixedFile {
    /// The file as it was read.
    pub original: SourceFile,
    /// The fixed form of the text of `original`.
    pub text: String,
    fix_count: usize,
    /// Each item applies to the result of the previous one.
    edit_rounds: Vec<Vec<TextEdit>>,
}

/// The fixed files of a check.
#[derive(Debug, Default)]
pub struct FixPlan {
    /// By name.
    pub files: BTreeMap<String, FixedFile>,
    /// The fixes that would add a denial or an error.
    pub rejected: BTreeSet<FixId>,
    /// Whether fixes remain after [`MAX_FIX_ROUNDS`].
    pub is_incomplete: bool,
}

impl CheckOutcome {
    pub fn new(report: &Report, FixSelection { max_applicability, tenant }: FixSelection) -> Self {
        let to_key = |(ObjectReport { object_ref, .. }, located): (&ObjectReport, &LocatedFinding)| {
            (object_ref.namespace.map(String::from), object_ref.name.into(), FindingKey::new(&located.finding))
        };
        let select_fix = |(object, located): (&ObjectReport, &LocatedFinding)| {
            let fix = located.fix.as_deref().filter(|fix| fix.applicability <= max_applicability)?;
            tenant
                .is_none_or(|name| object.tenants.contains(&name))
                .then(|| (FixId::new(object.object_ref, fix), fix.clone()))
        };
        CheckOutcome {
            denials: report.findings().filter(|(_, located)| located.finding.is_denial()).map(to_key).collect(),
            // That error is reported only once no denial remains, so a fix reveals it without causing it.
            error_count: report.errors.iter().filter(|error| !matches!(error.kind, InputErrorKind::NoTenants)).count(),
            fixes: report.findings().filter_map(select_fix).collect(),
        }
    }

    fn is_worse_than(&self, other: &Self) -> bool {
        self.error_count > other.error_count || !self.denials.is_subset(&other.denials)
    }

    /// Returns the fixes that are not in `rejected`, without each that overlaps or touches an earlier one.
    fn select_disjoint_fixes(&self, rejected: &BTreeSet<FixId>) -> Vec<&(FixId, SourceFix)> {
        let mut fixes: Vec<_> = self.fixes.iter().filter(|(id, _)| !rejected.contains(id)).collect();
        fixes.sort_by_key(|(id, fix)| (&id.file_name, fix.edits.first().map(|edit| edit.range.start)));
        fixes.dedup_by(|(id, fix), (previous_id, previous_fix)| {
            let offsets = previous_fix.edits.last().zip(fix.edits.first());
            id.file_name == previous_id.file_name
                && offsets.is_some_and(|(last, next)| next.range.start <= last.range.end)
        });
        fixes
    }
}

impl FixId {
    fn new(object: ObjectRef, fix: &SourceFix) -> Self {
        FixId { object: object.to_string(), title: fix.title.clone(), file_name: fix.source.name.clone() }
    }
}

impl FixedFile {
    /// Returns the fixed form of `raw_text`, which is the text of `original` before it was
    /// [normalized](mcpg_yaml::SourceText::new). Returns `None` if the edits do not fit `raw_text`.
    pub fn apply_to(&self, raw_text: &str) -> Option<String> {
        let (byte_order_mark, body) =
            raw_text.split_at_checked(raw_text.len().checked_sub(self.original.text().len())?)?;
        let line_ending = if body.contains('\r') && !body.contains('\n') { "\r" } else { "\n" };
        let convert_edit =
            |edit: &TextEdit| TextEdit { replacement: edit.replacement.replace('\n', line_ending), ..edit.clone() };
        let apply_round =
            |text: String, edits: &Vec<_>| apply_edits(&text, &Vec::from_iter(edits.iter().map(convert_edit)));
        Some(byte_order_mark.to_owned() + &self.edit_rounds.iter().try_fold(body.into(), apply_round)?)
    }
}

impl FixPlan {
    /// Applies the fixes of `outcome`, and those that they reveal.
    ///
    /// `check` repeats the check of `outcome` with the texts of the given files. If a set of fixes adds a denial or an
    /// error, it is bisected, and the fix that causes that is rejected.
    pub fn build<E>(
        mut outcome: CheckOutcome,
        mut check: impl FnMut(&BTreeMap<String, FixedFile>) -> Result<CheckOutcome, E>,
    ) -> Result<Self, E> {
        let mut plan = FixPlan::default();
        // The number of leading fixes among which one is known to be invalid.
        let mut suspect_count = None::<usize>;
        for _ in 0..MAX_FIX_ROUNDS {
            let mut fixes = outcome.select_disjoint_fixes(&plan.rejected);
            fixes.truncate(suspect_count.map_or(usize::MAX, |count| count.div_ceil(2)));
            if fixes.is_empty() {
                return Ok(plan);
            }
            let files = plan.apply_fixes(&fixes);
            let next_outcome = check(&files)?;
            if !next_outcome.is_worse_than(&outcome) {
                suspect_count = suspect_count.map(|count| count - fixes.len()).filter(|&count| count > 0);
                (plan.files, outcome) = (files, next_outcome);
            } else if let [(id, _)] = fixes[..] {
                plan.rejected.insert(id.clone());
                suspect_count = None;
            } else {
                suspect_count = Some(fixes.len());
            }
        }
        plan.is_incomplete = !outcome.select_disjoint_fixes(&plan.rejected).is_empty();
        Ok(plan)
    }

    /// Counts `files` and their fixes.
    pub fn count_fixes(&self) -> FixCounts {
        FixCounts { fixes: self.files.values().map(|file| file.fix_count).sum(), files: self.files.len() }
    }

    /// Removes the `rejected` fixes from the findings of `report`.
    pub fn remove_rejected_fixes(&self, report: &mut Report) {
        for ObjectReport { object_ref, findings, .. } in &mut report.objects {
            for located in findings {
                located.fix.take_if(|fix| self.rejected.contains(&FixId::new(*object_ref, fix)));
            }
        }
    }

    /// Returns `files` with `fixes`, which are disjoint and sorted by file.
    fn apply_fixes(&self, fixes: &[&(FixId, SourceFix)]) -> BTreeMap<String, FixedFile> {
        let mut files = self.files.clone();
        for file_fixes in fixes.chunk_by(|(left, _), (right, _)| left.file_name == right.file_name) {
            let source = &file_fixes[0].1.source;
            let edits: Vec<_> = file_fixes.iter().flat_map(|(_, fix)| fix.edits.clone()).collect();
            let create_file =
                || FixedFile { original: source.clone(), text: String::new(), fix_count: 0, edit_rounds: Vec::new() };
            let file = files.entry(source.name.clone()).or_insert_with(create_file);
            file.text = apply_edits(source.text(), &edits).expect("the edits are disjoint ranges of this text");
            file.fix_count += file_fixes.len();
            file.edit_rounds.push(edits);
        }
        files
    }
}
