//! The flags that `check` and `audit` share, which select the contents and the writer of a report.

use std::io::{self, Write};

use chrono::Utc;
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueEnum};
use mcpg_check::{ExitStatus, FixPlan, Report};

use super::format::{print_errors, write_json};
use super::stream::{print_stderr, print_stdout};
use super::{fixes, github, html, junit, markdown, sarif, statistics, text};
use crate::error::{CliError, Result};
use crate::hint::add_report_hints;

#[derive(Args)]
pub(crate) struct ReportArgs {
    /// Report only on the objects of this MCPGTenant, and name no other tenant
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) tenant: Option<String>,
    /// Show the number of findings by rule and by tenant
    #[arg(long)]
    statistics: bool,
    /// The format of the report
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum OutputFormat {
    /// Human-readable diagnostics with source snippets
    #[default]
    Text,
    /// One JSON object with findings, a summary, errors and notes
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, with a test case for each object
    Junit,
    /// Annotations for GitHub Actions
    Github,
    /// A pull request comment or a job summary
    Markdown,
    /// One self-contained page, with counts, exceptions and findings
    Html,
}

impl ReportArgs {
    /// Calls `run`, which prints a report. If it fails first, prints a report that has only its errors, so that a
    /// machine-readable format still produces a complete document.
    pub(crate) fn run_command(&self, run: impl FnOnce() -> Result<ExitStatus>) -> Result<ExitStatus> {
        if self.statistics && !matches!(self.format, OutputFormat::Text | OutputFormat::Json | OutputFormat::Markdown) {
            return Err(CliError::new("--statistics needs --format text, json or markdown"));
        }
        run().or_else(|CliError { errors }| {
            let mut report = match &self.tenant {
                Some(name) => Report::from_errors_for_tenant(errors, name),
                None => Report { errors, ..Report::default() },
            };
            match self.format {
                OutputFormat::Text => Err(CliError { errors: report.errors }),
                _ => self.print_report(&mut report),
            }
        })
    }

    /// Applies `--tenant` to `report`. A tenant without any checked object is an error unless `allow_empty`.
    pub(crate) fn select_tenant<'a>(&'a self, mut report: Report<'a>, allow_empty: bool) -> Report<'a> {
        if let Some(name) = &self.tenant {
            report.restrict_to_tenant(name, allow_empty);
        }
        report
    }

    /// Adds hints to `report`, prints it to standard output and its errors to standard error, and returns its status.
    pub(crate) fn print_report(&self, report: &mut Report) -> Result<ExitStatus> {
        add_report_hints(report);
        print_stdout(|writer| self.write_document(writer, report))?;
        // GitHub already shows error annotations in the log.
        if self.format != OutputFormat::Github {
            print_errors(&report.errors);
        }
        if matches!(self.format, OutputFormat::Text | OutputFormat::Github) {
            print_stdout(|writer| text::write_summary(writer, report))?;
        }
        Ok(report.exit_status())
    }

    /// Prints the diff of `plan`, and returns the status of `report`, which is that of the unchanged files.
    ///
    /// In the text format, standard output has only the diff. In another format, it has only the report.
    pub(crate) fn print_diff(&self, plan: &FixPlan, report: &mut Report) -> Result<ExitStatus> {
        let diff = fixes::format_diff(plan);
        if self.format != OutputFormat::Text {
            diff.strip_suffix('\n').into_iter().for_each(print_stderr);
            return self.print_report(report);
        }
        add_report_hints(report);
        print_stdout(|writer| writer.write_all(diff.as_bytes()))?;
        print_errors(&report.errors);
        // If standard error is not writable, there is no stream on which to report that.
        _ = text::write_summary(&mut anstream::stderr(), report);
        Ok(report.exit_status())
    }

    fn write_document(&self, writer: &mut dyn Write, report: &Report) -> io::Result<()> {
        match self.format {
            OutputFormat::Text if self.statistics => statistics::write_tables(writer, report),
            OutputFormat::Text => text::write_findings(writer, report),
            OutputFormat::Json if self.statistics => write_json(writer, &statistics::JsonReport::new(report)),
            OutputFormat::Json => write_json(writer, report),
            OutputFormat::Sarif => write_json(writer, &sarif::build_log(report)),
            OutputFormat::Junit => junit::write_report(writer, report),
            OutputFormat::Github => github::write_report(writer, report),
            OutputFormat::Markdown if self.statistics => markdown::write_statistics(writer, report),
            OutputFormat::Markdown => markdown::write_report(writer, report),
            OutputFormat::Html => html::write_report(writer, report, Utc::now()),
        }
    }
}
