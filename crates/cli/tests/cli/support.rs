//! A temporary repository in which to run the CLI, assertions on its output, and common manifests.

use std::fmt::Display;
use std::fs;
use std::io::{Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use mcpg_testbed::{repository_path, tool_command};
use serde_json::Value;
use tempfile::TempDir;

/// The values of `--format`.
pub(crate) const FORMATS: [&str; 7] = ["text", "json", "sarif", "junit", "github", "markdown", "html"];
/// The SHA-256 of an empty file.
pub(crate) const EMPTY_SHA256: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/// Returns the manifest of the tenant that owns the namespace `payments`.
pub(crate) fn build_tenant(max_replicas: u32) -> String {
    format!(
        "\
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata:
  name: payments
spec:
  namespaces: [payments]
  allowedPlugins: [{{registryPrefix: registry.example.com/approved/}}]
  identityAttribute: {{key: tenant, value: payments}}
  quotas:
    maxReplicasPerGateway: {max_replicas}
"
    )
}

/// Returns the manifest of the gateway `payments/checkout`, with `replicas` at line 7, column 13.
pub(crate) fn build_gateway(replicas: impl Display) -> String {
    format!(
        "\
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata:
  name: checkout
  namespace: payments
spec:
  replicas: {replicas}
  image:
    tag: 1.0.0
  config:
    cluster: {{kind: redis, url: 'rediss://redis:6380'}}
"
    )
}

/// Returns the absolute form of `path`, which is relative to the project's `examples` directory.
pub(crate) fn get_example_path(path: &str) -> String {
    repository_path("examples").join(path).to_string_lossy().into()
}

/// Reads the file at `path`, which is relative to `tests/fixtures`.
pub(crate) fn read_fixture(path: &str) -> String {
    fs::read_to_string(get_fixture_path(path)).expect("the fixture is readable")
}

/// Writes an executable Bash script.
pub(crate) fn write_script(path: &Path, body: &str) {
    fs::write(path, format!("#!/bin/bash\n{body}\n")).expect("the script is writable");
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).expect("the mode can be set");
}

fn get_fixture_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// A Git checkout in a temporary directory. By default, the CLI finds neither kubectl nor a kubeconfig.
pub(crate) struct TestRepository {
    /// The parent of the checkout, which is also the CLI's `HOME`.
    temporary_directory: TempDir,
    /// The only directory on the CLI's `PATH`.
    program_directory: PathBuf,
    kubeconfig: PathBuf,
}

impl TestRepository {
    /// Creates a repository from `(path, contents)` pairs.
    pub(crate) fn new<T: AsRef<[u8]>>(files: impl IntoIterator<Item = (&'static str, T)>) -> Self {
        let temporary_directory = tempfile::tempdir().expect("a temporary directory can be created");
        let repository = Self {
            program_directory: temporary_directory.path().join("no-programs"),
            kubeconfig: temporary_directory.path().join("no-kubeconfig"),
            temporary_directory,
        };
        repository.write_file(".git/HEAD", "");
        for (path, contents) in files {
            repository.write_file(path, contents);
        }
        repository
    }

    pub(crate) fn empty() -> Self {
        Self::new::<&str>([])
    }

    /// Creates a repository with a copy of `directory`, which is relative to `tests/fixtures`.
    pub(crate) fn from_fixture(directory: &str) -> Self {
        Self::from_directory(&get_fixture_path(directory))
    }

    /// Creates a repository with a copy of the files below `root`.
    pub(crate) fn from_directory(root: &Path) -> Self {
        let repository = Self::empty();
        for entry in ignore::WalkBuilder::new(root).standard_filters(false).build() {
            let path = entry.expect("the fixture is readable").into_path();
            if path.is_file() {
                let relative_path = path.strip_prefix(root).expect("the path is under the root").to_string_lossy();
                repository.write_file(&relative_path, fs::read(&path).expect("the fixture is readable"));
            }
        }
        repository
    }

    pub(crate) fn with_kubectl(self) -> Self {
        let kubectl = tool_command("kubectl").expect("kubectl is installed");
        Self { program_directory: Path::new(kubectl.get_program()).with_file_name(""), ..self }
    }

    /// Initializes the checkout with the remote `url`, and makes git the only program on the CLI's `PATH`.
    pub(crate) fn with_remote(self, url: &str) -> Self {
        fs::remove_dir_all(self.resolve_path(".git")).expect("the directory is removable");
        self.run_git(&["init"]);
        self.run_git(&["remote", "add", "origin", url]);
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let git = std::env::split_paths(&search_path).map(|directory| directory.join("git")).find(|git| git.exists());
        let program_directory = self.temporary_directory.path().join("programs");
        fs::create_dir(&program_directory).expect("the directory can be created");
        std::os::unix::fs::symlink(git.expect("git is installed"), program_directory.join("git"))
            .expect("the link can be created");
        Self { program_directory, ..self }
    }

    /// Adds kubectl and Helm to the `PATH` that [`with_remote`](Self::with_remote) has set.
    pub(crate) fn with_renderers(self) -> Self {
        for name in ["kubectl", "helm"] {
            let command = tool_command(name).expect("the program is installed");
            std::os::unix::fs::symlink(command.get_program(), self.program_directory.join(name))
                .expect("the link can be created");
        }
        self
    }

    /// Runs git in the checkout, without the user's configuration. Returns its output without the last newline.
    #[track_caller]
    pub(crate) fn run_git(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("git");
        for setting in
            ["user.name=test", "user.email=test@example.com", "init.defaultBranch=main", "protocol.file.allow=always"]
        {
            command.args(["-c", setting]);
        }
        command.args(arguments).current_dir(self.resolve_path("")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        CliOutput::capture(&mut command).expect_success().trim_end().into()
    }

    /// Commits the whole work tree, and returns the id of the commit.
    pub(crate) fn commit_all(&self) -> String {
        self.run_git(&["add", "--all"]);
        self.run_git(&["commit", "--allow-empty", "--message=change"]);
        self.run_git(&["rev-parse", "HEAD"])
    }

    pub(crate) fn with_cluster(self, kubeconfig: PathBuf) -> Self {
        Self { kubeconfig, ..self.with_kubectl() }
    }

    /// Returns the absolute form of `path`, which is relative to the checkout.
    pub(crate) fn resolve_path(&self, path: &str) -> PathBuf {
        self.temporary_directory.path().join("repository").join(path)
    }

    /// Writes the file at `path`, and creates its parent directories.
    pub(crate) fn write_file(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.resolve_path(path);
        fs::create_dir_all(path.with_file_name("")).expect("the directory can be created");
        fs::write(path, contents).expect("the file is writable");
    }

    pub(crate) fn read_file(&self, path: &str) -> String {
        fs::read_to_string(self.resolve_path(path)).expect("the file is readable")
    }

    /// Replaces `old` with `new` in the file at `path`, which must contain it.
    #[track_caller]
    pub(crate) fn replace_text(&self, path: &str, old: &str, new: &str) {
        let contents = self.read_file(path);
        assert!(contents.contains(old), "{path} does not contain {old:?}");
        self.write_file(path, contents.replace(old, new));
    }

    /// Returns a command that runs the CLI in the checkout. `arguments` is split as by a shell.
    pub(crate) fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcpg-policy"));
        command.args(shlex::split(arguments).expect("quotes are balanced")).current_dir(self.resolve_path(""));
        command.env_clear().env("PATH", &self.program_directory).env("KUBECONFIG", &self.kubeconfig);
        command.env("HOME", self.temporary_directory.path());
        command
    }

    pub(crate) fn run_cli(&self, arguments: &str) -> CliOutput {
        self.run_with_stdin("", arguments)
    }

    pub(crate) fn run_with_stdin(&self, input: impl AsRef<[u8]>, arguments: &str) -> CliOutput {
        let mut stdin = tempfile::tempfile().expect("a temporary file can be created");
        stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).expect("the temporary file is writable");
        CliOutput::capture(self.build_command(arguments).stdin(stdin))
    }

    /// Runs `check --format json` with `arguments`.
    pub(crate) fn run_check(&self, arguments: &str) -> CliOutput {
        self.run_cli(&format!("check --format json {arguments}"))
    }
}

#[derive(Debug)]
pub(crate) struct CliOutput {
    pub(crate) exit_code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl CliOutput {
    /// Runs `command` to completion.
    pub(crate) fn capture(command: &mut Command) -> Self {
        let output = command.output().expect("the program starts");
        Self {
            exit_code: output.status.code().expect("no signal ends the program"),
            stdout: String::from_utf8(output.stdout).expect("the output is UTF-8"),
            stderr: String::from_utf8(output.stderr).expect("the output is UTF-8"),
        }
    }

    pub(crate) fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Formats each finding as `level rule file:line:column`, or as `level rule name` if it has no location.
    pub(crate) fn format_findings(&self) -> Vec<String> {
        let format_finding = |finding: &Value| {
            let location = match finding["file"].as_str() {
                Some(file) => format!("{file}:{}:{}", finding["line"], finding["column"]),
                None => finding["name"].to_string(),
            };
            format!("{} {} {location}", finding["level"], finding["rule"]).replace('"', "")
        };
        self.parse_json()["findings"].as_array().expect("`findings` is an array").iter().map(format_finding).collect()
    }

    /// Asserts the exit code, and that [`format_findings`](Self::format_findings) returns `expected`.
    #[track_caller]
    pub(crate) fn assert_findings(&self, exit_code: i32, expected: &[&str]) -> &Self {
        assert_eq!(self.format_findings(), expected, "{}", self.stderr);
        assert_eq!(self.exit_code, exit_code, "{}", self.stderr);
        self
    }

    /// Asserts that the exit code is 2 and that standard error contains `expected`.
    #[track_caller]
    pub(crate) fn assert_error(&self, expected: &str) -> &Self {
        assert!(self.exit_code == 2 && self.stderr.contains(expected), "expected {expected:?}: {self:#?}");
        self
    }

    /// Asserts that the exit code is 0, and returns standard output.
    #[track_caller]
    pub(crate) fn expect_success(&self) -> &str {
        assert_eq!(self.exit_code, 0, "{self:#?}");
        &self.stdout
    }

    /// Returns the `examples` of the note that has `topic`, or null if there is no such note.
    pub(crate) fn get_note_examples(&self, topic: &str) -> Value {
        let report = self.parse_json();
        let mut notes = report["notes"].as_array().into_iter().flatten();
        notes.find(|note| note["topic"] == topic).map(|note| note["examples"].clone()).unwrap_or_default()
    }
}
