//! The terminal styles of the text formats.

use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, DEFAULT_WARNING_STYLE};
use anstyle::{AnsiColor, Style};

pub(crate) const BOLD: Style = Style::new().bold();
pub(super) const ERROR_STYLE: Style = DEFAULT_ERROR_STYLE;
pub(super) const WARNING_STYLE: Style = DEFAULT_WARNING_STYLE;
pub(super) const SUCCESS_STYLE: Style = AnsiColor::Green.on_default().bold();
