//! The report of `test`, as text or as JUnit XML.

use std::io::{self, Write};

use clap::ValueEnum;
use mcpg_check::policy_test::{CaseResult, Mismatch, TestReport, TestSummary, UntestedRules};
use mcpg_check::{ExitStatus, Notes};
use mcpg_policies::display::Sanitized;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus};

use super::format::print_errors;
use super::junit::{
    build_settings_suite, build_test_suite, format_finding, sanitize_xml, to_error_case, to_skipped_case,
    write_document,
};
use super::stream::{escape_ci_commands, print_stdout};
use super::style::{BOLD, ERROR_STYLE, SUCCESS_STYLE};
use super::text::{render_finding, write_settings_warnings};
use crate::error::Result;
use crate::hint::add_test_error_hint;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum TestFormat {
    /// A line for each case, with the findings of those that fail
    #[default]
    Text,
    /// JUnit XML, with a test suite for each file
    Junit,
}

impl TestFormat {
    /// Prints `report` to standard output and its errors to standard error, and returns its status.
    pub(crate) fn print_report(self, report: &mut TestReport) -> Result<ExitStatus> {
        report.errors.iter_mut().for_each(add_test_error_hint);
        print_stdout(|writer| match self {
            Self::Text => write_cases(writer, report),
            Self::Junit => write_junit(writer, report),
        })?;
        print_errors(&report.errors);
        if self == Self::Text {
            print_stdout(|writer| write_summary(writer, report))?;
        }
        Ok(report.exit_status())
    }
}

/// Writes a line for each case, and then the details of each failure.
fn write_cases(writer: &mut dyn Write, report: &TestReport) -> io::Result<()> {
    write_settings_warnings(writer, &report.settings_warnings)?;
    for suite in &report.suites {
        write_line(writer, format!("{BOLD}{}{BOLD:#}", Sanitized(&suite.file_name)))?;
        for case in &suite.cases {
            let (style, label) = if case.is_passed() { (SUCCESS_STYLE, "passed") } else { (ERROR_STYLE, "failed") };
            write_line(writer, format!("  {style}{label}{style:#}  {}", Sanitized(&case.name)))?;
        }
        writeln!(writer)?;
    }
    for case in report.iter_cases().filter(|case| !case.is_passed()) {
        write_line(writer, format!("{ERROR_STYLE}failed{ERROR_STYLE:#}: {BOLD}{}{BOLD:#}", Sanitized(&case.name)))?;
        write_line(writer, format!("  --> {}", case.location))?;
        case.mismatches.iter().try_for_each(|mismatch| writeln!(writer, "   = {mismatch}"))?;
        writeln!(writer)?;
        for located in &case.findings {
            write_line(writer, format!("{}\n", render_finding(&case.object, located, &[])))?;
        }
    }
    Ok(())
}

fn write_summary(writer: &mut dyn Write, report: &TestReport) -> io::Result<()> {
    let notes = merge_notes(report);
    let untested_rules = report.iter_untested_rules().map(|rules| rules.to_string());
    for note in notes.iter().map(ToString::to_string).chain(untested_rules) {
        write_line(writer, format!("{BOLD}note{BOLD:#}: {note}"))?;
    }
    let (style, label) = match report.exit_status() {
        ExitStatus::Passed => (SUCCESS_STYLE, "Passed"),
        ExitStatus::Denied => (ERROR_STYLE, "Failed"),
        ExitStatus::Incomplete => (ERROR_STYLE, "Incomplete"),
    };
    let TestSummary { passed, failed } = report.summary();
    writeln!(writer, "{style}{label}{style:#}: {passed} passed, {failed} failed")
}

fn write_line(writer: &mut dyn Write, line: String) -> io::Result<()> {
    writeln!(writer, "{}", escape_ci_commands(&line))
}

fn merge_notes(report: &TestReport) -> Notes {
    let mut notes = Notes::default();
    report.suites.iter().for_each(|suite| notes.extend(&suite.notes));
    notes
}

fn write_junit(writer: &mut dyn Write, report: &TestReport) -> io::Result<()> {
    let file_suites =
        report.suites.iter().map(|suite| build_test_suite(&suite.file_name, suite.cases.iter().map(to_test_case)));
    let other_suites = [
        build_settings_suite(&report.settings_warnings),
        build_test_suite("untested rules", report.iter_untested_rules().flat_map(to_untested_cases)),
        build_test_suite("notes", merge_notes(report).iter().map(to_skipped_case)),
        build_test_suite("could not run", report.errors.iter().map(to_error_case)),
    ];
    let mut document = quick_junit::Report::new("mcpg-policy");
    document.add_test_suites(file_suites.chain(other_suites).filter(|suite| suite.tests > 0));
    write_document(writer, &document)
}

fn to_test_case(case: &CaseResult) -> TestCase {
    let mut status = TestCaseStatus::success();
    if !case.is_passed() {
        let message = case.mismatches.iter().map(Mismatch::to_string).collect::<Vec<_>>().join("; ");
        let mut lines = vec![sanitize_xml(format_args!("{}: {message}", case.location))];
        lines.extend(case.findings.iter().map(format_finding));
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(message).set_description(lines.join("\n"));
    }
    build_test_case(&case.location.file, &case.name, status)
}

/// Returns a skipped test case for each of the rules.
fn to_untested_cases(UntestedRules { settings_name, rule_ids }: UntestedRules) -> impl Iterator<Item = TestCase> {
    rule_ids.iter().map(move |rule_id| {
        let mut status = TestCaseStatus::skipped();
        status.set_message("no case makes this rule fail");
        build_test_case(settings_name, rule_id, status)
    })
}

fn build_test_case(file_name: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(sanitize_xml(Sanitized(name)), status);
    case.set_classname(sanitize_xml(Sanitized(file_name)));
    case
}
