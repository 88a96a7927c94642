//! The input of an evaluation.

use crate::store::GroupVersionKind;
use crate::value::Value;

/// What a request does with its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RequestType {
    /// A CREATE, or an UPDATE if the request has an old object.
    Write,
    /// A CREATE that is evaluated together with every other object, so each object gets only its own violations.
    Audit,
    /// A DELETE of only this object.
    Deletion,
    /// A DELETE that may remove the other objects of its kind in the namespace too, as when the namespace is deleted.
    CollectionDeletion,
    /// A CONNECT, as for `kubectl exec`. Its object has the options of the connection.
    Connection,
}

/// A request to create, update or delete one object.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub request_type: RequestType,
    pub gvk: GroupVersionKind<'a>,
    /// The name of the resource, such as `deployments`, if the API server or a CRD states it.
    pub resource_name: Option<&'a str>,
    pub namespace: Option<&'a str>,
    /// Empty if the object has only a `generateName`.
    pub name: &'a str,
    /// The new object, or the stored object of a DELETE.
    pub object: &'a Value<'a>,
    /// The stored object of an UPDATE.
    pub old_object: Option<&'a Value<'a>>,
    /// The complete `AdmissionRequest`, if an API server sent one.
    pub admission: Option<&'a Value<'a>>,
}

impl<'a> Request<'a> {
    /// Creates a CREATE request, with the type, namespace and name that `object` states.
    pub fn create(object: &'a Value<'a>) -> Self {
        Request {
            request_type: RequestType::Write,
            gvk: GroupVersionKind::from_object(object),
            resource_name: None,
            namespace: object.get_non_empty_str("metadata.namespace"),
            name: object.get_str("metadata.name").unwrap_or_default(),
            object,
            old_object: None,
            admission: None,
        }
    }

    /// Creates an UPDATE request from `old_object` to `object`.
    pub fn update(object: &'a Value<'a>, old_object: &'a Value<'a>) -> Self {
        Request { old_object: Some(old_object), ..Request::create(object) }
    }

    /// Creates a DELETE request for the stored `object`.
    pub fn delete(object: &'a Value<'a>) -> Self {
        Request { request_type: RequestType::Deletion, ..Request::create(object) }
    }

    pub fn is_create(&self) -> bool {
        self.old_object.is_none() && !self.is_deletion()
    }

    pub fn is_deletion(&self) -> bool {
        matches!(self.request_type, RequestType::Deletion | RequestType::CollectionDeletion)
    }

    /// Returns the `operation` of the admission request.
    pub fn operation(&self) -> &'static str {
        match self.request_type {
            RequestType::Connection => "CONNECT",
            RequestType::Deletion | RequestType::CollectionDeletion => "DELETE",
            RequestType::Write | RequestType::Audit if self.old_object.is_some() => "UPDATE",
            RequestType::Write | RequestType::Audit => "CREATE",
        }
    }

    /// Returns the `object` and the `oldObject` of the admission request.
    pub fn objects(&self) -> [Option<&'a Value<'a>>; 2] {
        if self.is_deletion() { [None, Some(self.object)] } else { [Some(self.object), self.old_object] }
    }

    /// Returns the subresource, such as `status`, or `None` if the request is for the object itself.
    pub fn subresource(&self) -> Option<&'a str> {
        self.admission?.get_non_empty_str("subResource")
    }

    /// Returns whether this is an UPDATE that changes nothing outside `metadata` and `status`.
    pub fn is_content_unchanged(&self) -> bool {
        let maps = self.object.as_map().zip(self.old_object.and_then(Value::as_map));
        maps.is_some_and(|(new, old)| new.semantic_eq_ignoring(old, &["metadata", "status"]))
    }

    /// Returns whether this is an UPDATE that changes no label and no annotation. An empty map equals an absent one.
    pub fn has_same_labels_and_annotations(&self) -> bool {
        let Some(old_object) = self.old_object else { return false };
        let is_non_empty = |value: &&Value| value.as_map().is_none_or(|map| map.non_null_entries().next().is_some());
        ["metadata.labels", "metadata.annotations"].into_iter().all(|path| {
            match (self.object.get_path(path).filter(is_non_empty), old_object.get_path(path).filter(is_non_empty)) {
                (Some(new), Some(old)) => new.semantic_eq(old),
                (new, old) => new.is_none() && old.is_none(),
            }
        })
    }
}
