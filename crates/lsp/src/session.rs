//! The open documents and the workspace folders of the client.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{DidChangeTextDocumentParams, TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use mcpg_loader::{PROJECT_FILE_NAMES, Project, read_source, resolve_path};
use url::Url;

use crate::capabilities::Capabilities;
use crate::dispatch::{HandlerError, HandlerResult};
use crate::text::Text;

/// The directory of the documents that have no file name yet. It does not exist on disk.
const UNTITLED_DIRECTORY: &str = "/mcpg-policy-untitled";

/// The state of the client. A clone shares the texts. Every path is [resolved](resolve_path), unless stated otherwise.
#[derive(Clone)]
pub(crate) struct Session {
    pub(crate) capabilities: Capabilities,
    documents: HashMap<Uri, Document>,
    folders: Vec<WorkspaceFolder>,
}

#[derive(Clone)]
pub(crate) struct Document {
    pub(crate) uri: Uri,
    pub(crate) version: i32,
    /// `None` if the document is not checked, such as an old revision in a diff view.
    pub(crate) path: Option<PathBuf>,
    pub(crate) text: Arc<Text>,
}

#[derive(Clone)]
struct WorkspaceFolder {
    path: PathBuf,
    /// The unresolved path, by which the client knows the files.
    client_path: PathBuf,
}

impl Session {
    pub(crate) fn new(capabilities: Capabilities) -> Self {
        Self { capabilities, documents: HashMap::new(), folders: Vec::new() }
    }

    pub(crate) fn add_folder(&mut self, uri: &Uri) {
        let to_folder = |client_path: PathBuf| WorkspaceFolder { path: resolve_path(&client_path), client_path };
        self.folders.extend(to_file_path(uri).map(to_folder));
    }

    pub(crate) fn remove_folder(&mut self, uri: &Uri) {
        let client_path = to_file_path(uri);
        self.folders.retain(|folder| Some(&folder.client_path) != client_path.as_ref());
    }

    pub(crate) fn open_document(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let path = match to_file_path(&uri) {
            Some(path) if !path.is_dir() => Some(resolve_path(&path)),
            None if !uri.as_ref().starts_with("untitled:") => None,
            // Neovim's unnamed buffer has the URI of the root directory.
            _ => Some(resolve_path(&Path::new(UNTITLED_DIRECTORY).join(uri.as_ref().replace([':', '/', '\\'], "-")))),
        };
        let text = Arc::new(Text::new(&text, self.capabilities.encoding));
        self.documents.insert(uri.clone(), Document { uri, version, path, text });
    }

    pub(crate) fn change_document(&mut self, params: DidChangeTextDocumentParams) -> HandlerResult<()> {
        let uri = params.text_document.text_document_identifier.uri;
        let document = self.documents.get_mut(&uri).ok_or(HandlerError::DocumentNotOpen(uri))?;
        document.version = params.text_document.version;
        for change in params.content_changes {
            document.text = Arc::new(match change {
                TextDocumentContentChangeEvent::TextDocumentContentChangePartial(change) => {
                    document.text.replace_range(change.range, &change.text)
                }
                TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(change) => {
                    Text::new(&change.text, self.capabilities.encoding)
                }
            });
        }
        Ok(())
    }

    pub(crate) fn close_document(&mut self, uri: &Uri) {
        self.documents.remove(uri);
    }

    pub(crate) fn get_document(&self, uri: &Uri) -> HandlerResult<&Document> {
        self.documents.get(uri).ok_or_else(|| HandlerError::DocumentNotOpen(uri.clone()))
    }

    /// Returns the documents that are checked, each with its path.
    pub(crate) fn iter_files(&self) -> impl Iterator<Item = (&Path, &Document)> {
        self.documents.values().filter_map(|document| Some((document.path.as_deref()?, document)))
    }

    pub(crate) fn find_document(&self, path: &Path) -> Option<&Document> {
        self.documents.values().find(|document| document.path.as_deref() == Some(path))
    }

    /// Returns the text of the document at `path`, or else of that file. It is empty if the file cannot be read.
    pub(crate) fn read_text(&self, path: &Path) -> Arc<Text> {
        self.find_document(path).map(|document| Arc::clone(&document.text)).unwrap_or_else(|| {
            let source = read_source(path).ok();
            Arc::new(Text::new(source.as_ref().map_or("", |source| source.text()), self.capabilities.encoding))
        })
    }

    /// Returns the URI by which the client knows the file at `path`.
    pub(crate) fn to_uri(&self, path: &Path) -> Uri {
        if let Some(document) = self.find_document(path) {
            return document.uri.clone();
        }
        let to_client_path =
            |folder: &WorkspaceFolder| Some(folder.client_path.join(path.strip_prefix(&folder.path).ok()?));
        let client_path = self.find_folder(path).and_then(to_client_path).unwrap_or_else(|| path.into());
        Url::from_file_path(client_path).map(String::from).unwrap_or_default().into()
    }

    /// Returns the paths that are each checked separately.
    pub(crate) fn list_roots(&self) -> BTreeSet<PathBuf> {
        let folder_paths = self.folders.iter().map(|folder| folder.path.clone());
        folder_paths.chain(self.iter_files().map(|(path, _)| self.find_root(path))).collect()
    }

    /// Returns the workspace folder of `file`, or else the directory of its project file, or else `file`.
    pub(crate) fn find_root(&self, file: &Path) -> PathBuf {
        if let Some(folder) = self.find_folder(file) {
            return folder.path.clone();
        }
        let has_project_file = |directory: &PathBuf| {
            directory.is_absolute() && PROJECT_FILE_NAMES.iter().any(|file_name| directory.join(file_name).exists())
        };
        let project_directory = file.parent().and_then(|parent| Some(Project::discover(parent).ok()?.directory));
        project_directory.filter(has_project_file).unwrap_or_else(|| file.into())
    }

    fn find_folder(&self, path: &Path) -> Option<&WorkspaceFolder> {
        self.folders.iter().filter(|folder| path.starts_with(&folder.path)).max_by_key(|folder| &folder.path)
    }
}

/// Returns the unresolved path of `uri`, or `None` if that is not a `file:` URI.
pub(crate) fn to_file_path(uri: &Uri) -> Option<PathBuf> {
    Url::parse(uri.as_ref()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}
