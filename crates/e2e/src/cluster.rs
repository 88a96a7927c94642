//! A cluster with the MCPG CRDs and the chart, and the operations that a user performs on it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mcpg_testbed::kubewarden::{self, Kubewarden, NAMESPACE, RELEASE};
use mcpg_testbed::{
    ApiServer, CommandOutput, PolicyServer, read_yaml_directory, repository_path, run_command, wait_until,
};

/// The values that `make push` would write.
pub(crate) const REGISTRY_VALUES: &str = "registry: registry.example.com/policies\n";

const NAMESPACES: [&str; 4] = ["payments", "payments-staging", "platform", "research"];

pub(crate) struct E2eCluster<'a> {
    api_server: &'a ApiServer,
    kubewarden: Kubewarden<'a>,
    policy_server: Option<PolicyServer>,
}

impl<'a> E2eCluster<'a> {
    pub(crate) fn new(api_server: &'a ApiServer, kubewarden: Kubewarden<'a>) -> Result<Self> {
        api_server.apply(&read_yaml_directory("crds")?)?;
        for namespace in NAMESPACES {
            api_server.run_kubectl(&["create", "namespace", namespace], "")?.expect_success()?;
        }
        Ok(Self { api_server, kubewarden, policy_server: None })
    }

    /// Installs the chart with `values`, which is YAML, starts policy-server, and registers the webhooks.
    pub(crate) fn install_chart(&mut self, values: &str) -> Result<()> {
        self.kubewarden.install_chart(&format!("{REGISTRY_VALUES}{values}"))?;
        self.activate_policies()
    }

    /// Starts policy-server with the installed policies, and registers their webhooks, as Kubewarden's controller does.
    pub(crate) fn activate_policies(&mut self) -> Result<()> {
        let policies = self.kubewarden.list_policies()?;
        let config = kubewarden::build_server_config(&policies, &repository_path("dist"));
        let server = PolicyServer::start(
            &config,
            Some(&self.create_server_kubeconfig()?),
            Some(&self.api_server.tls_identity()?),
        )?;
        self.kubewarden.register_webhooks(&policies, |id| server.url(id))?;
        self.policy_server = Some(server);
        Ok(())
    }

    /// Stops policy-server. Its webhooks stay registered.
    pub(crate) fn stop_server(&mut self) {
        self.policy_server = None;
    }

    /// Runs kubectl as the administrator. `arguments` is split at spaces.
    pub(crate) fn run_kubectl(&self, arguments: &str, input: &str) -> Result<CommandOutput> {
        self.api_server.run_kubectl(&Vec::from_iter(arguments.split(' ')), input)
    }

    /// Returns a command for the `mcpg-policy` that was built beside this program, as the administrator.
    pub(crate) fn cli_command(&self) -> Result<Command> {
        let mut command = Command::new(env::current_exe()?.with_file_name("mcpg-policy"));
        command.env("PATH", repository_path(".tools/bin"));
        command.envs(self.api_server.kubectl().get_envs().filter_map(|(name, value)| Some((name, value?))));
        Ok(command)
    }

    /// Returns a command that runs `command_line` in a shell, with `mcpg-policy`, helm and kubectl as the administrator.
    pub(crate) fn shell_command(&self, command_line: &str) -> Result<Command> {
        let cli = self.cli_command()?;
        let cli_directory = Path::new(cli.get_program()).with_file_name("");
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", command_line]).envs(cli.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.env("PATH", env::join_paths([cli_directory, repository_path(".tools/bin")])?);
        Ok(shell)
    }

    pub(crate) fn apply(&self, manifests: &str) -> Result<CommandOutput> {
        self.run_kubectl("apply --filename=-", manifests)
    }

    /// Sends the merge patch `patch` to `object`, such as `--namespace=payments mcpggateway/checkout`.
    pub(crate) fn patch(&self, object: &str, patch: &str) -> Result<CommandOutput> {
        self.run_kubectl(&format!("patch {object} --type=merge --patch-file=/dev/stdin"), patch)
    }

    /// Repeats a dry run of `manifest` until its decision is `is_admitted` and its output contains all of `expected`.
    ///
    /// Webhook registration and policy-server's cached lists are both eventually consistent.
    pub(crate) fn dry_run_until(&self, manifest: &str, is_admitted: bool, expected: &[&str]) -> Result<()> {
        let mut last_output = String::new();
        let result = wait_until(&format!("the output of kubectl contains {expected:?}"), || {
            let output = self.run_kubectl("apply --dry-run=server --output=yaml --filename=-", manifest)?;
            last_output = output.stderr + &output.stdout;
            Ok(output.succeeded == is_admitted && expected.iter().all(|substring| last_output.contains(substring)))
        });
        result.with_context(|| format!("the last output of kubectl: {last_output}"))
    }

    /// Whether policy-server's service account may perform `action`, such as `list mcpgtenants`.
    pub(crate) fn is_server_authorized(&self, action: &str) -> Result<bool> {
        let mut kubectl = self.api_server.kubectl();
        kubectl.env("KUBECONFIG", self.create_server_kubeconfig()?).args(["auth", "can-i", "--all-namespaces"]);
        let output = run_command(kubectl.args(action.split(' ')), "")?;
        ensure!(["yes", "no"].contains(&output.stdout.trim()), "{}", output.stderr);
        Ok(output.succeeded)
    }

    fn create_server_kubeconfig(&self) -> Result<PathBuf> {
        self.api_server.create_service_account_kubeconfig(NAMESPACE, RELEASE)
    }
}
