//! Plans the text edits of the fixes in one document.

use std::collections::HashMap;

use mcpg_policies::Applicability;
use mcpg_policies::engine::{Correction, CorrectionKind, Fix, Scalar};
use mcpg_yaml::{EditableDocument, FieldEdit, TextEdit};

use super::declaration::Declaration;
use super::field_edits::{ResolvedFix, merge_edits};
use crate::source::SourceFile;
use crate::source_fix::SourceFix;

/// Returns the source fix for each of `fixes`, whose objects are declared in `document`. It is `None` if the text cannot
/// be edited, for example because an alias shares the value.
pub(crate) fn plan_fixes(document: &EditableDocument, fixes: &[(&Declaration, ResolvedFix)]) -> Vec<Option<SourceFix>> {
    let edits_by_fix: Vec<Vec<_>> = (fixes.iter())
        .map(|(declaration, resolved)| resolved.edits.iter().map(|edit| to_document_edit(declaration, edit)).collect())
        .collect();
    let field_edits = merge_edits(edits_by_fix.iter().flatten());
    let mut planned_by_path = HashMap::<_, Vec<_>>::new();
    for (field_edit, text_edit) in field_edits.iter().zip(document.plan_edits(&field_edits)) {
        planned_by_path.entry(&field_edit.path).or_default().extend(text_edit.map(|edit| (field_edit, edit)));
    }
    let find_text_edit = |edit: &FieldEdit| {
        let planned = planned_by_path.get(&edit.path)?.iter().find(|(field_edit, _)| *field_edit == edit);
        planned.map(|(_, text_edit)| text_edit)
    };
    let plan_fix = |((declaration, resolved), edits): (&(&Declaration, ResolvedFix), &Vec<FieldEdit>)| {
        let text_edits = edits.iter().map(find_text_edit).collect::<Option<_>>()?;
        Some(build_source_fix(declaration.file, resolved.fix, text_edits))
    };
    fixes.iter().zip(&edits_by_fix).map(plan_fix).collect()
}

/// Returns `edit` with a path that starts at the document of `declaration`, which can be a list of objects.
fn to_document_edit(declaration: &Declaration, edit: &FieldEdit<'static>) -> FieldEdit<'static> {
    let path = declaration.address.item_path.iter().chain(edit.path.segments()).cloned().collect();
    FieldEdit { path, operation: edit.operation.clone() }
}

/// `text_edits` has one item for each correction of `fix`.
fn build_source_fix(file: &SourceFile, fix: &Fix, text_edits: Vec<&TextEdit>) -> SourceFix {
    let (mut applicability, mut edits) = (fix.applicability, Vec::new());
    for (Correction { kind, .. }, edit) in fix.corrections.iter().zip(text_edits) {
        let old_text = &file.text()[edit.range.clone()];
        if count_comments(old_text) > count_comments(&edit.replacement) {
            applicability = Applicability::Unsafe;
        }
        let repeats_value = matches!(kind, CorrectionKind::Quote | CorrectionKind::Set(Scalar::String(_)));
        edits.extend(repeats_value.then(|| split_edit(edit, old_text)).flatten().unwrap_or_else(|| vec![edit.clone()]));
    }
    edits.sort_by_key(|edit| edit.range.start);
    let mut titles: Vec<_> = fix.corrections.iter().map(Correction::to_string).collect();
    titles.dedup();
    SourceFix { title: titles.join(". "), applicability, source: file.clone(), edits }
}

/// Counts each `#` that can start a comment, which includes those inside quotes.
fn count_comments(text: &str) -> usize {
    text.as_bytes().array_windows().filter(|[previous, byte]| previous.is_ascii_whitespace() && *byte == b'#').count()
}

/// Splits `edit`, which replaces `old_text`, into only insertions or only deletions. Returns `None` if it needs both.
///
/// Reports show the replacements, which then do not repeat a value that can be a password.
fn split_edit(edit: &TextEdit, old_text: &str) -> Option<Vec<TextEdit>> {
    let is_insertion = edit.replacement.len() > old_text.len();
    let (longer, shorter) = if is_insertion { (&*edit.replacement, old_text) } else { (old_text, &*edit.replacement) };
    let (mut unmatched, mut offset) = (shorter, edit.range.start);
    let mut edits = Vec::<TextEdit>::new();
    for character in longer.chars() {
        if let Some(rest) = unmatched.strip_prefix(character) {
            (unmatched, offset) = (rest, offset + character.len_utf8());
            continue;
        }
        let current = match edits.last_mut() {
            Some(last) if last.range.end == offset => last,
            _ => edits.push_mut(TextEdit { range: offset..offset, replacement: String::new() }),
        };
        if is_insertion {
            current.replacement.push(character);
        } else {
            offset += character.len_utf8();
            current.range.end = offset;
        }
    }
    unmatched.is_empty().then_some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(old_text: &str, replacement: &str) -> Option<Vec<(usize, usize, String)>> {
        let edit = TextEdit { range: 10..10 + old_text.len(), replacement: replacement.into() };
        let edits = split_edit(&edit, old_text)?;
        Some(edits.into_iter().map(|edit| (edit.range.start, edit.range.end, edit.replacement)).collect())
    }

    #[test]
    fn split_edit_omits_unchanged_characters() {
        assert_eq!(split("é|b", "^(é|b)$"), Some(vec![(10, 10, "^(".into()), (14, 14, ")$".into())]));
        assert_eq!(split("'  é b'", "'éb'"), Some(vec![(11, 13, String::new()), (15, 16, String::new())]));
    }

    #[test]
    fn split_edit_is_none_when_character_is_replaced() {
        assert_eq!(split("always", "Always"), None);
    }
}
