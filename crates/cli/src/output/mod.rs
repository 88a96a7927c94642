//! Output formats and the standard streams.

mod access;
mod access_changes;
mod count;
mod diagnosis;
mod fixes;
mod format;
mod github;
mod html;
mod junit;
mod markdown;
mod report_args;
mod sarif;
mod statistics;
mod stream;
mod style;
mod table;
mod test_report;
mod text;
mod usage;

pub(crate) use access::AccessFormat;
pub(crate) use count::format_count;
pub(crate) use diagnosis::write_diagnosis;
pub(crate) use fixes::list_fix_warnings;
pub(crate) use format::{print_errors, print_warning};
pub(crate) use report_args::ReportArgs;
pub(crate) use stream::{print_stderr, print_stdout};
pub(crate) use style::BOLD;
pub(crate) use test_report::TestFormat;
pub(crate) use usage::{UsageFormat, UsageReport};
