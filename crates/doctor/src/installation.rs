//! Reads the policies from a cluster, with the objects that decide which requests reach them.

use std::collections::{BTreeMap, BTreeSet};

use mcpg_loader::ClusterClient;
use mcpg_policies::model::tenant;
use mcpg_policies::{ApiResource, Module};
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::api::{
    GroupList, Labels, List, Object, PolicySpec, ResourceList, ServedResource, ServerSpec, Webhook,
    WebhookConfiguration,
};
use crate::error::DoctorError;
use crate::installed_policy::InstalledPolicy;

const KUBEWARDEN_API: &str = "/apis/policies.kubewarden.io/v1";
const ADMISSION_API: &str = "/apis/admissionregistration.k8s.io/v1";

/// Assumed if no webhook names the Service of a policy server.
const DEFAULT_KUBEWARDEN_NAMESPACE: &str = "kubewarden";

#[derive(Default)]
pub(crate) struct Installation {
    pub(crate) policies: Vec<InstalledPolicy>,
    pub(crate) servers: Vec<Object<ServerSpec>>,
    /// The AdmissionPolicies and AdmissionPolicyGroups of any module.
    pub(crate) namespaced_policies: Vec<Object<PolicySpec>>,
    /// The registered webhooks of `policies`.
    pub(crate) webhooks: Vec<Webhook>,
    /// The labels of each namespace that is not terminating.
    pub(crate) namespaces: BTreeMap<String, Labels>,
    /// The resources of each API group that `policies` name, in every served version.
    pub(crate) served_resources: Vec<ServedResource>,
}

impl Installation {
    pub(crate) fn load(client: &ClusterClient) -> Result<Self, DoctorError> {
        let mut installation = Self::default();
        for object in list_items(client, KUBEWARDEN_API, "clusteradmissionpolicies")? {
            installation.policies.extend(InstalledPolicy::from_object(object)?);
        }
        if installation.policies.is_empty() {
            return Ok(installation);
        }
        installation.servers = list_items(client, KUBEWARDEN_API, "policyservers")?;
        for plural in ["admissionpolicies", "admissionpolicygroups"] {
            installation.namespaced_policies.extend(list_items(client, KUBEWARDEN_API, plural)?);
        }
        for plural in ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"] {
            let configurations: Vec<WebhookConfiguration> = list_items(client, ADMISSION_API, plural)?;
            let webhooks = configurations.into_iter().flat_map(|configuration| configuration.webhooks);
            let policies = &installation.policies;
            installation
                .webhooks
                .extend(webhooks.filter(|webhook| policies.iter().any(|policy| policy.webhook_name == webhook.name)));
        }
        for Object::<IgnoredAny> { metadata, .. } in list_items(client, "/api/v1", "namespaces")? {
            if metadata.deletion_timestamp.is_none() {
                installation.namespaces.insert(metadata.name, metadata.labels);
            }
        }
        installation.served_resources = discover_resources(client, &installation.collect_api_groups())?;
        Ok(installation)
    }

    /// Returns whether a webhook named `name` is registered for one of the policies.
    pub(crate) fn has_webhook(&self, name: &str) -> bool {
        self.webhooks.iter().any(|webhook| webhook.name == name)
    }

    pub(crate) fn kubewarden_namespace(&self) -> &str {
        let service = self.webhooks.iter().find_map(|webhook| webhook.client_config.service.as_ref());
        service.map_or(DEFAULT_KUBEWARDEN_NAMESPACE, |service| &service.namespace)
    }

    /// Returns whether `namespace` exists, and `policy` evaluates the requests in it.
    pub(crate) fn is_namespace_selected(&self, policy: &InstalledPolicy, namespace: &str) -> bool {
        let is_selected =
            |labels: &Labels| policy.spec.namespace_selector.matches(|key| labels.get(key).map(String::as_str));
        namespace != self.kubewarden_namespace() && self.namespaces.get(namespace).is_some_and(is_selected)
    }

    /// Returns each module of each policy.
    pub(crate) fn iter_modules(&self) -> impl Iterator<Item = (&InstalledPolicy, &'static Module)> {
        self.policies.iter().flat_map(|policy| policy.modules.iter().map(move |module| (policy, module.definition)))
    }

    /// Returns the resources whose stored objects a prediction reads, without duplicates.
    pub(crate) fn collect_input_resources(&self) -> impl Iterator<Item = &'static ApiResource> {
        let modules = self.policies.iter().flat_map(|policy| &policy.modules);
        let resources =
            modules.flat_map(|module| [module.list_lookup_resources(), module.definition.deletion_resources()]);
        BTreeSet::from_iter(resources.flatten().chain([&tenant::RESOURCE])).into_iter()
    }

    fn collect_api_groups(&self) -> BTreeSet<&str> {
        let rules = self.policies.iter().flat_map(|policy| &policy.spec.rules);
        let declared = self.iter_modules().flat_map(|(_, module)| module.target_resources());
        rules
            .flat_map(|rule| &rule.api_groups)
            .map(String::as_str)
            .chain(declared.map(|resource| resource.group))
            .collect()
    }
}

/// Returns the resources of `groups` in every served version, without subresources.
fn discover_resources(client: &ClusterClient, groups: &BTreeSet<&str>) -> Result<Vec<ServedResource>, DoctorError> {
    let mut endpoints = vec![(String::new(), "v1".to_owned(), "/api/v1".to_owned())];
    for group in get_document::<GroupList>(client, "/apis".into())?.into_iter().flat_map(|list| list.groups) {
        for version in group.versions.into_iter().map(|entry| entry.version) {
            let path = format!("/apis/{}/{version}", group.name);
            endpoints.push((group.name.clone(), version, path));
        }
    }
    let mut resources = Vec::new();
    endpoints.retain(|(group, ..)| groups.contains(group.as_str()) || groups.contains("*"));
    for (group, version, path) in endpoints {
        let listed = get_document::<ResourceList>(client, path)?.into_iter().flat_map(|list| list.resources);
        resources.extend(listed.filter(|resource| !resource.plural.contains('/')).map(|resource| ServedResource {
            group: group.clone(),
            version: version.clone(),
            ..resource
        }));
    }
    Ok(resources)
}

/// Returns the objects of the resource `plural` under `api_path`, or none if the cluster does not serve it.
fn list_items<T: DeserializeOwned>(
    client: &ClusterClient,
    api_path: &str,
    plural: &str,
) -> Result<Vec<T>, DoctorError> {
    Ok(get_document(client, format!("{api_path}/{plural}"))?.map_or_default(|list: List<T>| list.items))
}

fn get_document<T: DeserializeOwned>(client: &ClusterClient, path: String) -> Result<Option<T>, DoctorError> {
    match client.get_path(&path) {
        Ok(json) => {
            json.as_deref().map(serde_json::from_str).transpose().map_err(|cause| DoctorError::Response { path, cause })
        }
        Err(cause) => Err(DoctorError::Request { path, cause }),
    }
}
