//! Standard output and standard error. ANSI styles are removed unless the stream is a terminal or color is forced.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use crate::error::{CliError, Result};

const STDOUT_BUFFER_BYTES: usize = 64 << 10;

/// Calls `write` with buffered standard output. A closed pipe is not an error.
pub(crate) fn print_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::with_capacity(STDOUT_BUFFER_BYTES, anstream::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(CliError::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints `message` and a line break to standard error.
pub(crate) fn print_stderr(message: impl Display) {
    // If standard error is not writable, there is no stream on which to report that.
    let _ = writeln!(anstream::stderr(), "{}", escape_ci_commands(&message.to_string()));
}

/// Escapes `##[…]` and `##vso[…]`, which GitHub and Azure runners execute anywhere in a log line.
pub(super) fn escape_ci_commands(text: &str) -> String {
    text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
}
