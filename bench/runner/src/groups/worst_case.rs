//! Measures `mcpg-all` on inputs that defeat its optimizations, each at two sizes.

use anyhow::Result;
use mcpg_test_host::{MockCluster, WasmPolicy, request};
use serde_json::{Value, json};

use crate::inputs::platform::{self, PlatformGenerator, format_tenant_name};
use crate::inputs::{BenchmarkCase, build_cluster, get_platform_cluster};
use crate::memory::measure_memory;
use crate::report::{Comparison, LINEAR_GROWTH, ResultTable, add_row, format_duration, format_mebibytes, format_ratio};
use crate::timing::measure_interleaved;

/// Each function returns its case at the size that the descriptions call n.
const CASE_GENERATORS: [fn(usize) -> BenchmarkCase; 8] = [
    matching_labels_case,
    escaped_annotations_case,
    many_namespaces_case,
    single_gateway_case,
    many_tools_case,
    many_exceptions_case,
    inherited_violations_case,
    small_values_case,
];

pub(super) fn run() -> Result<ResultTable> {
    let mut table = ResultTable::with_columns(&["Input", "n = 1,000", "n = 10,000", "Growth", "Memory at 10,000"]);
    let policy = WasmPolicy::load("mcpg-all")?;
    let mut comparisons = Vec::new();
    for generate_case in CASE_GENERATORS {
        let [small, large] = [1_000, 10_000].map(generate_case);
        small.ensure_admitted(&policy)?;
        large.ensure_admitted(&policy)?;
        let durations @ [large_duration, small_duration] =
            measure_interleaved([&large.to_workload(&policy), &small.to_workload(&policy)])?;
        add_row!(
            table,
            small.description,
            format_duration(small_duration),
            format_duration(large_duration),
            format_ratio(large_duration, small_duration),
            format_mebibytes(measure_memory("mcpg-all", &large)?),
        );
        let workload = "10x input, worst-case input".into();
        comparisons.push(Comparison { workload, baseline: "n = 1,000", durations, threshold: LINEAR_GROWTH });
    }
    table.comparisons.extend(Comparison::find_worst(comparisons));
    Ok(table)
}

/// Returns the case that creates a gateway in a cluster of `tenant_count` tenants, each changed by `modify_tenant`.
fn modified_tenants_case(
    description: &'static str,
    tenant_count: usize,
    modify_tenant: impl Fn(&mut Value),
) -> BenchmarkCase {
    let mut tenants: Vec<_> = (0..tenant_count).map(platform::generate_tenant).collect();
    tenants.iter_mut().for_each(modify_tenant);
    BenchmarkCase::create(description, &platform::generate_gateway(0), build_cluster(tenants))
}

fn matching_labels_case(size: usize) -> BenchmarkCase {
    modified_tenants_case("n tenants, all labeled with the lookup key", size, |tenant| {
        tenant["metadata"]["labels"]["billed-to"] = format_tenant_name(0).into();
    })
}

fn escaped_annotations_case(size: usize) -> BenchmarkCase {
    let contacts = json!({"owners": [{"name": "Zoë"}, {"name": "李"}], "path": "C:\\teams\\{a}"}).to_string().repeat(3);
    modified_tenants_case("n tenants, annotated with escaped JSON", size, |tenant| {
        tenant["metadata"]["annotations"] = json!({"example.com/contacts": contacts});
    })
}

fn many_namespaces_case(size: usize) -> BenchmarkCase {
    modified_tenants_case("One tenant of n namespaces", 1, |tenant| {
        tenant["spec"]["namespaces"] = (0..size).map(format_tenant_name).collect();
    })
}

fn single_gateway_case(size: usize) -> BenchmarkCase {
    let platform = PlatformGenerator::new(size).with_single_gateway();
    let cluster = build_cluster(platform.generate_objects());
    BenchmarkCase::create("n tenants, all routes on one gateway", &platform.generate_route(0, "new", 3), cluster)
}

fn many_tools_case(size: usize) -> BenchmarkCase {
    let route = PlatformGenerator::new(size).generate_route(0, "new", size);
    BenchmarkCase::create("A route of n tools, among n tenants", &route, get_platform_cluster(size))
}

fn many_exceptions_case(size: usize) -> BenchmarkCase {
    let exception =
        |index| json!({"rule": "quota.replicas", "namespace": format_tenant_name(index), "reason": "launch week"});
    BenchmarkCase {
        settings: json!({"exceptions": (0..size).map(exception).collect::<Value>()}),
        ..BenchmarkCase::create(
            "n exceptions in the settings",
            &platform::generate_gateway(0),
            get_platform_cluster(10),
        )
    }
}

fn inherited_violations_case(size: usize) -> BenchmarkCase {
    let list_with_invalid_hashes = |reason: &str| {
        let entries: Value =
            (0..size).map(|index| json!({"artifactSha256": format_tenant_name(index), "reason": reason})).collect();
        platform::generate_object("MCPGRevocationList", None, "cluster-default", json!({"revocations": entries}))
    };
    BenchmarkCase {
        description: "An UPDATE that keeps n violations",
        request: request::update(&list_with_invalid_hashes("new"), &list_with_invalid_hashes("old")),
        settings: json!({}),
        cluster: MockCluster::default(),
    }
}

fn small_values_case(size: usize) -> BenchmarkCase {
    let mut gateway = platform::generate_gateway(0);
    gateway["spec"]["config"]["table"] = vec![json!(vec![[0]; 50]); size].into();
    BenchmarkCase::create("A config of 50n one-item lists", &gateway, get_platform_cluster(10))
}
