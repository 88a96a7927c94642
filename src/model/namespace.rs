//! `Namespace`, which only custom rules look up.

use super::object_copy::copy_fields;
use crate::store::{ApiResource, Index, Projection};
use crate::value::{FieldPath, Node, PathSegment, Value};

pub static RESOURCE: ApiResource = ApiResource {
    kind: "Namespace",
    group: "",
    versions: &["v1"],
    plural: Some("namespaces"),
    namespaced: false,
    requires_spec: false,
};

/// The label that the API server sets to the name of every Namespace.
pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub static OBJECT_BY_NAME: Index<NamespaceObject> = Index::by_name(&RESOURCE, &["spec", "status"]);

/// The fields of `metadata` that the API server passes to an expression.
const METADATA_FIELDS: [&str; 11] = [
    "annotations",
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "finalizers",
    "generateName",
    "generation",
    "labels",
    "name",
    "resourceVersion",
    "uid",
];

/// A Namespace as the API server passes it to a ValidatingAdmissionPolicy: with its defaults, and without `apiVersion`
/// and `kind`.
pub struct NamespaceObject(pub Value<'static>);

impl Projection for NamespaceObject {
    fn from_object(namespace: Node) -> Self {
        let mut metadata = copy_fields(namespace.get("metadata"), &METADATA_FIELDS);
        // Kubewarden adds an empty `annotations` to the objects that it lists.
        if let Value::Map(fields) = &mut metadata {
            fields.retain(|_, field| !matches!(field, Value::Map(map) if map.iter().len() == 0));
        }
        let label_path = ["labels", NAME_LABEL].map(|key| PathSegment::Key(key.into())).into_iter().collect();
        metadata.set(&label_path, namespace.get("metadata.name").str_or_empty().to_owned().into());

        let mut object = copy_fields(namespace, &["spec", "status"]);
        object.set(&FieldPath::from_dotted("metadata"), metadata);
        // A stored Namespace has a phase, and a manifest has none.
        if !namespace.get("status.phase").is_present() {
            object.set(&FieldPath::from_dotted("status.phase"), "Active".into());
            if !namespace.get("spec.finalizers").is_present() {
                object.set(&FieldPath::from_dotted("spec.finalizers"), Value::List(vec!["kubernetes".into()]));
            }
        }
        NamespaceObject(object)
    }
}
