//! Installs the chart, and emulates Kubewarden's controller, which cannot run in a cluster without nodes.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::api_server::ApiServer;
use crate::command::{CommandOutput, run_command, tool_command};
use crate::files::repository_path;

const GROUP: &str = "policies.kubewarden.io";

/// The chart's default for Kubewarden's namespace.
pub const NAMESPACE: &str = "kubewarden";

/// The name of the Helm release, which is also the name of its PolicyServer and service account.
pub const RELEASE: &str = "mcpg-policies";

/// The emulated Kubewarden installation of a cluster.
pub struct Kubewarden<'a> {
    cluster: &'a ApiServer,
}

/// Runs `helm template` on the chart. `values` is YAML.
pub fn render_chart(values: &str) -> Result<CommandOutput> {
    run_command(&mut template_command()?, values)
}

/// Returns the `helm template` command for the chart, which reads the values from standard input.
pub fn template_command() -> Result<Command> {
    let mut helm = tool_command("helm")?;
    helm.args(["template", RELEASE, "--values=-"]).arg(chart_path());
    Ok(helm)
}

pub fn chart_path() -> PathBuf {
    repository_path("charts/mcpg-policies")
}

impl<'a> Kubewarden<'a> {
    /// Creates Kubewarden's namespace, and its CRDs with schemas that accept any field.
    pub fn install(cluster: &'a ApiServer) -> Result<Self> {
        let objects = [
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}),
            build_crd("PolicyServer", "policyservers", "Cluster"),
            build_crd("ClusterAdmissionPolicy", "clusteradmissionpolicies", "Cluster"),
            build_crd("AdmissionPolicy", "admissionpolicies", "Namespaced"),
            build_crd("AdmissionPolicyGroup", "admissionpolicygroups", "Namespaced"),
        ];
        cluster.apply(&serialize_list(&objects))?;
        Ok(Self { cluster })
    }

    /// Installs or upgrades the chart with `values`, which is YAML, and returns the stored policies.
    pub fn install_chart(&self, values: &str) -> Result<Vec<InstalledPolicy>> {
        let mut helm = tool_command("helm")?;
        helm.env("KUBECONFIG", self.cluster.kubeconfig());
        helm.env("KUBECACHEDIR", self.cluster.kubeconfig().with_file_name("cache"));
        helm.args(["upgrade", "--install", RELEASE, "--namespace", NAMESPACE, "--values=-"]).arg(chart_path());
        run_command(&mut helm, values)?.expect_success()?;
        self.list_policies()
    }

    pub fn list_policies(&self) -> Result<Vec<InstalledPolicy>> {
        let list_json =
            self.cluster.run_kubectl(&["get", "clusteradmissionpolicies", "--output=json"], "")?.expect_success()?;
        let items: Vec<Value> = serde_json::from_value(serde_json::from_str::<Value>(&list_json)?["items"].take())?;
        items.into_iter().map(InstalledPolicy::from_object).collect()
    }

    /// Replaces all webhook configurations with those of `policies`. `url` maps a policy id to its endpoint.
    pub fn register_webhooks(&self, policies: &[InstalledPolicy], url: impl Fn(&str) -> String) -> Result<()> {
        let ca_bundle = self.cluster.tls_identity()?.ca_bundle();
        let client_config = |policy: &InstalledPolicy| json!({"url": url(&policy.id), "caBundle": ca_bundle});
        let webhooks: Vec<_> =
            policies.iter().map(|policy| policy.build_webhook_configuration(client_config(policy))).collect();
        let kinds = "validatingwebhookconfigurations,mutatingwebhookconfigurations";
        self.cluster.run_kubectl(&["delete", kinds, "--all"], "")?.expect_success()?;
        self.cluster.apply(&serialize_list(&webhooks))
    }

    /// Registers the webhooks of `policies` at a server that closes every connection, as in an outage.
    pub fn register_failing_webhooks(&self, policies: &[InstalledPolicy]) -> Result<()> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        thread::spawn(move || listener.incoming().for_each(drop));
        self.register_webhooks(policies, |id| format!("https://{address}/{id}"))
    }
}

/// A ClusterAdmissionPolicy that the chart installed.
pub struct InstalledPolicy {
    /// The key of the policy in `policies.yml`, and the last segment of its URL.
    pub id: String,
    module_name: String,
    spec: Value,
}

/// Returns the `policies.yml` for `policies`, with modules loaded from `module_directory` instead of a registry.
pub fn build_server_config(policies: &[InstalledPolicy], module_directory: &Path) -> String {
    let entry = |policy: &InstalledPolicy| (policy.id.clone(), policy.build_server_entry(module_directory));
    Value::Object(policies.iter().map(entry).collect()).to_string()
}

impl InstalledPolicy {
    fn from_object(mut object: Value) -> Result<Self> {
        let reference = object["spec"]["module"].as_str().unwrap_or_default();
        let (module_name, _tag) = reference
            .rsplit('/')
            .next()
            .and_then(|segment| segment.split_once(':'))
            .with_context(|| format!("spec.module {reference:?} is not a tagged OCI reference"))?;
        Ok(Self {
            id: format!("clusterwide-{}", object["metadata"]["name"].as_str().context("metadata.name is missing")?),
            module_name: module_name.into(),
            spec: object["spec"].take(),
        })
    }

    fn build_server_entry(&self, module_directory: &Path) -> Value {
        let mut entry = self.select_spec_fields(&["settings", "contextAwareResources"]);
        entry["module"] = format!("file://{}/{}.wasm", module_directory.display(), self.module_name).into();
        entry["policyMode"] = self.spec["mode"].clone();
        entry["allowedToMutate"] = self.spec["mutating"].clone();
        entry["hostCapabilities"] = json!(["*"]);
        entry
    }

    fn build_webhook_configuration(&self, client_config: Value) -> Value {
        let kubewarden_exclusion =
            json!({"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": [NAMESPACE]});
        let policy_expressions = self.spec["namespaceSelector"]["matchExpressions"].as_array().into_iter().flatten();

        let mut webhook =
            self.select_spec_fields(&["rules", "failurePolicy", "matchPolicy", "matchConditions", "objectSelector"]);
        webhook["name"] = format!("{}.kubewarden.admission", self.id).into();
        webhook["clientConfig"] = client_config;
        webhook["namespaceSelector"] =
            json!({"matchExpressions": Vec::from_iter(policy_expressions.chain([&kubewarden_exclusion]))});
        webhook["sideEffects"] = "None".into();
        webhook["admissionReviewVersions"] = json!(["v1"]);
        let kind = if self.spec["mutating"] == true { "Mutating" } else { "Validating" };
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": format!("{kind}WebhookConfiguration"),
            "metadata": {"name": self.id},
            "webhooks": [webhook],
        })
    }

    /// Returns an object with each of `keys` that is present in the spec.
    fn select_spec_fields(&self, keys: &[&str]) -> Value {
        keys.iter().filter_map(|&key| Some((key.into(), self.spec.get(key)?.clone()))).collect::<Map<_, _>>().into()
    }
}

fn build_crd(kind: &str, plural: &str, scope: &str) -> Value {
    let open_schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{GROUP}")},
        "spec": {
            "group": GROUP,
            "names": {"kind": kind, "plural": plural},
            "scope": scope,
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": open_schema}],
        },
    })
}

fn serialize_list(items: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}
