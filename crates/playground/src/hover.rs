//! The page's type for [`mcpg_ide`]'s hover.

use mcpg_ide::Hover;
use mcpg_schema::CrdRegistry;
use serde::Serialize;
use tsify::Tsify;

use crate::cursor::{CursorRequest, TextRange};

/// The explanation of the key or the value in `range`.
#[derive(Serialize, Tsify)]
pub struct HoverView {
    range: TextRange,
    markdown: String,
}

impl HoverView {
    /// Returns `None` if there is no explanation for the position of `request`.
    pub(crate) fn new(request: &CursorRequest, crds: &CrdRegistry) -> Option<Self> {
        let Hover { range, markdown } = request.to_document(crds).hover(request.to_byte_offset())?;
        Some(HoverView { range: request.to_text_range(range), markdown })
    }
}
