//! An in-memory cluster that responds to a module's lookups as Kubewarden does.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::json::to_canonical_json;

/// Kubewarden's prefix for the error of a failed lookup.
const ERROR_PREFIX: &str = "Callback evaluation failure";

/// The payload of a `list_resources_all` host call.
///
/// A selector is rejected as an unknown field, because Kubewarden starts a watch for each distinct selector.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListRequest {
    pub api_version: String,
    pub kind: String,
    #[serde(default)]
    pub field_masks: Vec<String>,
}

/// The serialized list, or the error message that the module receives.
pub type ListResponse = Result<Vec<u8>, String>;

/// The objects that a module can list. Clones share the objects and the recorded requests.
#[derive(Clone, Default)]
pub struct MockCluster {
    objects: Arc<Vec<Value>>,
    /// Responses that replace the list of a kind, by kind name.
    response_overrides: HashMap<String, ListResponse>,
    ignores_field_masks: bool,
    /// Each list is serialized once, so that a benchmark measures only its copy into the module.
    list_cache: Arc<Mutex<HashMap<ListRequest, Vec<u8>>>>,
    recorded_requests: Arc<Mutex<Vec<ListRequest>>>,
}

impl MockCluster {
    pub fn new(objects: impl IntoIterator<Item = Value>) -> Self {
        Self { objects: Arc::new(objects.into_iter().collect()), ..Self::default() }
    }

    /// Returns unmasked objects, as Kubewarden did before version 1.33.
    pub fn without_field_masks(self) -> Self {
        Self { ignores_field_masks: true, list_cache: Arc::default(), ..self }
    }

    /// Fails each list of `kind` as if the API server were unreachable.
    pub fn with_connection_error(self, api_version: &str, kind: &str) -> Self {
        let error = discovery_error(api_version, kind, "ServiceError: client error (Connect)");
        self.with_response(kind, Err(error))
    }

    /// Fails each list of `kind` as if its CRD were not installed.
    pub fn without_crd(self, api_version: &str, kind: &str) -> Self {
        let is_group_served = self.objects.iter().any(|object| object["apiVersion"] == api_version);
        let error = if is_group_served {
            format!("{ERROR_PREFIX}: Cannot find resource {api_version}/{kind}")
        } else {
            discovery_error(api_version, kind, "ApiError: 404 page not found\n: Failed to parse error data")
        };
        self.with_response(kind, Err(error))
    }

    /// Returns `response` for each list of `kind`.
    pub fn with_response(mut self, kind: &str, response: ListResponse) -> Self {
        self.response_overrides.insert(kind.into(), response);
        self
    }

    /// Returns the requests recorded since the previous call.
    pub fn take_requests(&self) -> Vec<ListRequest> {
        std::mem::take(&mut lock(&self.recorded_requests))
    }

    /// Records `request` and responds to it.
    pub fn list(&self, request: ListRequest) -> ListResponse {
        lock(&self.recorded_requests).push(request.clone());
        if let Some(response) = self.response_overrides.get(&request.kind) {
            return response.clone();
        }
        Ok(lock(&self.list_cache).entry(request).or_insert_with_key(|request| self.serialize_list(request)).clone())
    }

    fn serialize_list(&self, ListRequest { api_version, kind, field_masks }: &ListRequest) -> Vec<u8> {
        let paths: Vec<Vec<&str>> = field_masks.iter().map(|path| path.split('.').collect()).collect();
        let paths: Vec<&[&str]> = paths.iter().map(Vec::as_slice).filter(|_| !self.ignores_field_masks).collect();
        let objects =
            self.objects.iter().filter(|object| object["apiVersion"] == **api_version && object["kind"] == **kind);
        let items = objects.map(|object| {
            let mut item = apply_field_masks(object, &paths);
            for unmasked_key in ["apiVersion", "kind", "metadata"] {
                item[unmasked_key] = object[unmasked_key].clone();
            }
            if let Some(metadata) = item["metadata"].as_object_mut() {
                metadata.insert("managedFields".into(), json!([]));
                metadata.entry("annotations").or_insert(json!({}));
            }
            item
        });
        // Kubewarden guarantees no order. Reversing the items exposes a module that depends on insertion order.
        let items: Vec<Value> = items.rev().collect();
        to_canonical_json(
            json!({"apiVersion": api_version, "kind": format!("{kind}List"), "metadata": {}, "items": items}),
        )
    }
}

fn discovery_error(api_version: &str, kind: &str, cause: &str) -> String {
    format!("{ERROR_PREFIX}: error finding resource {api_version} / {kind}: {cause}")
}

/// Returns the fields of `value` that `paths` select, or all of it if `paths` is empty.
///
/// A path applies to each item of an array. If one path is a prefix of another, only the longer one has an effect.
fn apply_field_masks(value: &Value, paths: &[&[&str]]) -> Value {
    match value {
        _ if paths.iter().all(|path| path.is_empty()) => value.clone(),
        Value::Array(items) => items.iter().map(|item| apply_field_masks(item, paths)).collect(),
        Value::Object(fields) => {
            let selected_fields = fields.iter().filter_map(|(key, field)| {
                let subpaths: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix(&[key.as_str()])).collect();
                (!subpaths.is_empty()).then(|| (key.clone(), apply_field_masks(field, &subpaths)))
            });
            Value::Object(selected_fields.collect())
        }
        _ => value.clone(),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
