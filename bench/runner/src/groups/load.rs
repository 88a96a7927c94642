//! A load test: concurrent clients send requests to policy-server while the tenants' quotas change.

use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use mcpg_test_host::request;
use mcpg_testbed::{PolicyServer, wait_until};
use serde_json::json;

use crate::client::{WebhookClient, encode_review};
use crate::cluster::{BenchmarkCluster, PolicyConfig};
use crate::inputs::platform::{self, PlatformGenerator, format_tenant_name, generate_gateway_with_replicas};
use crate::report::{ResultTable, add_row, format_count, format_duration, format_mebibytes};
use crate::timing::compute_percentile;

const CLIENT_COUNT: usize = 50;
const TENANT_COUNT: usize = 1_000;
const MINUTE_COUNT: usize = 3;
const REQUESTS_PER_TENANT: usize = 5;

/// A serialized AdmissionReview, and its expected result.
struct ExpectedRequest {
    review: Vec<u8>,
    /// `None` if the request must be admitted.
    denying_rule: Option<&'static str>,
}

pub(super) fn run() -> Result<ResultTable> {
    PolicyServer::find_executable()?;
    let platform = PlatformGenerator::new(TENANT_COUNT);
    let cluster = BenchmarkCluster::start(platform)?;
    let server = cluster.start_policy_server([PolicyConfig::from_module("mcpg-all")])?;
    let url = server.url("mcpg-all");
    let requests: Vec<_> = active_tenants().flat_map(|tenant_index| build_requests(platform, tenant_index)).collect();
    requests[..REQUESTS_PER_TENANT]
        .iter()
        .try_for_each(|request| WebhookClient::new().warm_up(&url, &request.review))?;

    let headings = ["Minute", "Requests", "Tenant changes", "Median", "99th percentile", "Maximum", "Server memory"];
    let (mut table, mut memory_samples) = (ResultTable::with_columns(&headings), Vec::new());
    for minute in 1..=MINUTE_COUNT {
        let deadline = Instant::now() + Duration::from_mins(1);
        let (mut durations, change_count) = thread::scope(|scope| -> Result<_> {
            let run_client = |offset| {
                send_requests(&url, requests.iter().cycle().skip(offset).take_while(|_| Instant::now() < deadline))
            };
            let clients: Vec<_> = (0..CLIENT_COUNT).map(|index| scope.spawn(move || run_client(index))).collect();
            let change_count = change_quotas(&cluster, &url, deadline);
            let durations = clients.into_iter().map(|client| client.join().expect("a client thread panicked"));
            Ok((durations.collect::<Result<Vec<_>>>()?.concat(), change_count?))
        })?;
        let [p50, p99, max] = [50, 99, 100].map(|percent| format_duration(compute_percentile(&mut durations, percent)));
        let memory = read_server_resident_bytes()?;
        add_row!(table, minute, format_count(durations.len()), change_count, p50, p99, max, format_mebibytes(memory));
        memory_samples.push(memory);
    }
    let memory_limit = memory_samples[0] / 4 * 5;
    ensure!(memory_samples[MINUTE_COUNT - 1] < memory_limit, "the server's memory grew by 25% or more:\n{table}");
    table.notes.push("Every response had the expected result, and no request timed out.".into());
    Ok(table)
}

/// Returns the indexes of the tenants that send requests and whose quotas change.
fn active_tenants() -> impl Iterator<Item = usize> + Clone {
    (1..TENANT_COUNT).step_by(37)
}

/// Returns requests whose results are the same whether the tenant's `maxReplicasPerGateway` is 3 or 4.
fn build_requests(platform: PlatformGenerator, tenant_index: usize) -> [ExpectedRequest; REQUESTS_PER_TENANT] {
    let mut conflicting_route = platform.generate_route(tenant_index, "new", 0);
    conflicting_route["spec"]["match"] =
        platform.generate_route(tenant_index ^ 1, "invoices", 1)["spec"]["match"].take();
    [
        (generate_gateway_with_replicas(tenant_index, 3), None),
        (generate_gateway_with_replicas(tenant_index, 5), Some("quota.replicas")),
        (platform.generate_route(tenant_index, "new", 3), None),
        (conflicting_route, Some("route.tools.claimed")),
        (platform::generate_plugin_set(&format_tenant_name(tenant_index), 5), None),
    ]
    .map(|(object, denying_rule)| ExpectedRequest { review: encode_review(&request::create(&object)), denying_rule })
}

/// Returns the duration of each of `requests`. An unexpected result or a timeout is an error.
fn send_requests<'a>(url: &str, requests: impl Iterator<Item = &'a ExpectedRequest>) -> Result<Vec<Duration>> {
    let client = WebhookClient::new();
    let durations = requests.map(|ExpectedRequest { review, denying_rule }| {
        let start = Instant::now();
        let response = client.send_review(url, review)?;
        ensure!(response.matches(*denying_rule), "expected the denying rule {denying_rule:?}, but got {response:?}");
        Ok(start.elapsed())
    });
    durations.collect()
}

/// Raises and lowers the replica quota of each active tenant until `deadline`, and returns the number of changes.
///
/// After each change, it waits until the server's responses reflect the new quota.
fn change_quotas(cluster: &BenchmarkCluster, url: &str, deadline: Instant) -> Result<usize> {
    let (client, mut change_count) = (WebhookClient::new(), 0);
    for tenant_index in active_tenants().cycle().take_while(|_| Instant::now() < deadline) {
        let review = encode_review(&request::create(&generate_gateway_with_replicas(tenant_index, 4)));
        for (max_replicas, denying_rule) in [(4, None), (3, Some("quota.replicas"))] {
            let patch = json!({"spec": {"quotas": {"maxReplicasPerGateway": max_replicas}}}).to_string();
            let arguments = ["patch", "mcpgtenant", &format_tenant_name(tenant_index), "--type=merge", "-p", &patch];
            cluster.api_server.run_kubectl(&arguments, "")?.expect_success()?;
            wait_until("the server applies the new quota", || {
                Ok(client.send_review(url, &review)?.matches(denying_rule))
            })?;
            change_count += 1;
        }
    }
    Ok(change_count)
}

/// Returns the resident set size of the policy-server that this thread started. Requires Linux.
fn read_server_resident_bytes() -> Result<usize> {
    let child_pids = fs::read_to_string("/proc/thread-self/children")?;
    let mut statuses = child_pids.split_whitespace().flat_map(|pid| fs::read_to_string(format!("/proc/{pid}/status")));
    let status = statuses.find(|status| status.starts_with("Name:\tpolicy-server"));
    let status = status.context("the policy-server process has exited")?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
    Ok(kibibytes.context("the process status of policy-server has no VmRSS")?.parse::<usize>()? * 1024)
}
