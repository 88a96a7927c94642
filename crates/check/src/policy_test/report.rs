//! The results of policy tests.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use mcpg_policies::display::Sanitized;
use mcpg_policies::{Level, Policy};

use crate::error::InputError;
use crate::location::SourceLocation;
use crate::note::Notes;
use crate::report::{ExitStatus, LocatedFinding};

/// The results of any number of test files.
#[derive(Debug, Default)]
pub struct TestReport {
    /// The files whose cases were run.
    pub suites: Vec<SuiteResult>,
    /// Why the cases of the other files were not run.
    pub errors: Vec<InputError>,
    /// The warnings on the settings files. Only adapters add them, once for each file.
    pub settings_warnings: Vec<LocatedFinding>,
    formatted_errors: HashSet<String>,
    /// By the name of a settings file, its custom rules that no case has violated.
    untested_ids: BTreeMap<String, Vec<String>>,
}

/// The result of one test file.
#[derive(Debug)]
pub struct SuiteResult {
    pub file_name: String,
    pub cases: Vec<CaseResult>,
    /// What the evaluation of the cases assumed.
    pub notes: Notes,
}

/// The result of one case.
#[derive(Debug)]
pub struct CaseResult {
    pub name: String,
    /// The location of `name`.
    pub location: SourceLocation,
    /// The formatted [`ObjectRef`](crate::ObjectRef) of the request.
    pub object: String,
    /// Sorted with denials before warnings.
    pub findings: Vec<LocatedFinding>,
    pub mismatches: Vec<Mismatch>,
}

/// The rules that reported a finding of `level` are not the expected ones.
#[derive(Debug, PartialEq)]
pub struct Mismatch {
    pub level: Level,
    pub expected: BTreeSet<String>,
    pub actual: BTreeSet<String>,
}

/// The custom rules of one settings file that no case violates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UntestedRules<'a> {
    pub settings_name: &'a str,
    /// In the order of the settings. Not empty.
    pub rule_ids: &'a [String],
}

/// The numbers of cases in a report.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestSummary {
    pub passed: usize,
    pub failed: usize,
}

impl TestReport {
    /// Adds `suite`, which ran with `policy`. `settings_name` identifies the settings file of `policy`.
    pub fn add_suite(&mut self, suite: SuiteResult, settings_name: &str, policy: &Policy) {
        let untested_ids = self.untested_ids.entry(settings_name.into()).or_insert_with(|| {
            policy.custom_rules().into_iter().flat_map(|rules| rules.list_rule_ids()).map(String::from).collect()
        });
        let findings = suite.cases.iter().flat_map(|case| &case.findings);
        let violated_ids: HashSet<_> = findings.map(|located| &located.finding.rule).collect();
        untested_ids.retain(|id| !violated_ids.contains(id));
        self.suites.push(suite);
    }

    /// Adds `errors`. One that several files have, such as an error in their settings, is kept once.
    pub fn add_errors(&mut self, errors: Vec<InputError>) {
        self.errors.extend(errors.into_iter().filter(|error| self.formatted_errors.insert(error.to_string())));
    }

    /// Returns the custom rules without a finding in any case, for each settings file that has some.
    pub fn iter_untested_rules(&self) -> impl Iterator<Item = UntestedRules<'_>> {
        (self.untested_ids.iter())
            .filter(|(_, rule_ids)| !rule_ids.is_empty())
            .map(|(settings_name, rule_ids)| UntestedRules { settings_name, rule_ids })
    }

    pub fn iter_cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.suites.iter().flat_map(|suite| &suite.cases)
    }

    pub fn summary(&self) -> TestSummary {
        let passed = self.iter_cases().filter(|case| case.is_passed()).count();
        TestSummary { passed, failed: self.iter_cases().count() - passed }
    }

    /// Returns [`ExitStatus::Denied`] if a case fails and there is no error.
    pub fn exit_status(&self) -> ExitStatus {
        match (self.errors.len(), self.summary().failed) {
            (0, 0) => ExitStatus::Passed,
            (0, _) => ExitStatus::Denied,
            _ => ExitStatus::Incomplete,
        }
    }
}

impl CaseResult {
    pub fn is_passed(&self) -> bool {
        self.mismatches.is_empty()
    }
}

/// Formats `expected denied: [a], but got [a, b]`.
impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let key = match self.level {
            Level::Deny => "denied",
            Level::Warn => "warned",
        };
        let [expected, actual] =
            [&self.expected, &self.actual].map(|ids| Vec::from_iter(ids.iter().map(String::as_str)).join(", "));
        write!(formatter, "expected {key}: [{expected}], but got [{actual}]")
    }
}

impl fmt::Display for UntestedRules<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (settings_name, rule_ids) = (Sanitized(self.settings_name), self.rule_ids.join(", "));
        write!(formatter, "no case makes these rules of {settings_name} fail: {rule_ids}")
    }
}
