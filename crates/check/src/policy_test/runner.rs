//! Runs the cases of a test file.

use std::collections::{BTreeSet, HashMap, HashSet};

use mcpg_policies::display::find_similar_name;
use mcpg_policies::engine::Trigger;
use mcpg_policies::{Policy, Timestamp, registry};
use mcpg_schema::CrdRegistry;

use super::file::{Expectation, TestCase, TestFile};
use super::objects::{list_sources, parse_objects};
use super::report::{CaseResult, Mismatch, SuiteResult};
use crate::error::{InputError, InputErrorKind, TestError};
use crate::linter::{AdmissionRequest, Linter};
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::note::{NoteKind, Notes};
use crate::report::ObjectReport;
use crate::source::SourceFile;

/// The contents of the files that a [`TestFile`] refers to.
#[derive(Clone, Copy)]
pub struct TestRunner<'a> {
    pub policy: &'a Policy,
    pub crds: &'a CrdRegistry,
    /// The objects that rules look up. No case changes them.
    pub context: &'a ManifestSet<'a>,
    /// The file for each path in [`TestFile::iter_object_files`].
    pub object_files: &'a HashMap<String, SourceFile>,
    /// The time of a case that does not set `now`.
    pub now: Timestamp,
}

impl TestRunner<'_> {
    /// Evaluates each case of `file` as one admission request.
    ///
    /// # Errors
    ///
    /// Fails if a case names an unknown rule or has an invalid object, or if a rule could not be run on it.
    ///
    /// # Panics
    ///
    /// Panics if `object_files` lacks a path of `file`.
    pub fn run(&self, file: &TestFile) -> Result<SuiteResult, Vec<InputError>> {
        let mut errors = self.find_unknown_rules(file);
        let sources = list_sources(file, self.object_files);
        let manifests = parse_objects(file, &sources, self.crds).map_err(|others| [&errors[..], &others].concat())?;

        let mut objects = manifests.objects().iter();
        let mut requests = Vec::with_capacity(file.cases.len());
        let mut notes = Notes::default();
        for case in &file.cases {
            let [object, old_object] =
                [&case.object, &case.old_object].map(|slot| slot.as_ref().and_then(|_| objects.next()));
            if let Some((object, old_object)) = object.zip(old_object)
                && object.object_ref() != old_object.object_ref()
            {
                let [object, old_object] = [object, old_object].map(|side| side.object_ref().to_string());
                let error = InputError::new(TestError::DifferentObjects { object, old_object }.into());
                errors.push(error.with_locations(case.iter_objects().map(|object| object.location().clone())));
            }
            if !object.or(old_object).is_some_and(|object| self.has_rules_for(object)) {
                notes.add(NoteKind::UnmatchedCase, &case.name);
            }
            requests.push(AdmissionRequest::new(
                object,
                old_object,
                case.user_info.as_ref(),
                case.now.unwrap_or(self.now),
            ));
        }

        let linter = Linter { stored_objects: Some(self.context), ..Linter::new(self.policy, self.now) };
        let report = linter.run_requests(&manifests, requests.into_iter());
        errors.extend(report.errors);
        notes.extend(&report.notes);
        // A case would pass without the findings of a rule that was skipped.
        let skipped_rules =
            notes.iter().filter(|note| matches!(note.kind, NoteKind::Placeholder | NoteKind::Encrypted));
        errors.extend(skipped_rules.map(|note| {
            InputError::new(TestError::SkippedRules(note.clone()).into()).with_locations([file.source.locate_offset(0)])
        }));
        if !errors.is_empty() {
            return Err(errors);
        }
        let cases = file.cases.iter().zip(report.objects).map(|(case, object)| compare_case(case, object)).collect();
        Ok(SuiteResult { file_name: file.source.name.clone(), cases, notes })
    }

    /// Returns whether a rule names the kind of `object`, or is a custom rule for every kind.
    fn has_rules_for(&self, object: &Manifest) -> bool {
        object.has_rules_in(self.policy)
            || self
                .policy
                .custom_rules()
                .is_some_and(|rules| !rules.list_rules(Trigger::Write, &object.to_request()).is_empty())
    }

    /// Returns an error for each id in an `expect` of `file` that is neither a built-in nor a custom rule.
    fn find_unknown_rules(&self, file: &TestFile) -> Vec<InputError> {
        let mut known_ids = self.policy.custom_rules().map(|rules| rules.list_rule_ids()).unwrap_or_default();
        known_ids.extend(registry::RULE_IDS);
        let known_id_set: HashSet<_> = known_ids.iter().copied().collect();
        let expectations = file.cases.iter().flat_map(|case| &case.expectations);
        (expectations.flat_map(|expectation| &expectation.rule_ids))
            .filter(|(id, _)| !known_id_set.contains(id.as_str()))
            .map(|(id, location)| {
                let suggestion = find_similar_name(id, known_ids.iter().copied()).map(String::from);
                let kind = InputErrorKind::from(TestError::UnknownRule { id: id.clone(), suggestion });
                InputError::new(kind).with_locations([location.clone()])
            })
            .collect()
    }
}

/// Compares the findings on `object` with the expectations of `case`.
fn compare_case(case: &TestCase, object: ObjectReport) -> CaseResult {
    let find_mismatch = |Expectation { level, rule_ids }: &Expectation| {
        let expected: BTreeSet<_> = rule_ids.iter().map(|(id, _)| id.clone()).collect();
        let findings = object.findings.iter().filter(|located| located.finding.level == *level);
        let actual = findings.map(|located| located.finding.rule.clone()).collect();
        (expected != actual).then_some(Mismatch { level: *level, expected, actual })
    };
    CaseResult {
        name: case.name.clone(),
        location: case.location.clone(),
        object: object.object_ref.to_string(),
        mismatches: case.expectations.iter().filter_map(find_mismatch).collect(),
        findings: object.findings,
    }
}
