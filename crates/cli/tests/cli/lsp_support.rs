//! A client that drives `mcpg-policy lsp` over standard input and output.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response, ResponseError};
use serde_json::{Value, json};
use url::Url;

use crate::support::TestRepository;

const MESSAGE_TIMEOUT: Duration = Duration::from_mins(1);

/// Every path is relative to the directory that the client has opened.
pub(crate) struct LspClient {
    server: Child,
    messages: Receiver<Message>,
    directory: PathBuf,
    /// The last id of a request or version of a document.
    counter: i32,
    /// The last `publishDiagnostics` of each URI.
    pub(crate) publications: BTreeMap<String, Value>,
    pub(crate) shown_messages: Vec<String>,
    pub(crate) server_requests: Vec<Request>,
    /// The `capabilities` of the server.
    pub(crate) capabilities: Value,
}

impl LspClient {
    /// Starts a server whose workspace folder is `repository`, for a client without optional capabilities.
    pub(crate) fn start(repository: &TestRepository) -> Self {
        Self::spawn(repository).initialize(&[""], json!({}))
    }

    /// Starts a server outside `repository`, and sends nothing.
    pub(crate) fn spawn(repository: &TestRepository) -> Self {
        let mut command = repository.build_command("lsp --stdio");
        command.current_dir(repository.resolve_path(".git")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().expect("the server starts");
        let mut stdout = BufReader::new(server.stdout.take().expect("standard output is a pipe"));
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            while let Some(message) = Message::read(&mut stdout).expect("the server writes only messages") {
                _ = sender.send(message);
            }
        });
        let (counter, publications, shown_messages, server_requests, capabilities) = Default::default();
        let directory = repository.resolve_path("");
        Self { server, messages, directory, counter, publications, shown_messages, server_requests, capabilities }
    }

    pub(crate) fn with_directory(mut self, directory: &Path) -> Self {
        self.directory = directory.into();
        self
    }

    pub(crate) fn initialize(mut self, folders: &[&str], capabilities: Value) -> Self {
        let folders: Vec<_> = folders.iter().map(|path| json!({"uri": self.to_uri(path), "name": path})).collect();
        let params =
            json!({"processId": null, "rootUri": null, "workspaceFolders": folders, "capabilities": capabilities});
        self.capabilities =
            self.send_request("initialize", params).expect("the server initializes")["capabilities"].take();
        self.send_notification("initialized", json!({}));
        self
    }

    /// A `path` with a scheme is already a URI.
    pub(crate) fn to_uri(&self, path: &str) -> String {
        let url = Url::parse(path).ok().or_else(|| Url::from_file_path(self.directory.join(path)).ok());
        url.expect("the directory is absolute").into()
    }

    pub(crate) fn open_document(&mut self, path: &str, text: &str) {
        self.counter += 1;
        let document = json!({"uri": self.to_uri(path), "languageId": "yaml", "version": self.counter, "text": text});
        self.send_notification("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Replaces the whole text of a document, and returns its version.
    pub(crate) fn change_document(&mut self, path: &str, text: &str) -> i32 {
        self.apply_changes(path, json!([{"text": text}]))
    }

    pub(crate) fn apply_changes(&mut self, path: &str, changes: Value) -> i32 {
        self.counter += 1;
        let document = json!({"uri": self.to_uri(path), "version": self.counter});
        self.send_notification("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
        self.counter
    }

    pub(crate) fn close_document(&mut self, path: &str) {
        self.send_notification("textDocument/didClose", json!({"textDocument": {"uri": self.to_uri(path)}}));
    }

    /// Reports a change of a file on disk, as a client with a file watcher does.
    pub(crate) fn report_file_change(&mut self, path: &str) {
        self.send_notification(
            "workspace/didChangeWatchedFiles",
            json!({"changes": [{"uri": self.to_uri(path), "type": 2}]}),
        );
    }

    pub(crate) fn send_notification(&mut self, method: &str, params: Value) {
        self.send_message(Notification::new(method.into(), params).into());
    }

    pub(crate) fn send_message(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().expect("standard input is a pipe")).expect("the server runs");
    }

    /// Sends `body` with a valid header.
    pub(crate) fn send_raw(&mut self, body: &str) {
        let stdin = self.server.stdin.as_mut().expect("standard input is a pipe");
        write!(stdin, "Content-Length: {}\r\n\r\n{body}", body.len()).expect("the server runs");
    }

    pub(crate) fn send_request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.counter += 1;
        self.send_message(Request::new(self.counter.into(), method.into(), params).into());
        loop {
            if let Some(response) = self.receive_message().filter(|response| response.id == self.counter.into()) {
                return response.response_result;
            }
        }
    }

    /// Returns the result of `textDocument/METHOD` at the zero-based `line` and `character`.
    #[track_caller]
    pub(crate) fn request_at_position(&mut self, method: &str, path: &str, (line, character): (usize, usize)) -> Value {
        let position = json!({"line": line, "character": character});
        let params = json!({"textDocument": {"uri": self.to_uri(path)}, "position": position});
        self.send_request(&format!("textDocument/{method}"), params).expect("the request succeeds")
    }

    /// Waits until the results of all previous messages are published.
    pub(crate) fn wait_for_check(&mut self) {
        // The server answers this request, even with an error, only after the pending check.
        self.send_request("textDocument/definition", Value::Null).expect_err("the parameters are missing");
    }

    /// Receives messages until `is_reached` holds.
    pub(crate) fn wait_until(&mut self, is_reached: impl Fn(&Self) -> bool) {
        while !is_reached(self) {
            self.receive_message();
        }
    }

    /// Formats each diagnostic as `level rule path:line:column`, with one-based numbers. The rule of an error is `error`.
    pub(crate) fn format_diagnostics(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (uri, publication) in &self.publications {
            for diagnostic in publication["diagnostics"].as_array().expect("`diagnostics` is an array") {
                let level = if diagnostic["severity"] == 1 { "deny" } else { "warn" };
                let rule = diagnostic["code"].as_str().unwrap_or("error");
                lines.push(format!("{level} {rule} {}", self.format_location(uri, &diagnostic["range"])));
            }
        }
        lines.sort();
        lines
    }

    /// Formats the start of `range` as `path:line:column`, with one-based numbers.
    pub(crate) fn format_location(&self, uri: &str, range: &Value) -> String {
        let [line, column] = ["line", "character"].map(|key| range["start"][key].as_u64().expect("it is a number") + 1);
        let path = Url::parse(uri).ok().and_then(|url| url.to_file_path().ok());
        let relative_path = path.as_deref().and_then(|path| path.strip_prefix(&self.directory).ok()?.to_str());
        format!("{}:{line}:{column}", relative_path.unwrap_or(uri))
    }

    /// Waits for the pending check, and asserts the result of [`format_diagnostics`](Self::format_diagnostics).
    #[track_caller]
    pub(crate) fn assert_diagnostics(&mut self, expected: &[&str]) {
        self.wait_for_check();
        assert_eq!(self.format_diagnostics(), expected, "{:#?}\n{:#?}", self.publications, self.shown_messages);
    }

    /// Returns the first diagnostic of the file at `path`.
    pub(crate) fn get_diagnostic(&self, path: &str) -> &Value {
        &self.publications[&self.to_uri(path)]["diagnostics"][0]
    }

    /// Sends `exit`, and returns the exit code of the server.
    pub(crate) fn send_exit(&mut self) -> Option<i32> {
        self.send_notification("exit", Value::Null);
        self.server.wait().expect("the server is a child process").code()
    }

    /// Returns the next message if it is a response, and otherwise records it.
    fn receive_message(&mut self) -> Option<Response> {
        match self.messages.recv_timeout(MESSAGE_TIMEOUT).expect("the server sends a message") {
            Message::Response(response) => return Some(response),
            Message::Request(request) => self.server_requests.push(request),
            Message::Notification(Notification { method, params }) => match method.as_str() {
                "textDocument/publishDiagnostics" => {
                    self.publications.insert(params["uri"].as_str().expect("`uri` is a string").into(), params);
                }
                "window/showMessage" => self.shown_messages.extend(params["message"].as_str().map(String::from)),
                _ => {}
            },
        }
        None
    }
}

impl Drop for LspClient {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// Returns the route `payments/invoices`, with the name of its gateway at line 5, column 22.
pub(crate) fn build_route() -> String {
    "\
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata: {name: invoices, namespace: payments}
spec:
  gatewayRef: {name: checkout}
  attributes: {tenant: payments}
  match: {tools: [{id: mcpg.status}]}
"
    .into()
}
