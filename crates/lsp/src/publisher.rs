//! Sends the results of the checks to the client, if they differ from what it has.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{mem, ops};

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, LogMessageNotification, LogMessageParams,
    MessageType, PublishDiagnosticsNotification, PublishDiagnosticsParams, Uri,
};
use mcpg_check::{InputErrorKind, SourceLocation};
use mcpg_policies::Level;
use mcpg_schema::CrdRegistry;

use crate::checker::RootChecker;
use crate::client::{SERVER_NAME, send_notification, show_error};
use crate::report_item::{ItemKind, ReportItem, resolve_file};
use crate::session::{Document, Session};
use crate::text::Text;

/// The checker of each root.
pub(crate) type RootCheckers = BTreeMap<PathBuf, RootChecker>;

/// What hover and completion use of the last check of a document.
pub(crate) struct CheckedDocument {
    pub(crate) text: Arc<Text>,
    /// The byte range in `text` and the rule id of each finding.
    pub(crate) findings: Vec<(ops::Range<usize>, String)>,
    pub(crate) crds: Option<CrdRegistry>,
}

/// The checked state of each open document. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct CheckedDocuments(Arc<Mutex<HashMap<Uri, Arc<CheckedDocument>>>>);

/// What the client has received.
#[derive(Default)]
pub(crate) struct Publisher {
    diagnostics: HashMap<Uri, PublishDiagnosticsParams>,
    /// The messages of the errors that have no location.
    shown_messages: HashSet<String>,
    has_shown_missing_tenants: bool,
    logged_notes: BTreeSet<String>,
    pub(crate) checked_documents: CheckedDocuments,
}

impl CheckedDocuments {
    pub(crate) fn get(&self, uri: &Uri) -> Option<Arc<CheckedDocument>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(uri).cloned()
    }

    fn replace_all(&self, documents: HashMap<Uri, Arc<CheckedDocument>>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = documents;
    }
}

impl Publisher {
    /// Publishes the results of `checkers`, which have checked `session`.
    pub(crate) fn publish_results(&mut self, session: &Session, checkers: &RootCheckers) {
        let items_by_file = group_by_file(checkers);
        let get_items = |path| items_by_file.get(path).map_or(&[][..], Vec::as_slice);
        let describe_document = |(path, document): (_, &Document)| {
            let checker = checkers.get(&session.find_root(path));
            (document.uri.clone(), Arc::new(build_checked_document(document, get_items(path), checker)))
        };
        self.checked_documents.replace_all(session.iter_files().map(describe_document).collect());
        self.show_messages(checkers);

        let build_params = |uri, version, text: &Text, items: &[&ReportItem]| {
            let mut distinct_diagnostics = HashSet::new();
            let diagnostics = items.iter().map(|item| convert_item(item, text, session));
            let diagnostics =
                diagnostics.filter(|diagnostic| distinct_diagnostics.insert(diagnostic.clone())).collect();
            PublishDiagnosticsParams { uri, version, diagnostics }
        };
        let open_files = (session.iter_files()).map(|(path, Document { uri, version, text, .. })| {
            build_params(uri.clone(), Some(*version), text, get_items(path))
        });
        let closed_files = (items_by_file.iter().filter(|(path, _)| session.find_document(path).is_none()))
            .map(|(path, items)| build_params(session.to_uri(path), None, &session.read_text(path), items));
        self.replace_diagnostics(closed_files.chain(open_files).collect());
    }

    fn replace_diagnostics(&mut self, files: Vec<PublishDiagnosticsParams>) {
        let mut previous = mem::take(&mut self.diagnostics);
        self.diagnostics = files.iter().map(|params| (params.uri.clone(), params.clone())).collect();
        let changed_files: Vec<_> =
            files.into_iter().filter(|params| previous.remove(&params.uri).as_ref() != Some(params)).collect();
        // These come first, because two URIs can be spellings of one file.
        let cleared_files = previous.into_keys().map(|uri| PublishDiagnosticsParams::new(uri, None, Vec::new()));
        cleared_files.chain(changed_files).for_each(send_notification::<PublishDiagnosticsNotification>);
    }

    /// Shows each new error that has no location, and logs each new note.
    fn show_messages(&mut self, checkers: &RootCheckers) {
        let previous_messages = mem::take(&mut self.shown_messages);
        for item in checkers.values().flat_map(|checker| &checker.items).filter(|item| item.location.is_none()) {
            let is_new = self.shown_messages.insert(item.message.clone()) && !previous_messages.contains(&item.message);
            // This error returns whenever the last denial is corrected.
            let is_repeated = matches!(item.kind, ItemKind::Error(InputErrorKind::NoTenants))
                && mem::replace(&mut self.has_shown_missing_tenants, true);
            if is_new && !is_repeated {
                show_error(&item.message);
            }
        }
        let notes: BTreeSet<_> =
            checkers.values().flat_map(|checker| &checker.notes).map(ToString::to_string).collect();
        for message in notes.difference(&self.logged_notes).cloned() {
            send_notification::<LogMessageNotification>(LogMessageParams { kind: MessageType::Info, message });
        }
        self.logged_notes = notes;
    }
}

/// Returns the items of each file. A file that is below several roots has only those of the innermost one.
pub(crate) fn group_by_file(checkers: &RootCheckers) -> BTreeMap<&Path, Vec<&ReportItem>> {
    let mut items_by_file = BTreeMap::<_, Vec<_>>::new();
    for (root, checker) in checkers {
        let inner_roots: Vec<_> = checkers.keys().filter(|other| *other != root && other.starts_with(root)).collect();
        for item in &checker.items {
            if let Some(path) =
                item.path.as_deref().filter(|path| !inner_roots.iter().any(|root| path.starts_with(root)))
            {
                items_by_file.entry(path).or_default().push(item);
            }
        }
    }
    items_by_file
}

/// Converts `item`, which is in `text`.
pub(crate) fn convert_item(item: &ReportItem, text: &Text, session: &Session) -> Diagnostic {
    let to_related_information = |location| DiagnosticRelatedInformation {
        location: convert_location(location, session),
        message: "The error also involves this location".into(),
    };
    let related_information: Vec<_> = item.related_locations.iter().map(to_related_information).collect();
    Diagnostic {
        range: text.to_range(item.location.as_ref().map(|location| text.to_byte_range(location)).unwrap_or_default()),
        severity: Some(match item.kind {
            ItemKind::Finding { level: Level::Deny, .. } | ItemKind::Error(_) => DiagnosticSeverity::Error,
            ItemKind::Finding { .. } => DiagnosticSeverity::Warning,
        }),
        code: item.rule().map(|rule| rule.to_owned().into()),
        code_description: None,
        source: Some(SERVER_NAME.into()),
        message: item.message.clone().into(),
        tags: None,
        related_information: Some(related_information).filter(|information| !information.is_empty()),
        data: None,
    }
}

pub(crate) fn convert_location(location: &SourceLocation, session: &Session) -> Location {
    let path = resolve_file(location);
    let text = session.read_text(&path);
    Location { uri: session.to_uri(&path), range: text.to_range(text.to_byte_range(location)) }
}

fn build_checked_document(
    document: &Document,
    items: &[&ReportItem],
    checker: Option<&RootChecker>,
) -> CheckedDocument {
    let locate_finding =
        |item: &&ReportItem| Some((document.text.to_byte_range(item.location.as_ref()?), item.rule()?.into()));
    CheckedDocument {
        text: Arc::clone(&document.text),
        findings: items.iter().filter_map(locate_finding).collect(),
        crds: checker.and_then(|checker| Some(checker.targets().first()?.manifests.crds().clone())),
    }
}
