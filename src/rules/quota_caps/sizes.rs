//! The limits on the bytes that a tenant stores, which every other tenant's lookups must read.

use crate::engine::{Checker, Violation, define_rules, measure_metadata};
use crate::model::listed_size::{self, ListedSize};
use crate::model::{gateway, plugin_set, route, server, tenant};
use crate::report;
use crate::rules::namespace_owner::has_owner;
use crate::value::{Node, Value};

const KIB: usize = 1024;
const MAX_OBJECT_KIB: usize = 128;
const MAX_NAMESPACE_KIB: usize = 2 * 1024;

define_rules! {
    check check_object_size on WriteOrMetadataGrowth
        for [route::RESOURCE, gateway::RESOURCE, plugin_set::RESOURCE, server::RESOURCE]
        reads [tenant::BY_NAMESPACE]
    {
        Deny OBJECT_SIZE = "object.size" {
            enforced_upstream: false,
            description: "In a tenant's namespace, the metadata of a gateway, plugin set, route or server, or the \
                          `spec` of a route, exceeds 128 KiB of JSON. The fields that the API server maintains and \
                          kubectl's last-applied annotation do not count.",
            rationale: "Lookups list the objects of all tenants, so one tenant's large objects slow down the requests \
                        of all others.",
            invalid: format!("metadata: {{annotations: {{example.com/notes: {}}}}}", "x".repeat(MAX_OBJECT_KIB * KIB)),
            valid: "metadata: {annotations: {example.com/notes: See the runbook.}}",
        }
    }
    check check_namespace_size on WriteOrMetadataGrowth
        for [gateway::RESOURCE, route::RESOURCE, plugin_set::RESOURCE, server::RESOURCE]
        reads [
            tenant::QUOTAS_BY_NAMESPACE,
            listed_size::GATEWAYS_BY_NAMESPACE,
            listed_size::PLUGIN_SETS_BY_NAMESPACE,
            listed_size::ROUTES_BY_NAMESPACE,
            listed_size::SERVERS_BY_NAMESPACE,
        ]
    {
        Deny NAMESPACE_SIZE = "namespace.size" {
            enforced_upstream: false,
            description: "With this write, the gateways, plugin sets, routes or servers of a tenant's namespace exceed \
                          2 MiB, counting their metadata and the fields that lookups read. Each object's metadata \
                          counts as at least 8 KiB, unless the tenant has a count quota for its kind.",
            rationale: "Lookups list the objects of all tenants, so one tenant's many objects slow down the requests \
                        of all others.",
            invalid: format!("spec: {{config: {{mcp: {{federations: [{}]}}}}}}", ["{}"; 33_000].join(",")),
            valid: "spec: {config: {mcp: {federations: [{name: ledger}]}}}",
        }
    }
}

fn check_object_size(checker: &mut Checker, object: Node) {
    let metadata_size = object.value().map_or(0, |object| measure_metadata(object, Value::json_field_len));
    report_oversized_field(checker, object.get("metadata"), metadata_size, "Remove labels or annotations");
    if route::RESOURCE.matches(&checker.request().gvk) {
        let spec = object.get("spec");
        report_oversized_field(checker, spec, spec.value().map_or(0, Value::json_len), "Split the route");
    }
}

/// Reports `field` if its `size` in bytes exceeds the limit, and a tenant owns the namespace.
fn report_oversized_field(checker: &mut Checker, field: Node, size: usize, correction: &str) {
    if size > MAX_OBJECT_KIB * KIB && has_owner(checker) {
        let size_kib = size.div_ceil(KIB);
        report!(
            checker,
            OBJECT_SIZE,
            field,
            "has {size_kib} KiB, and the limit is {MAX_OBJECT_KIB} KiB",
            "{correction}, or ask the platform team for an exception.",
            Violation::from_path(field).with_magnitude(size as i64)
        );
    }
}

fn check_namespace_size(checker: &mut Checker, object: Node) {
    let (kind, namespace) = (checker.request().gvk.kind, [checker.namespace()]);
    let Some(index) = listed_size::find_index(kind) else { return };
    let Some(owners) = checker.lookup(&tenant::QUOTAS_BY_NAMESPACE, &namespace).filter(|owners| !owners.is_empty())
    else {
        return;
    };
    let Some(others) = checker.lookup(index, &namespace) else { return };
    let has_count_quota = owners.iter().any(|quotas| quotas.find_count_limit(kind).is_some());
    let size = others.sum_bytes(has_count_quota) + ListedSize::measure(object, index).to_bytes(has_count_quota);
    if size > MAX_NAMESPACE_KIB * KIB {
        let (size_kib, object_count) = (size.div_ceil(KIB), others.len() + 1);
        let excess_kib = size_kib - MAX_NAMESPACE_KIB;
        report!(
            checker,
            NAMESPACE_SIZE,
            object.get("metadata.name"),
            "with this one, the {kind} objects in this namespace ({object_count}) count as {size_kib} KiB, and the \
             limit is {MAX_NAMESPACE_KIB} KiB",
            "Delete or shrink some, by {excess_kib} KiB in total, or ask the platform team for an exception.",
            Violation::default().with_magnitude(size as i64)
        );
    }
}
