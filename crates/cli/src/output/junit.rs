//! The `junit` format: a test suite for each file of each cluster, and a test case for each object and each note.

use std::fmt::Display;
use std::io::{self, Write};

use mcpg_check::{AccessChange, InputError, LocatedFinding, Note, ObjectReport, Report};
use mcpg_policies::Level;
use mcpg_policies::display::Sanitized;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

pub(super) fn write_report(writer: &mut dyn Write, report: &Report) -> io::Result<()> {
    let scope = report.selected_tenant.map(|name| format!(" for tenant {}", Sanitized(name))).unwrap_or_default();
    let mut document = quick_junit::Report::new(sanitize_xml(format_args!("mcpg-policy{scope}")));
    for objects in
        report.objects.chunk_by(|left, right| (left.cluster, left.file_name) == (right.cluster, right.file_name))
    {
        let ObjectReport { cluster, file_name, .. } = objects[0];
        let name = cluster.map_or_else(|| file_name.into(), |cluster| format!("{cluster}: {file_name}"));
        document.add_test_suite(build_test_suite(&name, objects.iter().map(to_test_case)));
    }
    if !report.settings_warnings.is_empty() {
        document.add_test_suite(build_settings_suite(&report.settings_warnings));
    }
    if report.notes.iter().next().is_some() {
        document.add_test_suite(build_test_suite("notes", report.notes.iter().map(to_skipped_case)));
    }
    if !report.errors.is_empty() {
        document.add_test_suite(build_test_suite("could not check", report.errors.iter().map(to_error_case)));
    }
    if let Some(comparison) = report.comparison.as_ref().filter(|comparison| !comparison.access_changes.is_empty()) {
        document
            .add_test_suite(build_test_suite("access changes", comparison.access_changes.iter().map(to_access_case)));
    }
    write_document(writer, &document)
}

pub(super) fn write_document(writer: &mut dyn Write, document: &quick_junit::Report) -> io::Result<()> {
    // `Report::serialize` would wrap the `io::Error` of a closed pipe, which the caller must recognize.
    writer.write_all(document.to_string().map_err(io::Error::other)?.as_bytes())
}

pub(super) fn build_test_suite(name: &str, cases: impl Iterator<Item = TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(sanitize_xml(Sanitized(name)));
    suite.add_test_cases(cases);
    suite
}

/// Returns a passing test case for each of `warnings`, which is its `system-out`.
pub(super) fn build_settings_suite(warnings: &[LocatedFinding]) -> TestSuite {
    let to_warning_case = |warning: &LocatedFinding| {
        let name = warning.location.as_ref().map(sanitize_xml).unwrap_or_default();
        let mut case = TestCase::new(name, TestCaseStatus::success());
        case.set_system_out(format_finding(warning));
        case
    };
    build_test_suite("settings", warnings.iter().map(to_warning_case))
}

/// Denials make the test case fail, and warnings are its `system-out`.
fn to_test_case(object: &ObjectReport) -> TestCase {
    let mut status = TestCaseStatus::success();
    if let Some(LocatedFinding { finding, .. }) = object.findings.first()
        && finding.is_denial()
    {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status
            .set_type(sanitize_xml(&finding.rule))
            .set_message(sanitize_xml(finding))
            .set_description(format_findings(object, Level::Deny));
    }
    let mut case = TestCase::new(sanitize_xml(object.object_ref), status);
    // CI systems identify a test case by its class and its name.
    case.set_classname(match object.cluster {
        Some(cluster) => sanitize_xml(format_args!("{}: {}", Sanitized(cluster), Sanitized(object.file_name))),
        None => sanitize_xml(Sanitized(object.file_name)),
    });
    let warnings = format_findings(object, Level::Warn);
    if !warnings.is_empty() {
        case.set_system_out(warnings);
    }
    case
}

/// Formats the findings of `object` that have `level`, one on each line.
fn format_findings(object: &ObjectReport, level: Level) -> String {
    let findings = object.findings.iter().filter(|located| located.finding.level == level);
    findings.map(format_finding).collect::<Vec<_>>().join("\n")
}

pub(super) fn format_finding(located: &LocatedFinding) -> String {
    match &located.location {
        Some(location) => sanitize_xml(format_args!("{location}: {located}")),
        None => sanitize_xml(located),
    }
}

/// A change of access is a test case that passes, with the callers as its `system-out`.
fn to_access_case(change: &AccessChange) -> TestCase {
    let mut case = TestCase::new(sanitize_xml(change.format_tool()), TestCaseStatus::success());
    case.set_classname(change.kind.as_str()).set_system_out(sanitize_xml(change));
    case
}

pub(super) fn to_skipped_case(note: &Note) -> TestCase {
    let mut status = TestCaseStatus::skipped();
    status.set_message(sanitize_xml(note)).set_description(sanitize_xml(format_args!("{note:#}")));
    TestCase::new(serde_json::json!(note.kind).as_str().unwrap_or_default(), status)
}

pub(super) fn to_error_case(error: &InputError) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(sanitize_xml(error.format_message())).set_description(sanitize_xml(error));
    TestCase::new(error.locations.first().map_or("mcpg-policy".into(), sanitize_xml), status)
}

/// Replaces U+FFFE and U+FFFF, which XML forbids. `quick_junit` escapes markup and removes control characters.
pub(super) fn sanitize_xml(text: impl Display) -> String {
    text.to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
