//! What the formats of all subcommands share: errors, warnings and JSON documents.

use std::fmt::Display;
use std::io::{self, Write};

use mcpg_check::InputError;
use serde::Serialize;

use super::stream::print_stderr;
use super::style::WARNING_STYLE;
use super::text;

/// Prints `errors` to standard error in the text format.
pub(crate) fn print_errors(errors: &[InputError]) {
    errors.iter().map(text::format_error).for_each(print_stderr);
}

/// Prints `message`, which must be sanitized, to standard error as a warning.
pub(crate) fn print_warning(message: impl Display) {
    print_stderr(format_args!("{WARNING_STYLE}warning{WARNING_STYLE:#}: {message}"));
}

pub(super) fn write_json(writer: &mut dyn Write, document: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *writer, document)?;
    writeln!(writer)
}
