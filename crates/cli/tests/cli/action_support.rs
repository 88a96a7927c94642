//! A mock of GitHub's runner for the steps of `action.yml`, with a mock release server and a mock rustup.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, thread};

use mcpg_testbed::repository_path;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{CliOutput, TestRepository, write_script};

pub(crate) const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
pub(crate) const RELEASE_COMMIT: &str = "1111111111111111111111111111111111111111";
const REPOSITORY: &str = "acme/mcpg-policies";
pub(crate) const TOKEN: &str = "mock-token";
/// The archive for the platform that `MOCK_UNAME` prints.
pub(crate) const ARCHIVE: &str = "mcpg-policy-linux-aarch64.tar.gz";
const MOCK_UNAME: &str = "echo Linux aarch64";
/// Stands for the compiled binary, which is too large to compress in each test.
pub(crate) const CLI_WRAPPER: &str = concat!("exec '", env!("CARGO_BIN_EXE_mcpg-policy"), "' \"$@\"");
/// Logs its arguments. For `cargo install`, it links the CLI into the root, which is the last argument.
const MOCK_RUSTUP: &str = concat!(
    r#"echo "$*" >> "$RUNNER_TEMP/rustup.log"; [ "$1" != run ] || ln -sf '"#,
    env!("CARGO_BIN_EXE_mcpg-policy"),
    r#"' "${!#}/bin/mcpg-policy""#
);

/// The HTTP status and the body of each asset of the release, by name.
pub(crate) type Assets = BTreeMap<String, (u16, Vec<u8>)>;

/// Returns the assets that the release workflow publishes, with `cli_script` as the binary.
pub(crate) fn build_assets(cli_script: &str) -> Assets {
    let directory = tempfile::tempdir().expect("a temporary directory can be created");
    write_script(&directory.path().join("mcpg-policy"), cli_script);
    let script = format!(
        "tar -czf {ARCHIVE} mcpg-policy && echo {RELEASE_COMMIT} > COMMIT && sha256sum {ARCHIVE} COMMIT > SHA256SUMS"
    );
    CliOutput::capture(Command::new("bash").args(["-c", &script]).current_dir(&directory)).expect_success();
    let read_asset = |name: &str| (name.into(), (200, fs::read(directory.path().join(name)).expect("it is readable")));
    [ARCHIVE, "COMMIT", "SHA256SUMS"].map(read_asset).into()
}

/// An HTTP request to a mock server.
pub(crate) struct HttpRequest {
    pub(crate) method: String,
    pub(crate) path: String,
    pub(crate) headers: Vec<String>,
    pub(crate) body: Vec<u8>,
}

/// Starts a server on loopback, and returns its URL. `respond` returns the status, the other headers and the body.
pub(crate) fn serve_http(mut respond: impl FnMut(HttpRequest) -> (u16, String, Vec<u8>) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
    let url = format!("http://{}", listener.local_addr().expect("the listener has an address"));
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (status, headers, body) = respond(read_request(BufReader::new(&stream)));
            let headers = format!("{headers}Content-Length: {}\r\nConnection: close\r\n", body.len());
            write!(stream, "HTTP/1.1 {status} \r\n{headers}\r\n").and_then(|()| stream.write_all(&body)).ok();
        }
    });
    url
}

fn read_request(mut reader: impl BufRead) -> HttpRequest {
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let request_line = lines.next().expect("the request has a line");
    let headers: Vec<_> = lines.collect();
    let length = headers.iter().find_map(|header| header.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = Vec::new();
    reader.take(length.unwrap_or(0)).read_to_end(&mut body).expect("the body is readable");
    let [method, path] = [0, 1].map(|index| request_line.split(' ').nth(index).unwrap_or_default().into());
    HttpRequest { method, path, headers, body }
}

/// Serves `assets` behind a redirect, as GitHub does. Returns the server's URL.
fn serve_assets(assets: Assets) -> String {
    let release_path = format!("/{REPOSITORY}/releases/download/{TAG}/");
    serve_http(move |HttpRequest { path, .. }| match path.strip_prefix(&release_path) {
        Some(name) if assets.contains_key(name) => (302, format!("Location: /{name}\r\n"), Vec::new()),
        _ => {
            let (status, body) = assets.get(&path[1..]).cloned().unwrap_or((404, b"Not Found".into()));
            (status, String::new(), body)
        }
    })
}

/// Returns the value of `expression`, which is a path in `context` or a comparison of one with a string.
fn evaluate_expression(expression: &str, context: &Value) -> String {
    if let Some((path, literal)) = expression.split_once(" == ") {
        return (evaluate_expression(path, context) == literal.trim_matches('\'')).to_string();
    }
    match expression.split('.').fold(context, |value, key| &value[key]) {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        value => value.to_string(),
    }
}

/// Replaces each `${{ … }}` in `template`.
fn evaluate_template(template: &Value, context: &Value) -> String {
    let mut parts = template.as_str().expect("the value is a string").split("${{ ");
    let prefix = parts.next().unwrap_or_default().to_owned();
    parts.fold(prefix, |text, part| {
        let (expression, suffix) = part.split_once(" }}").expect("the expression is closed");
        text + &evaluate_expression(expression, context) + suffix
    })
}

/// Returns whether `step` runs. Its `if` must be a conjunction that starts with `!cancelled()`.
fn is_enabled(step: &Value, context: &Value, has_failed: bool) -> bool {
    let Some(condition) = step["if"].as_str() else { return !has_failed };
    let terms = condition.strip_prefix("${{ !cancelled() && ").and_then(|terms| terms.strip_suffix(" }}"));
    let mut values =
        terms.expect("the condition is supported").split(" && ").map(|term| evaluate_expression(term, context));
    values.all(|value| !matches!(value.as_str(), "" | "false"))
}

fn parse_action() -> Value {
    let source = fs::read_to_string(repository_path("action.yml")).expect("action.yml is readable");
    serde_json::to_value(&mcpg_yaml::parse_documents(&source).expect("action.yml is YAML")[0]).expect("it is JSON")
}

/// Runs the steps of a composite action as GitHub's runner does.
pub(crate) struct Runner {
    pub(crate) workspace: TestRepository,
    /// `RUNNER_TEMP`, which also has the mock programs.
    temporary_directory: TempDir,
    server_url: String,
    /// `GITHUB_WORKSPACE`, relative to the checkout of `workspace`.
    pub(crate) working_directory: &'static str,
    /// The payload of the workflow's event.
    pub(crate) event: Value,
    pub(crate) api_url: String,
}

impl Runner {
    pub(crate) fn new(assets: Assets) -> Self {
        let temporary_directory = tempfile::tempdir().expect("a temporary directory can be created");
        write_script(&temporary_directory.path().join("uname"), MOCK_UNAME);
        write_script(&temporary_directory.path().join("rustup"), MOCK_RUSTUP);
        let workspace = TestRepository::from_directory(&repository_path("examples/fleet"));
        Self {
            workspace,
            temporary_directory,
            server_url: serve_assets(assets),
            working_directory: "",
            event: json!({}),
            api_url: String::new(),
        }
    }

    pub(crate) fn resolve_path(&self, path: &str) -> PathBuf {
        self.temporary_directory.path().join(path)
    }

    pub(crate) fn run_action(&self, action_ref: &str, args: Option<&str>) -> CliOutput {
        self.run_with_inputs(action_ref, &json!({"args": args}))
    }

    /// Returns the output of all steps, with the exit code of the first that fails.
    pub(crate) fn run_with_inputs(&self, action_ref: &str, inputs: &Value) -> CliOutput {
        let action = parse_action();
        let mut context = json!({"github": {
            "server_url": self.server_url,
            "action_repository": REPOSITORY,
            "action_ref": action_ref,
            "token": TOKEN,
            "event": self.event,
        }});
        for (name, input) in action["inputs"].as_object().expect("the action has inputs") {
            let default = evaluate_template(&input["default"], &context);
            context["inputs"][name] = inputs[name].as_str().unwrap_or(&default).into();
        }
        fs::write(self.resolve_path("summary.md"), "").expect("the summary is writable");
        let mut output = CliOutput { exit_code: 0, stdout: String::new(), stderr: String::new() };
        for step in action["runs"]["steps"].as_array().expect("the action has steps") {
            if is_enabled(step, &context, output.exit_code != 0) {
                let CliOutput { exit_code, stdout, stderr } = self.run_step(step, &context);
                output.exit_code = if output.exit_code == 0 { exit_code } else { output.exit_code };
                output.stdout += &stdout;
                output.stderr += &stderr;
            }
        }
        output
    }

    /// Returns the job summary of the last run.
    pub(crate) fn read_summary(&self) -> String {
        fs::read_to_string(self.resolve_path("summary.md")).expect("the summary is readable")
    }

    /// Runs `step`, with the expressions of `context` evaluated in its `env`.
    fn run_step(&self, step: &Value, context: &Value) -> CliOutput {
        let script = step["run"].as_str().expect("the step has a script");
        assert!(step["shell"] == "bash" && !script.contains("${{"), "{step}");
        let added_paths = fs::read_to_string(self.resolve_path("path")).unwrap_or_default();
        let search_path = (added_paths.lines().map(PathBuf::from)).chain([
            self.resolve_path(""),
            repository_path(".tools/bin"),
            "/usr/bin".into(),
            "/bin".into(),
        ]);

        let mut command = Command::new("bash");
        command.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script]);
        command.current_dir(self.workspace.resolve_path(self.working_directory)).env_clear();
        command.env("PATH", env::join_paths(search_path).expect("no directory has a colon"));
        command.env("HOME", self.temporary_directory.path()).env("RUNNER_TEMP", self.temporary_directory.path());
        command.env("GITHUB_ACTION_PATH", repository_path("")).env("GITHUB_PATH", self.resolve_path("path"));
        command.env("GITHUB_STEP_SUMMARY", self.resolve_path("summary.md")).env("GITHUB_API_URL", &self.api_url);
        command.env("GITHUB_REF", self.event["ref"].as_str().unwrap_or("refs/pull/7/merge"));
        command.envs([("GITHUB_REPOSITORY", "acme/fleet"), ("GITHUB_WORKFLOW", "CI"), ("GITHUB_JOB", "policies")]);
        for (name, template) in step["env"].as_object().into_iter().flatten() {
            command.env(name, evaluate_template(template, context));
        }
        CliOutput::capture(&mut command)
    }

    /// Returns the arguments of each call of rustup.
    pub(crate) fn list_rustup_calls(&self) -> Vec<String> {
        fs::read_to_string(self.resolve_path("rustup.log")).unwrap_or_default().lines().map(String::from).collect()
    }
}

#[track_caller]
pub(crate) fn assert_stdout(output: &CliOutput, exit_code: i32, expected: &str) {
    assert!(output.exit_code == exit_code && output.stdout.contains(expected), "expected {expected:?}: {output:#?}");
}
