//! The size that an object adds to the lists that lookups read.
//!
//! A host cannot narrow a list to one tenant, so each request pays for what all tenants store.

use super::{gateway, plugin_set, public_name, route, server};
use crate::engine::{METADATA_GROWTH_THRESHOLD, const_for, measure_metadata};
use crate::store::{ErasedIndex, Index, LookupResult, Projection};
use crate::value::{Node, Value};

/// The minimum size of a string, number or boolean with its key. Copying a value costs more than copying its bytes.
const MIN_SCALAR_SIZE: usize = 16;

/// The size of a list or an object without its contents. The host allocates each one separately.
const CONTAINER_SIZE: usize = 64;

/// The minimum size of the metadata of an object whose kind has no count quota. It bounds the number of objects, and
/// covers the metadata that each can gain without evaluation, in which short labels count as twice their bytes.
const MIN_METADATA_SIZE: usize = 2 * METADATA_GROWTH_THRESHOLD;

// Each of these indexes has every field that another index of its resource reads.
pub static GATEWAYS_BY_NAMESPACE: Index<ListedSize> = Index::by_namespace(&gateway::RESOURCE, &GATEWAY_FIELDS);
pub static PLUGIN_SETS_BY_NAMESPACE: Index<ListedSize> =
    Index::by_namespace(&plugin_set::RESOURCE, plugin_set::ENABLED_IDS_BY_NAME.erased().fields);
pub static ROUTES_BY_NAMESPACE: Index<ListedSize> = Index::by_namespace(&route::RESOURCE, route::LISTED_FIELDS);
pub static SERVERS_BY_NAMESPACE: Index<ListedSize> =
    Index::by_namespace(&server::RESOURCE, server::FEDERATION_BY_GATEWAY.erased().fields);

static GATEWAY_FIELDS: [&str; collect_gateway_fields(&mut [])] = {
    let mut fields = [""; _];
    collect_gateway_fields(&mut fields);
    fields
};

/// Writes as many fields of the gateway indexes to `output` as fit, and returns their total number.
const fn collect_gateway_fields(output: &mut [&'static str]) -> usize {
    let indexes: &[&ErasedIndex] =
        &[gateway::ROUTING_BY_NAME.erased(), public_name::GATEWAYS.erased(), gateway::BY_CLUSTER_REF.erased()];
    let mut count = 0;
    const_for!(index in indexes => const_for!(field in index.fields => {
        if count < output.len() {
            output[count] = field;
        }
        count += 1;
    }));
    count
}

/// Returns the index of the sizes of `kind`, or `None` if tenants do not store objects of `kind` that lookups list.
pub fn find_index(kind: &str) -> Option<&'static Index<ListedSize>> {
    let indexes = [&GATEWAYS_BY_NAMESPACE, &PLUGIN_SETS_BY_NAMESPACE, &ROUTES_BY_NAMESPACE, &SERVERS_BY_NAMESPACE];
    indexes.into_iter().find(|index| index.erased().resource.kind == kind)
}

/// The size of an object's metadata and listed fields: its JSON bytes, with a minimum for each value.
#[derive(Clone, Copy, Default)]
pub struct ListedSize {
    metadata: usize,
    fields: usize,
}

impl ListedSize {
    /// Measures `object`, which has the resource of `index`.
    pub fn measure(object: Node, index: &Index<ListedSize>) -> Self {
        let Some(object) = object.value() else { return ListedSize::default() };
        ListedSize {
            metadata: measure_metadata(object, measure_field),
            fields: measure_masked_contents(object, index.erased().fields, ""),
        }
    }

    /// Returns the bytes that the object counts as.
    pub fn to_bytes(self, has_count_quota: bool) -> usize {
        self.fields + if has_count_quota { self.metadata } else { self.metadata.max(MIN_METADATA_SIZE) }
    }
}

impl Projection for ListedSize {
    fn from_object(object: Node) -> Self {
        find_index(object.get("kind").str_or_empty()).map_or_default(|index| ListedSize::measure(object, index))
    }
}

impl LookupResult<ListedSize> {
    /// Returns the bytes that the matched objects count as, without the subject.
    pub fn sum_bytes(&self, has_count_quota: bool) -> usize {
        let totals: &[usize; 2] = self.get_or_init_aggregate(|sizes| {
            sizes.fold([0, 0], |[without_quota, with_quota], size| {
                [without_quota + size.to_bytes(false), with_quota + size.to_bytes(true)]
            })
        });
        totals[usize::from(has_count_quota)] - self.stored_subject().map_or(0, |size| size.to_bytes(has_count_quota))
    }
}

/// Returns the size of the whole field `key`. A list item has the key `""`.
fn measure_field(key: &str, value: &Value) -> usize {
    let contents_size: usize = match value {
        Value::List(items) => items.iter().map(|item| measure_field("", item)).sum(),
        Value::Map(map) => map.iter().map(|(key, value)| measure_field(key, value)).sum(),
        _ => return Value::json_field_len(key, value).max(MIN_SCALAR_SIZE),
    };
    Value::from(key).json_len() + CONTAINER_SIZE + contents_size
}

/// Returns the size of what the field `mask` keeps of the contents of `value`, whose path is `prefix`.
///
/// `prefix` is empty, or ends with a dot. As in the host, a path continues through lists, and keeps any scalar on it.
fn measure_masked_contents(value: &Value, mask: &[&str], prefix: &str) -> usize {
    let measure_masked_field = |key: &str, value: &Value, prefix: &str| match value {
        Value::List(_) | Value::Map(_) => key.len() + CONTAINER_SIZE + measure_masked_contents(value, mask, prefix),
        _ => measure_field(key, value),
    };
    let measure_entry = |(key, value): (&str, &Value)| {
        let remainders = mask.iter().filter_map(|&path| Some((path, path.strip_prefix(prefix)?.strip_prefix(key)?)));
        let matches = remainders.filter(|(_, remainder)| remainder.is_empty() || remainder.starts_with('.'));
        match matches.min_by_key(|(_, remainder)| remainder.len()) {
            None => 0,
            Some((_, "")) => measure_field(key, value),
            Some((path, _)) => measure_masked_field(key, value, &path[..=prefix.len() + key.len()]),
        }
    };
    match value {
        Value::List(items) => items.iter().map(|item| measure_masked_field("", item, prefix)).sum(),
        Value::Map(map) => map.iter().map(measure_entry).sum(),
        _ => 0,
    }
}
