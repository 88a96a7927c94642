//! etcd and kube-apiserver with RBAC enabled, without controllers or nodes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::json;
use tempfile::TempDir;

use crate::command::{CommandOutput, run_command, tool_command};
use crate::daemon::Daemon;
use crate::files::create_private_directory;
use crate::ports::{find_free_ports, is_listening};
use crate::tls_identity::TlsIdentity;

const CERTIFICATE_FILE: &str = "apiserver.crt";
const KEY_FILE: &str = "apiserver.key";

/// A running kube-apiserver and its etcd.
pub struct ApiServer {
    // Fields are dropped in declaration order, so both processes stop before `directory` is removed.
    _api_server: Daemon,
    _etcd: Daemon,
    kubectl_path: PathBuf,
    port: u16,
    directory: TempDir,
}

impl ApiServer {
    /// Starts an empty cluster, and waits until it is ready, which takes about five seconds.
    pub fn start() -> Result<Self> {
        let kubectl_path = PathBuf::from(tool_command("kubectl")?.get_program());
        let directory = create_private_directory()?;
        let [port, etcd_port, peer_port] = find_free_ports()?;

        let token = format!("{:x}{:x}", getrandom::u64()?, getrandom::u64()?);
        fs::write(directory.path().join("tokens.csv"), format!("{token},admin,admin,system:masters\n"))?;
        let kubeconfig = write_kubeconfig(directory.path(), port, "admin", &token)?;

        let etcd = start_etcd(directory.path(), etcd_port, peer_port)?;
        let mut api_server =
            Daemon::spawn("kube-apiserver", &mut api_server_command(port, etcd_port)?, directory.path())?;
        // The namespace `default` may be created after `/readyz` succeeds.
        for path in ["/readyz", "/api/v1/namespaces/default"] {
            let mut probe = kubectl_command(&kubectl_path, &kubeconfig);
            probe.args(["get", "--raw", path]);
            api_server.wait_until_ready(|| Ok(is_listening(port) && run_command(&mut probe, "")?.succeeded))?;
        }
        Ok(Self { _api_server: api_server, _etcd: etcd, kubectl_path, port, directory })
    }

    /// The path of the administrator's kubeconfig.
    pub fn kubeconfig(&self) -> PathBuf {
        self.directory.path().join("admin.kubeconfig")
    }

    /// Writes a kubeconfig for the existing service account `name` in `namespace`, and returns its path.
    pub fn create_service_account_kubeconfig(&self, namespace: &str, name: &str) -> Result<PathBuf> {
        let token = self.run_kubectl(&["create", "token", name, "--namespace", namespace], "")?.expect_success()?;
        write_kubeconfig(self.directory.path(), self.port, &format!("{namespace}.{name}"), token.trim())
    }

    /// Returns a kubectl command that authenticates as the administrator.
    pub fn kubectl(&self) -> Command {
        kubectl_command(&self.kubectl_path, &self.kubeconfig())
    }

    /// Runs kubectl as the administrator, with `input` on its standard input.
    pub fn run_kubectl(&self, arguments: &[&str], input: &str) -> Result<CommandOutput> {
        run_command(self.kubectl().args(arguments), input)
    }

    /// Applies `manifests`, in YAML or JSON, and waits until the CRDs among them are established.
    pub fn apply(&self, manifests: &str) -> Result<()> {
        let applied_names = self
            .run_kubectl(&["apply", "--server-side", "--output=name", "--filename=-"], manifests)?
            .expect_success()?;
        let crd_names: Vec<_> =
            applied_names.lines().filter(|name| name.starts_with("customresourcedefinition")).collect();
        if !crd_names.is_empty() {
            run_command(self.kubectl().args(["wait", "--for=condition=Established"]).args(crd_names), "")?
                .expect_success()?;
        }
        Ok(())
    }

    /// Returns a certificate and key for a webhook server on the loopback interface.
    pub fn tls_identity(&self) -> Result<TlsIdentity> {
        TlsIdentity::read(&self.directory.path().join(CERTIFICATE_FILE), &self.directory.path().join(KEY_FILE))
    }
}

fn start_etcd(directory: &Path, port: u16, peer_port: u16) -> Result<Daemon> {
    let mut command = tool_command("etcd")?;
    command.args([
        "--data-dir=etcd".into(),
        "--unsafe-no-fsync".into(),
        format!("--listen-client-urls=http://127.0.0.1:{port}"),
        format!("--advertise-client-urls=http://127.0.0.1:{port}"),
        format!("--listen-peer-urls=http://127.0.0.1:{peer_port}"),
    ]);
    let mut etcd = Daemon::spawn("etcd", &mut command, directory)?;
    etcd.wait_until_ready(|| Ok(is_listening(port)))?;
    Ok(etcd)
}

fn api_server_command(port: u16, etcd_port: u16) -> Result<Command> {
    let mut command = tool_command("kube-apiserver")?;
    command.args([
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        // An Endpoints object cannot contain a loopback address.
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/24",
        "--authorization-mode=RBAC",
        "--token-auth-file=tokens.csv",
        "--service-account-issuer=https://kubernetes.default.svc",
        // kube-apiserver writes its certificate and key here before it reads the token signing key.
        "--cert-dir=.",
    ]);
    command.args([
        format!("--service-account-key-file={KEY_FILE}"),
        format!("--service-account-signing-key-file={KEY_FILE}"),
        format!("--secure-port={port}"),
        format!("--etcd-servers=http://127.0.0.1:{etcd_port}"),
    ]);
    Ok(command)
}

fn write_kubeconfig(directory: &Path, port: u16, user: &str, token: &str) -> Result<PathBuf> {
    let cluster = json!({
        "server": format!("https://127.0.0.1:{port}"),
        "certificate-authority": directory.join(CERTIFICATE_FILE),
        "tls-server-name": "kubernetes.default.svc",
    });
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "testbed", "cluster": cluster}],
        "users": [{"name": user, "user": {"token": token}}],
        "contexts": [{"name": "testbed", "context": {"cluster": "testbed", "user": user}}],
        "current-context": "testbed",
    });
    let path = directory.join(format!("{user}.kubeconfig"));
    fs::write(&path, config.to_string())?;
    Ok(path)
}

fn kubectl_command(executable: &Path, kubeconfig: &Path) -> Command {
    let mut command = Command::new(executable);
    command.env("KUBECONFIG", kubeconfig).env("KUBECACHEDIR", kubeconfig.with_file_name("cache"));
    command
}
