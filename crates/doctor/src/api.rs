//! The fields of Kubernetes' and Kubewarden's API objects that the diagnosis reads.

use std::collections::BTreeMap;

use mcpg_policies::model::label_selector::LabelSelector;
use mcpg_policies::value::{CursorState, Value};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

pub(crate) type Labels = BTreeMap<String, String>;

#[derive(Deserialize)]
pub(crate) struct List<T> {
    pub(crate) items: Vec<T>,
}

#[derive(Deserialize)]
pub(crate) struct Object<Spec> {
    pub(crate) metadata: Metadata,
    #[serde(default)]
    pub(crate) spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Metadata {
    pub(crate) name: String,
    pub(crate) namespace: String,
    pub(crate) labels: Labels,
    pub(crate) deletion_timestamp: Option<String>,
}

/// The spec of any of Kubewarden's policy kinds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PolicySpec {
    pub(crate) module: String,
    policy_server: Option<String>,
    pub(crate) mode: Mode,
    pub(crate) mutating: bool,
    pub(crate) background_audit: bool,
    pub(crate) settings: Option<serde_json::Value>,
    pub(crate) rules: Vec<WebhookRule>,
    #[serde(deserialize_with = "deserialize_selector")]
    pub(crate) namespace_selector: LabelSelector,
    #[serde(deserialize_with = "deserialize_selector")]
    pub(crate) object_selector: LabelSelector,
}

impl PolicySpec {
    pub(crate) fn server_name(&self) -> &str {
        self.policy_server.as_deref().unwrap_or("default")
    }
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    #[default]
    Protect,
    Monitor,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ServerSpec {
    pub(crate) service_account_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WebhookRule {
    pub(crate) api_groups: Vec<String>,
    pub(crate) api_versions: Vec<String>,
    pub(crate) resources: Vec<String>,
    pub(crate) operations: Vec<String>,
}

impl WebhookRule {
    pub(crate) fn matches_resource(&self, group: &str, plural: &str) -> bool {
        // `pods/*` includes pods themselves.
        let mut resources = self.resources.iter().map(|resource| resource.trim_end_matches("/*"));
        contains_or_wildcard(&self.api_groups, group) && resources.any(|resource| resource == plural || resource == "*")
    }

    pub(crate) fn matches(&self, resource: &ServedResource, operation: &str) -> bool {
        self.matches_resource(&resource.group, &resource.plural)
            && contains_or_wildcard(&self.api_versions, &resource.version)
            && contains_or_wildcard(&self.operations, operation)
    }
}

fn contains_or_wildcard(names: &[String], expected: &str) -> bool {
    names.iter().any(|name| name == expected || name == "*")
}

fn deserialize_selector<'de, D: Deserializer<'de>>(deserializer: D) -> Result<LabelSelector, D::Error> {
    let json = serde_json::Value::deserialize(deserializer)?.to_string();
    let selector = Value::from_json(json.as_bytes()).map_err(D::Error::custom)?;
    Ok(LabelSelector::from_node(CursorState::default().root(&selector)))
}

#[derive(Deserialize)]
pub(crate) struct WebhookConfiguration {
    #[serde(default)]
    pub(crate) webhooks: Vec<Webhook>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Webhook {
    pub(crate) name: String,
    pub(crate) client_config: ClientConfig,
}

#[derive(Deserialize)]
pub(crate) struct ClientConfig {
    pub(crate) service: Option<Metadata>,
}

#[derive(Deserialize)]
pub(crate) struct GroupList {
    pub(crate) groups: Vec<Group>,
}

#[derive(Deserialize)]
pub(crate) struct Group {
    pub(crate) name: String,
    pub(crate) versions: Vec<GroupVersion>,
}

#[derive(Deserialize)]
pub(crate) struct GroupVersion {
    pub(crate) version: String,
}

#[derive(Deserialize)]
pub(crate) struct ResourceList {
    pub(crate) resources: Vec<ServedResource>,
}

/// One version of a resource that the cluster serves.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ServedResource {
    pub(crate) group: String,
    pub(crate) version: String,
    #[serde(rename = "name")]
    pub(crate) plural: String,
    pub(crate) kind: String,
    pub(crate) namespaced: bool,
}

impl ServedResource {
    pub(crate) fn format_api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    pub(crate) fn is_kind(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn selector_matches_as_in_kubernetes() {
        let expression =
            |key, operator| json!({"matchExpressions": [{"key": key, "operator": operator, "values": ["a"]}]});
        for (selector, expected) in [
            (json!({}), true),
            (json!({"matchLabels": {"team": "a"}}), true),
            (json!({"matchLabels": {"team": "b"}}), false),
            (expression("team", "In"), true),
            (expression("other", "In"), false),
            (expression("team", "NotIn"), false),
            (expression("other", "NotIn"), true),
            (expression("team", "Exists"), true),
            (expression("team", "DoesNotExist"), false),
        ] {
            let is_match = deserialize_selector(&selector).unwrap().matches(|key| (key == "team").then_some("a"));
            assert_eq!(is_match, expected, "{selector}");
        }
    }
}
