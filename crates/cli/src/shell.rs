//! Quoting for the shell commands that the CLI suggests.

use std::path::Path;

use mcpg_loader::display_path;
use mcpg_policies::display::Sanitized;

/// Formats `path` as one shell word that contains no control character and cannot be parsed as a flag.
pub(crate) fn shell_quote(path: &Path) -> String {
    let mut word = display_path(path);
    if word.starts_with('-') {
        word.insert_str(0, "./");
    }
    quote_word(&word)
}

/// Formats `text` as one shell word that contains no control character.
pub(crate) fn quote_word(text: &str) -> String {
    let word = if text.contains(char::is_control) { Sanitized(text).to_string() } else { text.into() };
    shlex::try_quote(&word).expect("control characters are escaped").into_owned()
}
