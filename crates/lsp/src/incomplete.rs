//! Detects the documents that are half-typed, and whose objects other files therefore miss.

use std::path::Path;

use mcpg_check::InputErrorKind;
use mcpg_policies::engine::builtin;

use crate::report_item::{ItemKind, ReportItem, convert_syntax_error};

/// Returns what to report on the document with `path` and `text` if it is incomplete, and otherwise `None`. `items` are
/// the result of a check with that text.
pub(crate) fn diagnose_incomplete(path: &Path, text: &str, items: &[ReportItem]) -> Option<Vec<ReportItem>> {
    let own_items = items.iter().filter(|item| item.is_in_file(path));
    let syntax_errors: Vec<_> = own_items.clone().filter(|item| is_syntax_error(item)).cloned().collect();
    if !syntax_errors.is_empty() {
        return Some(syntax_errors);
    }

    // The errors of kustomize and Helm have no position in a patch or a values file. A template is not YAML.
    let is_loader_error = |item: &ReportItem| matches!(item.kind, ItemKind::Error(InputErrorKind::Other(_)));
    if items.iter().any(is_loader_error)
        && !text.contains("{{")
        && let Err(error) = mcpg_yaml::parse_documents(text)
    {
        return Some(ReportItem::from_error(&convert_syntax_error(path, &error)));
    }

    // A key without its colon can be a valid string, which makes each lookup of its object fail.
    let has_own_finding = |rule_id| own_items.clone().any(|item| item.rule() == Some(rule_id));
    let is_failed_lookup = |item: &ReportItem| item.rule() == Some(builtin::LOOKUP_FAILED.id);
    let hides_object = has_own_finding(builtin::UNKNOWN_KIND.id)
        || has_own_finding(builtin::MALFORMED.id) && items.iter().any(is_failed_lookup);
    hides_object.then(|| own_items.filter(|item| !is_failed_lookup(item)).cloned().collect())
}

/// Returns whether `item` is an error that makes a document, the settings or the project file unreadable.
fn is_syntax_error(item: &ReportItem) -> bool {
    matches!(
        item.kind,
        ItemKind::Error(
            InputErrorKind::Parse(_)
                | InputErrorKind::IncompleteType
                | InputErrorKind::MisspelledKey { .. }
                | InputErrorKind::InvalidSetting(_)
                | InputErrorKind::MultipleSettingsDocuments
        )
    )
}
