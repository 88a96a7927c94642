//! The objects whose custom rules can read a gateway.

use std::collections::HashMap;
use std::sync::Arc;

use mcpg_policies::model::{gateway, route, server};
use mcpg_policies::rules::custom_rules::find_gateway_key;
use mcpg_policies::store::{ErasedIndex, IndexBucket, IndexTable, LookupError, ObjectStore};
use mcpg_policies::value::{FieldPath, Value};

use crate::manifest::Manifest;

/// The stored routes and servers, by the namespace and the name of their gateway.
#[derive(Default)]
pub(super) struct GatewayReaders<'a>(HashMap<[String; 2], Vec<&'a Value<'a>>>);

impl<'a> GatewayReaders<'a> {
    pub(super) fn new(objects: impl Iterator<Item = &'a Manifest<'a>>) -> Self {
        let mut readers = GatewayReaders::default();
        for object in objects {
            if let Some(key) = find_gateway_key(&object.to_request()) {
                readers.0.entry(key).or_default().push(&object.value);
            }
        }
        readers
    }

    /// Returns the objects that refer to `gateway`, and a minimal route and server that stand for future ones.
    pub(super) fn list_readers(&self, gateway: &Manifest) -> Vec<Value<'a>> {
        let object_ref = gateway.object_ref();
        let key @ [namespace, name] = [object_ref.namespace.unwrap_or_default(), object_ref.name];
        let mut readers: Vec<_> = self.0.get(&key.map(String::from)).into_iter().flatten().copied().cloned().collect();
        for (resource, reference_path) in
            [(&route::RESOURCE, "spec.gatewayRef.name"), (&server::RESOURCE, "spec.federate.gatewayRef.name")]
        {
            let reader = readers.push_mut(Value::Null);
            for (path, text) in [
                ("apiVersion", resource.api_version().as_str()),
                ("kind", resource.kind),
                ("metadata.namespace", namespace),
                ("metadata.name", name),
                (reference_path, name),
            ] {
                reader.set(&FieldPath::from_dotted(path), text.to_owned().into());
            }
        }
        readers
    }
}

/// A store in which custom rules find only one gateway.
pub(super) struct SingleGatewayStore<'a> {
    table: IndexTable,
    other_objects: &'a dyn ObjectStore,
}

impl<'a> SingleGatewayStore<'a> {
    pub(super) fn new(gateway: &Value, other_objects: &'a dyn ObjectStore) -> Self {
        let table = IndexTable::build(gateway::OBJECT_BY_NAME.erased(), |add_object| add_object(gateway));
        SingleGatewayStore { table, other_objects }
    }
}

impl ObjectStore for SingleGatewayStore<'_> {
    fn lookup(&self, index: &'static ErasedIndex, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError> {
        if index == gateway::OBJECT_BY_NAME.erased() {
            Ok(self.table.get(key))
        } else {
            self.other_objects.lookup(index, key)
        }
    }
}
