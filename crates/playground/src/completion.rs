//! The page's types for [`mcpg_ide`]'s completion.

use mcpg_ide::{Completion, CompletionList};
use mcpg_schema::CrdRegistry;
use serde::Serialize;
use tsify::Tsify;

use crate::cursor::{CursorRequest, TextRange};

/// The keys and values that are valid at the cursor.
#[derive(Serialize, Tsify)]
pub struct CompletionListView {
    /// The text that each item replaces. It contains the cursor.
    range: TextRange,
    items: Vec<CompletionView>,
}

/// One item of the completion list.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct CompletionView {
    label: String,
    insert_text: String,
    detail: Option<String>,
    /// In Markdown.
    documentation: Option<String>,
}

impl CompletionListView {
    /// Returns `None` if there is no completion at the position of `request`.
    pub(crate) fn new(request: &CursorRequest, crds: &CrdRegistry) -> Option<Self> {
        let CompletionList { range, items } = request.to_document(crds).complete(request.to_byte_offset())?;
        let items = items.into_iter().map(CompletionView::from).collect();
        Some(CompletionListView { range: request.to_text_range(range), items })
    }
}

impl From<Completion> for CompletionView {
    fn from(Completion { label, insert_text, detail, documentation, .. }: Completion) -> Self {
        CompletionView { label, insert_text, detail, documentation }
    }
}
