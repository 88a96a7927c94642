//! Kubewarden's policy-server, run without the controller.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::daemon::Daemon;
use crate::files::create_private_directory;
use crate::ports::{find_free_ports, is_listening};
use crate::tls_identity::TlsIdentity;

/// A Sigstore configuration without a trust root, for which the server logs a warning. Without any configuration it
/// would download the public root.
const EMPTY_TRUST_CONFIG: &str = r#"{"mediaType": "application/vnd.dev.sigstore.clienttrustconfig.v0.1+json"}"#;

/// A running policy-server.
pub struct PolicyServer {
    _daemon: Daemon,
    base_url: String,
    _directory: TempDir,
}

impl PolicyServer {
    /// Finds `policy-server` on `PATH`. It is not packaged, so `scripts/need` cannot install it.
    pub fn find_executable() -> Result<PathBuf> {
        let path = env::var_os("PATH").unwrap_or_default();
        let executable =
            env::split_paths(&path).map(|directory| directory.join("policy-server")).find(|file| file.is_file());
        Ok(std::path::absolute(executable.context(
            "Kubewarden's policy-server is not on PATH. Copy it from Kubewarden's policy-server image, or build it \
             from Kubewarden's source, and add its directory to PATH.",
        )?)?)
    }

    /// Starts a server, and waits until it has loaded the policies.
    ///
    /// `policies` is the content of a `policies.yml` whose modules are `file://` URLs. If `kubeconfig` is `None`, the
    /// server has no cluster, regardless of the user's kubeconfig. If `tls` is `None`, it serves plain HTTP.
    pub fn start(policies: &str, kubeconfig: Option<&Path>, tls: Option<&TlsIdentity>) -> Result<Self> {
        let directory = create_private_directory()?;
        let write_file = |name: &str, content: &str| fs::write(directory.path().join(name), content);
        let [port, readiness_port] = find_free_ports()?;

        write_file("policies.yml", policies)?;
        write_file("trust.json", EMPTY_TRUST_CONFIG)?;
        let mut command = Command::new(Self::find_executable()?);
        // Inherited variables could configure a cluster, a proxy or a telemetry collector.
        command.env_clear().env("HOME", directory.path());
        command.args(["--addr=127.0.0.1", "--log-level=warn", "--log-no-color", "--sigstore-trust-config=trust.json"]);
        command.args([format!("--port={port}"), format!("--readiness-probe-port={readiness_port}")]);
        match kubeconfig {
            Some(kubeconfig) => command.env("KUBECONFIG", std::path::absolute(kubeconfig)?),
            None => command.arg("--ignore-kubernetes-connection-failure"),
        };
        if let Some(identity) = tls {
            write_file("tls.crt", &identity.certificate)?;
            write_file("tls.key", &identity.key)?;
            command.args(["--cert-file=tls.crt", "--key-file=tls.key"]);
        }

        let mut daemon = Daemon::spawn("policy-server", &mut command, directory.path())?;
        daemon.wait_until_ready(|| Ok(is_listening(readiness_port) && is_listening(port)))?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        Ok(Self { _daemon: daemon, base_url: format!("{scheme}://127.0.0.1:{port}"), _directory: directory })
    }

    /// Returns the URL that accepts an AdmissionReview for `policy_id`, a key of `policies.yml`.
    pub fn url(&self, policy_id: &str) -> String {
        format!("{}/validate/{policy_id}", self.base_url)
    }
}
