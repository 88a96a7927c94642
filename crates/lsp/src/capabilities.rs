//! Negotiates the features of the protocol.

use lsp_types::{
    ClientCapabilities, CodeActionKind, CodeActionOptions, CompletionOptions, PositionEncodingKind, ServerCapabilities,
    TextDocumentSyncKind, TextDocumentSyncOptions, WorkspaceFoldersServerCapabilities, WorkspaceOptions,
};

use crate::text::PositionEncoding;

/// The optional features that the client supports.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capabilities {
    pub(crate) encoding: PositionEncoding,
    pub(crate) has_versioned_edits: bool,
    pub(crate) has_file_watcher: bool,
}

impl Capabilities {
    pub(crate) fn new(client: &ClientCapabilities) -> Self {
        let encodings = client.general.iter().flat_map(|general| general.position_encodings.iter().flatten());
        let mut known_encodings = encodings.filter_map(|kind| match kind {
            PositionEncodingKind::UTF8 => Some(PositionEncoding::Utf8),
            PositionEncodingKind::UTF16 => Some(PositionEncoding::Utf16),
            PositionEncodingKind::UTF32 => Some(PositionEncoding::Utf32),
            PositionEncodingKind::Custom(_) => None,
        });
        let workspace = client.workspace.as_ref();
        let edits = workspace.and_then(|workspace| workspace.workspace_edit.as_ref());
        let watcher = workspace.and_then(|workspace| workspace.did_change_watched_files.as_ref());
        Self {
            // The client lists its preferred encoding first.
            encoding: known_encodings.next().unwrap_or(PositionEncoding::Utf16),
            has_versioned_edits: edits.is_some_and(|edits| edits.document_changes == Some(true)),
            has_file_watcher: watcher.is_some_and(|watcher| watcher.dynamic_registration == Some(true)),
        }
    }

    pub(crate) fn to_server_capabilities(self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::Incremental),
            ..TextDocumentSyncOptions::default()
        };
        let code_actions = CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QuickFix, CodeActionKind::SourceFixAll]),
            ..CodeActionOptions::default()
        };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(true.into()) };
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                PositionEncoding::Utf8 => PositionEncodingKind::UTF8,
                PositionEncoding::Utf16 => PositionEncodingKind::UTF16,
                PositionEncoding::Utf32 => PositionEncodingKind::UTF32,
            }),
            text_document_sync: Some(sync.into()),
            completion_provider: Some(CompletionOptions::default()),
            hover_provider: Some(true.into()),
            definition_provider: Some(true.into()),
            code_action_provider: Some(code_actions.into()),
            workspace: Some(WorkspaceOptions { workspace_folders: Some(folders), ..WorkspaceOptions::default() }),
            ..ServerCapabilities::default()
        }
    }
}
