//! Builds admission requests as Kubewarden passes them to a module: null fields are omitted.

use serde_json::{Value, json};

pub fn create(object: &Value) -> Value {
    build_request("CREATE", object, [("object", object)])
}

pub fn update(object: &Value, old_object: &Value) -> Value {
    build_request("UPDATE", object, [("object", object), ("oldObject", old_object)])
}

pub fn delete(old_object: &Value) -> Value {
    build_request("DELETE", old_object, [("oldObject", old_object)])
}

/// Returns an UPDATE if there is an `old_object`, and a CREATE otherwise.
pub fn create_or_update(object: &Value, old_object: Option<&Value>) -> Value {
    old_object.map_or_else(|| create(object), |old_object| update(object, old_object))
}

/// Returns the audit scanner's request for a stored `object`: a CREATE with empty `userInfo`, whose resource name is
/// the kind.
pub fn audit(object: &Value) -> Value {
    let mut request = create(object);
    request["userInfo"] = json!({});
    request["resource"]["resource"] = object["kind"].clone();
    request
}

/// Returns a request with the type, name and namespace of `subject`, and with `object_fields` added.
fn build_request<const N: usize>(operation: &str, subject: &Value, object_fields: [(&str, &Value); N]) -> Value {
    let api_version = subject["apiVersion"].as_str().unwrap_or_default();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind = subject["kind"].as_str().unwrap_or_default();
    let mut request = json!({
        "uid": "705ab4f5-6393-11e8-b7cc-42010a800002",
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": format!("{}s", kind.to_lowercase())},
        "operation": operation,
        "userInfo": {"username": "developer", "groups": ["system:authenticated"]},
    });
    let name_fields = ["name", "namespace"].map(|key| (key, &subject["metadata"][key]));
    for (key, value) in name_fields.into_iter().filter(|(_, name)| name.is_string()).chain(object_fields) {
        request[key] = value.clone();
    }
    request
}
