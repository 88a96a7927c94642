//! Answers the requests that need a check of the current texts: go to definition, and code actions.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionParams, CodeActionResponse, CodeActionTriggerKind,
    Definition, DefinitionResponse, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextDocumentIdentifier,
    TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use mcpg_ide::FieldAtCursor;
use mcpg_loader::resolve_path;
use mcpg_policies::Applicability;

use crate::publisher::{RootCheckers, convert_item, convert_location, group_by_file};
use crate::session::{Document, Session};

/// Returns the objects that the reference at `params.position` in `document` names, in every cluster.
pub(crate) fn find_definitions(
    params: &TextDocumentPositionParams,
    document: &Document,
    session: &Session,
    checkers: &RootCheckers,
) -> Option<DefinitionResponse> {
    let path = document.path.as_deref()?;
    let field = FieldAtCursor::find(document.text.content(), document.text.to_offset(params.position))?;
    let is_own_file = |name: &str| resolve_path(Path::new(name)) == path;
    let definitions: BTreeSet<_> = (checkers.get(&session.find_root(path))?.targets().iter())
        .flat_map(|target| field.find_definitions(&target.manifests, target.context.as_ref(), is_own_file))
        .collect();
    let locations: Vec<_> = definitions.iter().map(|location| convert_location(location, session)).collect();
    (!locations.is_empty()).then(|| Definition::LocationList(locations).into())
}

/// Returns a quick fix for each finding in `params.range` of `document`, and the action that applies all safe fixes.
pub(crate) fn list_code_actions(
    CodeActionParams { range, context, .. }: &CodeActionParams,
    document: &Document,
    session: &Session,
    checkers: &mut RootCheckers,
) -> Option<Vec<CodeActionResponse>> {
    let (path, text) = (document.path.as_deref()?, document.text.content());
    let items = group_by_file(checkers).remove(path).unwrap_or_default();
    let mut actions = Vec::new();
    for item in items.iter().filter(|_| is_requested(&CodeActionKind::QuickFix, context)) {
        let Some(fix) = item.fix() else { continue };
        let diagnostic = convert_item(item, &document.text, session);
        // A cursor anywhere on the line of a finding selects it.
        if diagnostic.range.start.line <= range.end.line
            && range.start.line <= diagnostic.range.end.line
            && let Some(action) = mcpg_ide::CodeAction::from_fix(fix, text)
        {
            let action = convert_action(action, CodeActionKind::QuickFix, document, session);
            actions.push(CodeAction { diagnostics: Some(vec![diagnostic]), ..action });
        }
    }
    actions.sort_by_key(|action| action.is_preferred != Some(true));

    // The action takes several checks, so it is not computed whenever the cursor moves.
    let is_cursor_move = context.only.is_none() && context.trigger_kind == Some(CodeActionTriggerKind::Automatic);
    if is_requested(&CodeActionKind::SourceFixAll, context)
        && !is_cursor_move
        && items.iter().filter_map(|item| item.fix()).any(|fix| fix.applicability == Applicability::Safe)
        && let Some(fixed_text) = checkers.get_mut(&session.find_root(path))?.apply_safe_fixes(path, text)
        && let Some(action) = mcpg_ide::CodeAction::from_fixed_text(text, &fixed_text)
    {
        actions.push(convert_action(action, CodeActionKind::SourceFixAll, document, session));
    }
    Some(actions.into_iter().map(Into::into).collect())
}

/// Returns whether `context` asks for all actions, for `kind`, or for a kind that contains it, such as `source`.
fn is_requested(kind: &CodeActionKind, context: &CodeActionContext) -> bool {
    let contains_kind =
        |requested: &CodeActionKind| format!("{}.", kind.as_str()).starts_with(&format!("{}.", requested.as_str()));
    context.only.as_ref().is_none_or(|kinds| kinds.iter().any(contains_kind))
}

fn convert_action(
    action: mcpg_ide::CodeAction,
    kind: CodeActionKind,
    document: &Document,
    session: &Session,
) -> CodeAction {
    let Document { uri, version, text, .. } = document;
    let edits = (action.edits.into_iter())
        .map(|edit| TextEdit { range: text.to_range(edit.range), new_text: edit.replacement });
    let edit = if session.capabilities.has_versioned_edits {
        let text_document = OptionalVersionedTextDocumentIdentifier {
            version: Some(*version),
            text_document_identifier: TextDocumentIdentifier { uri: uri.clone() },
        };
        let change = TextDocumentEdit { text_document, edits: edits.map(Into::into).collect() };
        WorkspaceEdit { document_changes: Some(vec![change.into()]), ..WorkspaceEdit::default() }
    } else {
        WorkspaceEdit { changes: Some(HashMap::from([(uri.clone(), edits.collect())])), ..WorkspaceEdit::default() }
    };
    CodeAction {
        title: action.title,
        is_preferred: (kind == CodeActionKind::QuickFix).then_some(action.is_safe),
        kind: Some(kind),
        edit: Some(edit),
        ..CodeAction::default()
    }
}
