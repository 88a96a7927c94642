//! Read-only access to a live cluster, through kubectl.

use std::collections::HashSet;
use std::sync::Arc;

use mcpg_check::{ListedResource, SourceFile, SourceOrigin, may_need_other_resources, registered_resources};
use mcpg_policies::{ApiResource, GroupVersionKind, Policy};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::iter::Either;
use rayon::prelude::*;
use serde::Deserialize;

use crate::error::sanitize;
use crate::kubectl::{KubectlError, run_kubectl};
use crate::progress::{Progress, Task};

/// The number of objects in one list response, as in `kubectl get`.
const PAGE_SIZE: usize = 500;

/// A request to the cluster failed.
#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    /// The API versions or resources that the cluster serves could not be listed.
    #[error("cannot read the cluster: {0}")]
    Discovery(KubectlError),
    #[error("cannot list {} objects: {cause}", sanitize(.kind))]
    List { kind: String, cause: KubectlError },
}

/// A kind whose objects can be listed.
#[derive(Clone, Debug)]
pub struct ListTarget {
    kind: String,
    plural: String,
    /// In order of preference. The first version that the cluster serves is listed.
    api_versions: Vec<String>,
}

impl ListTarget {
    /// Returns `None` if `resource` exists only as a file, so that no cluster serves it.
    pub fn from_resource(resource: &ApiResource) -> Option<Self> {
        let api_versions = resource.versions.iter().map(|version| resource.format_api_version(version)).collect();
        Some(Self { kind: resource.kind.into(), plural: resource.plural?.into(), api_versions })
    }

    pub(crate) fn new(api_version: &str, kind: &str, plural: &str) -> Self {
        Self { kind: kind.into(), plural: plural.into(), api_versions: vec![api_version.into()] }
    }
}

/// Lists the objects of one cluster. It never modifies the cluster.
#[derive(Clone, Debug, Default)]
pub struct ClusterClient {
    kube_context: Option<String>,
}

impl ClusterClient {
    /// Creates a client for the kubeconfig context `kube_context`, or for the current context if that is `None`.
    pub fn new(kube_context: Option<String>) -> Self {
        Self { kube_context }
    }

    /// Lists the objects of every kind that a built-in rule or a custom rule of `policy` evaluates or looks up.
    pub fn list_policy_objects(
        &self,
        policy: &Policy,
        progress: &dyn Progress,
    ) -> Result<Vec<SourceFile>, Vec<ClusterError>> {
        let mut targets: Vec<_> =
            registered_resources().iter().copied().filter_map(ListTarget::from_resource).collect();
        targets.extend(self.discover_custom_rule_targets(policy).map_err(|error| vec![error])?);
        self.list_objects(&targets, progress)
    }

    /// Lists the objects of `targets` in all namespaces, and returns one source for each page of the responses.
    ///
    /// A kind that the cluster does not serve has no objects. A kind that the user may not list is an error.
    pub fn list_objects(
        &self,
        targets: &[ListTarget],
        progress: &dyn Progress,
    ) -> Result<Vec<SourceFile>, Vec<ClusterError>> {
        let task = progress.start_task(Task::ListObjects { kind_count: targets.len() });
        // Discovery runs before the parallel requests, so that a credential plugin prompts once and an unreachable
        // cluster is reported once. It also distinguishes a missing API group from a forbidden one, which the response
        // to a list request does not.
        let api_versions = self.run_kubectl(&["api-versions"]).map_err(|cause| vec![ClusterError::Discovery(cause)])?;
        let served_versions: HashSet<&str> = api_versions.lines().collect();
        let (sources, errors): (Vec<_>, Vec<_>) = targets
            .par_iter()
            .map(|target| self.list_target(target, &served_versions))
            .inspect(|_| task.complete_step())
            .partition_map(|result| result.map_or_else(Either::Right, Either::Left));
        if errors.is_empty() { Ok(sources.into_iter().flatten().collect()) } else { Err(errors) }
    }

    /// Returns the API server's response to a GET of `path`, or `None` if it does not serve that path.
    pub fn get_path(&self, path: &str) -> Result<Option<String>, KubectlError> {
        match self.run_kubectl(&["get", "--raw", path]) {
            Err(KubectlError::ResourceNotFound { .. }) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Returns the pages of the first version of `target` that the cluster serves.
    fn list_target(
        &self,
        target: &ListTarget,
        served_versions: &HashSet<&str>,
    ) -> Result<Vec<SourceFile>, ClusterError> {
        let ListTarget { kind, plural, api_versions } = target;
        let to_list_error = |cause| ClusterError::List { kind: kind.clone(), cause };
        for api_version in api_versions.iter().filter(|api_version| served_versions.contains(api_version.as_str())) {
            let api_prefix = if api_version.contains('/') { "apis" } else { "api" };
            let url = format!("/{api_prefix}/{api_version}/{plural}?limit={PAGE_SIZE}");
            let mut pages = match self.get_page(&url) {
                Err(KubectlError::ResourceNotFound { .. }) => continue,
                result => vec![result.map_err(to_list_error)?],
            };
            while let Some(token) = pages.last().and_then(read_continue_token) {
                let token = utf8_percent_encode(&token, NON_ALPHANUMERIC);
                pages.push(self.get_page(&format!("{url}&continue={token}")).map_err(to_list_error)?);
            }
            let group = api_version.split_once('/').map_or("", |(group, _)| group).into();
            let resource = Arc::new(ListedResource { group, kind: kind.clone(), plural: plural.clone() });
            pages.iter_mut().for_each(|page| page.listed_resource = Some(Arc::clone(&resource)));
            return Ok(pages);
        }
        Ok(Vec::new())
    }

    fn get_page(&self, url: &str) -> Result<SourceFile, KubectlError> {
        let list = self.run_kubectl(&["get", "--raw", url])?;
        Ok(SourceFile::new("cluster", list).with_origin(SourceOrigin::ApiServer))
    }

    /// Returns the kinds that only the custom rules of `policy` match. The cluster supplies plurals and versions.
    fn discover_custom_rule_targets(&self, policy: &Policy) -> Result<Vec<ListTarget>, ClusterError> {
        if !may_need_other_resources(policy) {
            return Ok(Vec::new());
        }
        let table =
            self.run_kubectl(&["api-resources", "--verbs=list", "--no-headers"]).map_err(ClusterError::Discovery)?;
        let targets = table.lines().filter_map(|row| {
            let [plural, .., api_version, _namespaced, kind] = row.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
            let gvk = GroupVersionKind { group, version, kind };
            let is_registered = registered_resources().iter().any(|resource| resource.matches(&gvk));
            (policy.has_rules_for_resource(&gvk, Some(plural)) && !is_registered)
                .then(|| ListTarget::new(api_version, kind, plural))
        });
        Ok(targets.collect())
    }

    fn run_kubectl(&self, arguments: &[&str]) -> Result<String, KubectlError> {
        run_kubectl(self.add_context(arguments))
    }

    /// Returns `arguments`, followed by the flag that selects this client's kubeconfig context.
    pub(crate) fn add_context(&self, arguments: &[&str]) -> Vec<String> {
        let context_argument = self.kube_context.as_ref().map(|name| format!("--context={name}"));
        arguments.iter().map(|&argument| argument.into()).chain(context_argument).collect()
    }
}

/// Returns the token that requests the page after `page`, or `None` if it is the last one.
///
/// An invalid `page` has no token. Its error is reported when its objects are parsed.
fn read_continue_token(page: &SourceFile) -> Option<String> {
    #[derive(Deserialize)]
    struct List {
        metadata: ListMetadata,
    }

    #[derive(Deserialize)]
    struct ListMetadata {
        r#continue: Option<String>,
    }

    serde_json::from_str::<List>(page.text()).ok()?.metadata.r#continue.filter(|token| !token.is_empty())
}
