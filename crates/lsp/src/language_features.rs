//! Answers hover and completion, which do not wait for a check.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionResponse, Hover, InsertTextMode, MarkupContent, MarkupKind,
    TextDocumentPositionParams, TextEdit,
};
use mcpg_ide::{Completion, CompletionKind, DocumentKind, explain_rule};
use mcpg_loader::{PROJECT_FILE_NAMES, Project, is_test_file, resolve_path};
use mcpg_schema::CrdRegistry;

use crate::dispatch::HandlerResult;
use crate::publisher::{CheckedDocument, CheckedDocuments};
use crate::session::Session;
use crate::text::Text;

/// A position in an open document, with what is needed to interpret its text.
pub(crate) struct Cursor {
    text: Arc<Text>,
    offset: usize,
    kind: DocumentKind,
    settings_text: Option<Arc<Text>>,
    crds: CrdRegistry,
    /// `None` unless the current text has been checked.
    checked: Option<Arc<CheckedDocument>>,
}

impl Cursor {
    pub(crate) fn new(
        params: &TextDocumentPositionParams,
        session: &Session,
        checked_documents: &CheckedDocuments,
    ) -> HandlerResult<Self> {
        let document = session.get_document(&params.text_document.uri)?;
        let project = document.path.as_ref().and_then(|path| Project::discover(&session.find_root(path)).ok());
        let settings_path = project.and_then(|project| Some(resolve_path(&project.settings_path?)));
        let kind = match &document.path {
            Some(path) if PROJECT_FILE_NAMES.iter().any(|file_name| path.ends_with(file_name)) => DocumentKind::Project,
            Some(path) if Some(path) == settings_path.as_ref() => DocumentKind::Settings,
            Some(path) if is_test_file(path, document.text.content()) => DocumentKind::PolicyTest,
            _ => DocumentKind::Manifests,
        };
        let checked = checked_documents.get(&document.uri);
        Ok(Self {
            text: Arc::clone(&document.text),
            offset: document.text.to_offset(params.position),
            kind,
            settings_text: settings_path.map(|path| session.read_text(&path)),
            crds: checked.as_ref().and_then(|checked| checked.crds.clone()).unwrap_or_else(CrdRegistry::built_in),
            checked: checked.filter(|checked| Arc::ptr_eq(&checked.text, &document.text)),
        })
    }

    /// Explains the rules of the findings at the cursor, or else the field.
    pub(crate) fn hover(&self) -> Option<Hover> {
        let explain_field = || self.to_document().hover(self.offset).map(|hover| (hover.range, hover.markdown));
        let (byte_range, markdown) = self.explain_findings().or_else(explain_field)?;
        Some(Hover { contents: to_markup(markdown).into(), range: Some(self.text.to_range(byte_range)) })
    }

    pub(crate) fn complete(&self) -> Option<CompletionResponse> {
        let completions = self.to_document().complete(self.offset)?;
        let range = self.text.to_range(completions.range);
        let convert_completion = |(index, completion): (usize, Completion)| CompletionItem {
            kind: Some(match completion.kind {
                CompletionKind::Field => CompletionItemKind::Field,
                CompletionKind::Value => CompletionItemKind::Value,
            }),
            detail: completion.detail,
            documentation: completion.documentation.map(|markdown| to_markup(markdown).into()),
            sort_text: Some(format!("{index:05}")),
            // The client compares this with the text from the start of `range`, which can be a quote.
            filter_text: Some(completion.insert_text.clone()),
            insert_text_mode: Some(InsertTextMode::AsIs),
            text_edit: Some(TextEdit { range, new_text: completion.insert_text }.into()),
            label: completion.label,
            ..CompletionItem::default()
        };
        Some(completions.items.into_iter().enumerate().map(convert_completion).collect::<Vec<_>>().into())
    }

    fn explain_findings(&self) -> Option<(Range<usize>, String)> {
        let findings = self.checked.as_ref()?.findings.iter().filter(|(range, _)| range.contains(&self.offset));
        let (byte_range, _) = findings.clone().next()?;
        let rule_ids: BTreeSet<_> = findings.map(|(_, rule_id)| rule_id).collect();
        let settings_text = self.to_document().settings_text;
        let explanations: Vec<_> = rule_ids.into_iter().filter_map(|id| explain_rule(id, settings_text)).collect();
        (!explanations.is_empty()).then(|| (byte_range.clone(), explanations.join("\n\n---\n\n")))
    }

    fn to_document(&self) -> mcpg_ide::Document<'_> {
        let settings_text = self.settings_text.as_deref().map(Text::content);
        mcpg_ide::Document { settings_text, ..mcpg_ide::Document::new(self.text.content(), self.kind, &self.crds) }
    }
}

fn to_markup(markdown: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value: markdown }
}
