//! Converts between a [`Request`] and a Kubernetes `AdmissionRequest`.

use super::{EvaluationResult, Request, RequestType, Trigger};
use crate::display::Quoted;
use crate::store::GroupVersionKind;
use crate::value::Value;

impl<'a> Request<'a> {
    /// Reads a Kubernetes `AdmissionRequest`.
    ///
    /// # Errors
    ///
    /// Returns the final result if there is no object to evaluate. A CONNECT, a request for a subresource and a DELETE
    /// are admitted if they have no kind. Any other malformed request is denied.
    pub fn from_admission(admission: &'a Value<'a>) -> Result<Self, EvaluationResult> {
        let get_field = |path| admission.get_str(path).unwrap_or_default();
        let (name, kind) = (admission.get_non_empty_str("name"), admission.get_non_empty_str("kind.kind"));
        let (object, old_object) = (admission.get("object"), admission.get("oldObject"));
        let (request_type, object, old_object) = match admission.get_str("operation") {
            // Kubewarden's audit scanner sends the kind as the resource name, which an API server never does.
            Some("CREATE") if kind == Some(get_field("resource.resource")) => (RequestType::Audit, object, None),
            Some("CREATE") => (RequestType::Write, object, None),
            Some("UPDATE") => (RequestType::Write, object, old_object),
            // For each object of a collection, the API server sends a request without a name.
            Some("DELETE") if name.is_none() => (RequestType::CollectionDeletion, old_object, None),
            Some("DELETE") => (RequestType::Deletion, old_object, None),
            Some("CONNECT") => (RequestType::Connection, object, None),
            Some(operation) => {
                let operation = Quoted(operation);
                return Err(EvaluationResult::malformed_request(format_args!("{operation} is not an operation")));
            }
            None => return Err(EvaluationResult::malformed_request("it has no operation")),
        };
        let from_object =
            Request { request_type, admission: Some(admission), ..Request::create(object.unwrap_or(&Value::Null)) };
        let gvk = match kind {
            Some(kind) => GroupVersionKind { group: get_field("kind.group"), version: get_field("kind.version"), kind },
            None if !from_object.gvk.kind.is_empty() => from_object.gvk,
            None if !Trigger::Write.accepts(&from_object) => return Err(EvaluationResult::default()),
            None => return Err(EvaluationResult::malformed_request("it has no kind")),
        };
        Ok(Request {
            gvk,
            resource_name: admission.get_non_empty_str("resource.resource").filter(|&name| name != gvk.kind),
            namespace: admission.get_non_empty_str("namespace").or(from_object.namespace),
            name: name.unwrap_or(from_object.name),
            old_object,
            ..from_object
        })
    }

    /// Builds the `AdmissionRequest` that an API server would send for this request, from a user with no name and no
    /// groups. `object` and `oldObject` are omitted.
    pub fn to_admission_request(&self) -> Value<'a> {
        let GroupVersionKind { group, version, kind } = self.gvk;
        let qualify = |key, name| build_object([("group", group.into()), ("version", version.into()), (key, name)]);
        let resource_name = self.resource_name.map_or_else(|| pluralize_kind(kind).into(), Value::from);
        // The API server treats a Namespace as its own namespace.
        let namespace = if (group, kind) == ("", "Namespace") { self.name } else { self.namespace.unwrap_or_default() };
        let (resource, kind) = (qualify("resource", resource_name), qualify("kind", kind.into()));
        let options_kind = match self.old_object {
            _ if self.is_deletion() => "DeleteOptions",
            None => "CreateOptions",
            Some(_) => "UpdateOptions",
        };
        let empty_to_null = |string: &'a str| if string.is_empty() { Value::Null } else { string.into() };
        build_object([
            ("dryRun", Value::Bool(false)),
            ("kind", kind.clone()),
            ("name", empty_to_null(self.name)),
            ("namespace", empty_to_null(namespace)),
            ("operation", self.operation().into()),
            ("options", build_object([("apiVersion", "meta.k8s.io/v1".into()), ("kind", options_kind.into())])),
            ("requestKind", kind),
            ("requestResource", resource.clone()),
            ("resource", resource),
            ("uid", "".into()),
            ("userInfo", build_object([("groups", Value::List(Vec::new())), ("username", "".into())])),
        ])
    }
}

/// Returns an object with those `fields` that are not null.
fn build_object<'a, const N: usize>(fields: [(&'a str, Value<'a>); N]) -> Value<'a> {
    Value::Map(fields.into_iter().filter(|(_, value)| value.non_null().is_some()).collect())
}

/// Derives a resource name from `kind` by English pluralization, which nearly every kind follows.
pub fn pluralize_kind(kind: &str) -> String {
    let kind = kind.to_ascii_lowercase();
    match kind.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if kind == "endpoints" => kind,
        _ if ["s", "x", "ch", "sh"].iter().any(|suffix| kind.ends_with(suffix)) => kind + "es",
        _ => kind + "s",
    }
}
