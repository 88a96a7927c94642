//! The lifecycle of the server, and the loop that routes each message.

use std::sync::mpsc::{self, Receiver};
use std::{io, thread};

use lsp_server::{Message, Notification, Request};
use lsp_types::{
    CompletionRequest, DidChangeWatchedFilesParams, DidChangeWatchedFilesRegistrationOptions,
    DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, FileSystemWatcher,
    HoverRequest, InitializeParams, InitializeRequest, InitializeResult, LspNotificationMethod, LspRequestMethod,
    Registration, RegistrationParams, RegistrationRequest, ServerInfo, WorkspaceFolders,
};
use mcpg_loader::resolve_path;
use mcpg_policies::display::Quoted;

use crate::capabilities::Capabilities;
use crate::client::{SERVER_NAME, send_request, send_response, show_error};
use crate::dispatch::{HandlerError, HandlerResult, answer_request, catch_panic, parse_params, reject_request};
use crate::language_features::Cursor;
use crate::session::{Session, to_file_path};
use crate::worker::{Job, Query, Worker};

/// The server ended abnormally.
#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error("the client sent `exit` or closed standard input without a `shutdown` request")]
    NoShutdown,
    #[error("cannot start a thread: {0}")]
    Spawn(#[from] io::Error),
}

/// The state of the main thread after `initialize`.
struct Server {
    session: Session,
    worker: Worker,
    is_shut_down: bool,
}

/// Serves one client on standard input and output, until it sends `exit` or closes standard input.
pub fn run_server() -> Result<(), ServerError> {
    let messages = spawn_reader()?;
    let session = wait_for_initialize(&messages).ok_or(ServerError::NoShutdown)?;
    let mut server = Server { worker: Worker::spawn(session.clone())?, session, is_shut_down: false };
    messages.iter().for_each(|message| server.handle_message(message));
    server.worker.join();
    if server.is_shut_down { Ok(()) } else { Err(ServerError::NoShutdown) }
}

/// Returns the messages before `exit`. A separate thread reads them, so the client can write while a response waits.
///
/// Unlike the transport of `lsp_server`, this continues after a malformed message.
fn spawn_reader() -> io::Result<Receiver<Message>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        loop {
            match Message::read(&mut io::stdin().lock()) {
                Ok(Some(Message::Notification(notification))) if notification.method == "exit" => break,
                Ok(Some(message)) => _ = sender.send(message),
                // The error would quote the message, which can contain a secret.
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                    show_error("a message from the client was ignored, because it is not valid JSON-RPC");
                }
                Ok(None) | Err(_) => break,
            }
        }
    })?;
    Ok(receiver)
}

/// Rejects every request before the first valid `initialize`. Returns `None` if there is none.
fn wait_for_initialize(messages: &Receiver<Message>) -> Option<Session> {
    let mut session = None;
    while session.is_none() {
        let Message::Request(request) = messages.recv().ok()? else { continue };
        if LspRequestMethod::from(request.method.as_str()) != LspRequestMethod::Initialize {
            reject_request(request, HandlerError::NotInitialized);
            continue;
        }
        answer_request::<InitializeRequest>(request, |params| {
            let capabilities = session.insert(create_session(params)).capabilities.to_server_capabilities();
            let server_info = ServerInfo { name: SERVER_NAME.into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
            Ok(InitializeResult { capabilities, server_info: Some(server_info) })
        });
    }
    session
}

fn create_session(params: InitializeParams) -> Session {
    let mut session = Session::new(Capabilities::new(&params.capabilities));
    match params.workspace_folders_initialize_params.workspace_folders {
        Some(WorkspaceFolders::WorkspaceFolderList(folders)) if !folders.is_empty() => {
            folders.iter().for_each(|folder| session.add_folder(&folder.uri));
        }
        #[expect(deprecated, reason = "a client without workspace folders sends only this")]
        _ => params.root_uri.iter().for_each(|uri| session.add_folder(uri)),
    }
    session
}

impl Server {
    fn handle_message(&mut self, message: Message) {
        match message {
            Message::Request(request) if self.is_shut_down => reject_request(request, HandlerError::ShutDown),
            Message::Request(request) => self.handle_request(request),
            Message::Notification(_) if self.is_shut_down => {}
            Message::Notification(Notification { method, params }) => {
                if let Err(error) = catch_panic(|| self.handle_notification(&method, params)) {
                    show_error(format_args!("the notification {} was ignored: {error}", Quoted(&method)));
                }
            }
            // The only request of the server registers the file watcher.
            Message::Response(response) if response.response_result.is_err() => self.worker.send_job(Job::StartPolling),
            Message::Response(_) => {}
        }
    }

    fn handle_request(&mut self, request: Request) {
        let Self { session, worker, .. } = &*self;
        let create_cursor = |params| Cursor::new(&params, session, &worker.checked_documents);
        let send_query = |query| worker.send_job(Job::Answer(query, session.clone()));
        let method = request.method.clone();
        match LspRequestMethod::from(method.as_str()) {
            LspRequestMethod::TextDocumentHover => answer_request::<HoverRequest>(request, |params| {
                Ok(create_cursor(params.text_document_position_params)?.hover())
            }),
            LspRequestMethod::TextDocumentCompletion => answer_request::<CompletionRequest>(request, |params| {
                Ok(create_cursor(params.text_document_position_params)?.complete())
            }),
            LspRequestMethod::TextDocumentDefinition => send_query(Query::Definition(request)),
            LspRequestMethod::TextDocumentCodeAction => send_query(Query::CodeAction(request)),
            LspRequestMethod::Initialize => reject_request(request, HandlerError::AlreadyInitialized),
            LspRequestMethod::Shutdown => {
                self.is_shut_down = true;
                send_response(request.id, Ok(serde_json::Value::Null));
            }
            _ => reject_request(request, HandlerError::UnknownMethod(method)),
        }
    }

    fn handle_notification(&mut self, method: &str, params: serde_json::Value) -> HandlerResult<()> {
        let session = &mut self.session;
        match LspNotificationMethod::from(method) {
            LspNotificationMethod::Initialized if session.capabilities.has_file_watcher => register_file_watcher(),
            LspNotificationMethod::Initialized => {}
            LspNotificationMethod::TextDocumentDidOpen => {
                session.open_document(parse_params::<DidOpenTextDocumentParams>(params)?.text_document);
            }
            LspNotificationMethod::TextDocumentDidChange => session.change_document(parse_params(params)?)?,
            LspNotificationMethod::TextDocumentDidClose => {
                session.close_document(&parse_params::<DidCloseTextDocumentParams>(params)?.text_document.uri);
            }
            LspNotificationMethod::WorkspaceDidChangeWorkspaceFolders => {
                let DidChangeWorkspaceFoldersParams { event } = parse_params(params)?;
                event.removed.iter().for_each(|folder| session.remove_folder(&folder.uri));
                event.added.iter().for_each(|folder| session.add_folder(&folder.uri));
            }
            LspNotificationMethod::WorkspaceDidChangeWatchedFiles => {
                let DidChangeWatchedFilesParams { changes } = parse_params(params)?;
                let paths = changes.iter().filter_map(|change| to_file_path(&change.uri));
                self.worker.send_job(Job::DetectChanges(paths.map(|path| resolve_path(&path)).collect()));
                return Ok(());
            }
            _ => return Ok(()),
        }
        self.worker.send_job(Job::UpdateSession(session.clone()));
        Ok(())
    }
}

/// Every file is watched, because a kustomization or a chart can read a file with any name.
fn register_file_watcher() {
    let watcher = FileSystemWatcher { glob_pattern: String::from("**/*").into(), kind: None };
    let method = LspNotificationMethod::WorkspaceDidChangeWatchedFiles.to_string();
    let register_options =
        serde_json::to_value(DidChangeWatchedFilesRegistrationOptions { watchers: vec![watcher] }).ok();
    let registrations = vec![Registration { id: method.clone(), method, register_options }];
    send_request::<RegistrationRequest>(RegistrationParams { registrations });
}
