//! Decides which values of an object a snapshot has, by running the rules on it and observing what they read.
//!
//! That a rule reads a value does not show that it is safe to share. These stay opaque, and a check that needs one
//! fails:
//!
//! - a value that a rule reads while it searches a whole mapping, as for passwords, unless it is a resource quantity;
//! - a string with the userinfo or the query of a URL;
//! - a free-form value that only a custom rule reads.

use mcpg_policies::engine::Check;
use mcpg_policies::model::{gateway, namespace, tenant};
use mcpg_policies::store::{InMemoryStore, IndexTable, ObjectStore, compute_field_mask};
use mcpg_policies::syntax::url::redact_credentials;
use mcpg_policies::value::{FieldPath, Map, PathSegment, Value};
use mcpg_policies::{Policy, Request, Timestamp, registry};

use super::disclosure::{Disclosure, Enumeration, withhold_value};
use super::gateway_readers::{GatewayReaders, SingleGatewayStore};
use crate::field_mask::{apply_field_mask, strip_server_fields};
use crate::free_form::is_declared_field;
use crate::manifest::Manifest;
use crate::resources::find_indexed_resource;

const IDENTITY_FIELDS: [&str; 4] = ["apiVersion", "kind", "metadata.name", "metadata.namespace"];
const LABELS_FIELD: &str = "metadata.labels";
/// The fields of a tenant or a Namespace that a custom rule can read while it evaluates any object in it.
const OWNER_FIELDS: [&str; 2] = [LABELS_FIELD, "spec"];

/// The checks whose reads are disclosed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CheckScope {
    /// Those whose result a change to another object can affect.
    WithLookups,
    All,
}

pub(super) struct Redactor<'a> {
    pub(super) policy: &'a Policy,
    /// The objects of the cluster, without opaque values.
    pub(super) store: &'a InMemoryStore<'a>,
    /// `None` if no custom rule reads `gateway`.
    pub(super) gateway_readers: Option<GatewayReaders<'a>>,
    pub(super) now: Timestamp,
}

impl Redactor<'_> {
    /// Returns `object` with an opaque value in place of each part that no index and no check in `scope` reads.
    ///
    /// `unpruned` is the object before its CRD was applied. The result has the keys of its unknown fields, because an
    /// UPDATE inherits those.
    pub(super) fn redact_object(&self, object: &Manifest, unpruned: &Value, scope: CheckScope) -> Value<'static> {
        let mut original = object.value.clone();
        let mut pruned_paths = Vec::new();
        for path in object.schema_errors.iter().map(|error| &error.path) {
            if let (None, Some(field)) = (original.find_path(path.segments()), unpruned.find_path(path.segments())) {
                original.set(path, field.clone());
                pruned_paths.push(path);
            }
        }

        let mut disclosure = Disclosure::new(&original, &extract_listed_fields(object));
        IDENTITY_FIELDS.into_iter().for_each(|field| disclosure.disclose_field(field));
        let read_for_lookups = |redacted: &Value| {
            read_indexed_fields(object, redacted);
            pruned_paths.iter().for_each(|path| _ = redacted.find_path(path.segments()));
        };
        disclosure
            .disclose_reads(Enumeration::Discloses, read_for_lookups, |_, scalar| disclose_indexed_scalar(scalar));

        let is_in_scope = |check: &Check| scope == CheckScope::All || !check.indexes.is_empty();
        disclosure.disclose_reads(
            Enumeration::DisclosesOnly(&|path| is_resource_quantity(object, path)),
            |redacted| {
                self.run_checks(redacted, None, self.store, &|check| is_in_scope(check) && !check.runs_custom_rules())
            },
            |_, scalar| disclose_without_credentials(scalar),
        );
        let readers = self.gateway_readers.as_ref().filter(|_| gateway::RESOURCE.matches(&object.gvk()));
        let readers = readers.map(|readers| readers.list_readers(object));
        let run_custom_rules = |redacted: &Value| {
            self.run_checks(redacted, object.resource_name(), self.store, &Check::runs_custom_rules);
            if let Some(readers) = &readers {
                let store = SingleGatewayStore::new(redacted, self.store);
                readers.iter().for_each(|reader| self.run_checks(reader, None, &store, &Check::runs_custom_rules));
            }
        };
        let labels_path = FieldPath::from_dotted(LABELS_FIELD);
        disclosure.disclose_reads(Enumeration::Discloses, run_custom_rules, |path, scalar| {
            disclose_without_credentials(scalar)
                .filter(|_| path.starts_with(&labels_path) || is_declared_field(object, path.segments()))
        });
        disclosure.redacted.to_static()
    }

    fn run_checks(
        &self,
        object: &Value,
        resource_name: Option<&str>,
        store: &dyn ObjectStore,
        is_selected: &dyn Fn(&Check) -> bool,
    ) {
        for request in [Request::create(object), Request::delete(object)] {
            self.policy.evaluate_selected_checks(&Request { resource_name, ..request }, store, self.now, is_selected);
        }
    }
}

/// Returns the metadata of `object`, and the fields that an index declares. Rules measure the size of these.
fn extract_listed_fields<'a>(object: &Manifest<'a>) -> Value<'a> {
    // `OBJECT_BY_NAME` has a gateway's entire config, of which only what custom rules read is disclosed.
    let indexes = registry::indexes().iter().copied().filter(|&index| index != gateway::OBJECT_BY_NAME.erased());
    let field_mask = find_indexed_resource(&object.gvk())
        .map_or_else(|| vec!["metadata"], |resource| compute_field_mask(resource, indexes));
    let mut listed_fields = object.value.clone();
    apply_field_mask(&mut listed_fields, &field_mask);
    strip_server_fields(&mut listed_fields);
    listed_fields
}

/// Reads the fields of `redacted` that a lookup of `object` needs.
fn read_indexed_fields(object: &Manifest, redacted: &Value) {
    let gvk = object.gvk();
    for index in registry::indexes().iter().filter(|index| index.resource.matches(&gvk)) {
        IndexTable::build(index, |add_object| add_object(redacted));
    }
    if tenant::RESOURCE.matches(&gvk) || namespace::RESOURCE.matches(&gvk) {
        OWNER_FIELDS.into_iter().filter_map(|field| redacted.get_path(field)).for_each(read_entire_value);
    }
}

fn read_entire_value(value: &Value) {
    match value {
        Value::Opaque(opaque) => opaque.record_read(),
        Value::List(items) => items.iter().for_each(read_entire_value),
        _ => value.as_map().into_iter().flat_map(Map::iter).for_each(|(_, field)| read_entire_value(field)),
    }
}

/// Returns whether `path` is an entry of Kubernetes' `limits` or `requests`, in a field that the CRD declares.
fn is_resource_quantity(object: &Manifest, path: &FieldPath) -> bool {
    let Some((_, mapping_path @ [.., PathSegment::Key(key)])) = path.segments().split_last() else { return false };
    matches!(key.as_str(), "limits" | "requests") && is_declared_field(object, mapping_path)
}

/// Returns `None` if `scalar` is a string with the userinfo or the query of a URL.
fn disclose_without_credentials<'a>(scalar: &Value<'a>) -> Option<Value<'a>> {
    scalar.as_str().is_none_or(|text| redact_credentials(text) == text).then(|| scalar.clone())
}

/// Like [`disclose_without_credentials`], but discloses the rest of a URL, and an email address. An index reads every
/// object, so one opaque value would fail the checks of all tenants.
fn disclose_indexed_scalar<'a>(scalar: &Value<'a>) -> Option<Value<'a>> {
    disclose_without_credentials(scalar).or_else(|| match scalar.as_str()? {
        url if url.contains('/') => Some(withhold_value(scalar, Some(redact_credentials(url).into()))),
        text => (!text.contains([':', '?'])).then(|| scalar.clone()),
    })
}
