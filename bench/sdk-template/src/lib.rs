//! `quota.replicas` in the style of Kubewarden's Rust policy template, with the SDK's request type and derived structs.
//!
//! The SDK's list function requires k8s-openapi, so this module makes the host call directly and abridges `ObjectMeta`.

use std::collections::BTreeMap;

use kubewarden_policy_sdk::request::ValidationRequest;
use kubewarden_policy_sdk::settings::Validatable;
use kubewarden_policy_sdk::wapc_guest::{CallResult, host_call, register_function};
use kubewarden_policy_sdk::{accept_request, protocol_version_guest, reject_request, validate_settings};
use serde::Deserialize;
use serde_json::json;

/// Registers the waPC functions. The host calls it once for each instance.
#[expect(unsafe_code, reason = "the host looks this function up by its unmangled name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings::<Settings>);
    register_function("protocol_version", protocol_version_guest);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    field_masks: Option<Vec<String>>,
}

impl Validatable for Settings {
    fn validate(&self) -> Result<(), String> {
        Ok(())
    }
}

fn validate(payload: &[u8]) -> CallResult {
    let ValidationRequest { request, settings } = ValidationRequest::<Settings>::new(payload)?;
    let max_replicas = serde_json::from_value::<Object<GatewaySpec>>(request.object)?.spec.max_replicas();

    let query = json!({"api_version": "mcpg.dev/v1alpha1", "kind": "MCPGTenant", "field_masks": settings.field_masks});
    let response = host_call("kubewarden", "kubernetes", "list_resources_all", &serde_json::to_vec(&query)?)?;
    let tenants: List<Object<TenantSpec>> = serde_json::from_slice(&response)?;

    let owners = tenants.items.iter().filter(|tenant| tenant.spec.namespaces.contains(&request.namespace));
    match owners.filter_map(|owner| owner.spec.quotas.as_ref()?.max_replicas_per_gateway).min() {
        Some(limit) if max_replicas > limit => {
            let message =
                format!("[quota.replicas] this gateway can scale to {max_replicas}, but the limit is {limit}");
            reject_request(Some(message), None, None, None)
        }
        _ => accept_request(),
    }
}

#[derive(Deserialize)]
struct List<T> {
    items: Vec<T>,
}

#[derive(Deserialize)]
struct Object<Spec> {
    #[expect(dead_code, reason = "a Kubernetes type deserializes it even if no rule reads it")]
    metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "a Kubernetes type deserializes these even if no rule reads them")]
struct ObjectMeta {
    name: Option<String>,
    namespace: Option<String>,
    uid: Option<String>,
    resource_version: Option<String>,
    creation_timestamp: Option<String>,
    generation: Option<i64>,
    labels: Option<BTreeMap<String, String>>,
    annotations: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct GatewaySpec {
    replicas: Option<i64>,
    autoscaling: Option<Autoscaling>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Autoscaling {
    #[serde(default)]
    enabled: bool,
    min_replicas: Option<i64>,
    max_replicas: Option<i64>,
}

impl GatewaySpec {
    fn max_replicas(&self) -> i64 {
        let replicas = self.replicas.unwrap_or(1);
        match &self.autoscaling {
            Some(scaling) if scaling.enabled => {
                scaling.max_replicas.unwrap_or(replicas).max(scaling.min_replicas.unwrap_or(1)).max(1)
            }
            _ => replicas,
        }
    }
}

#[derive(Deserialize)]
struct TenantSpec {
    namespaces: Vec<String>,
    quotas: Option<Quotas>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Quotas {
    max_replicas_per_gateway: Option<i64>,
}
