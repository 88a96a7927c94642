//! Replays the files in `examples/kwctl/` as kwctl does.

use std::fs;

use anyhow::{Context, Result};
use mcpg_fixtures::read_yaml_document;
use mcpg_test_host::{ListRequest, MockCluster, WasmPolicy, parse_finding_lines};
use mcpg_testbed::repository_path;
use serde_json::{Value, json};

use super::support::module_names;

#[test]
fn each_example_makes_recorded_requests_and_has_documented_result() -> Result<()> {
    let readme = fs::read_to_string(repository_path("examples/kwctl/README.md"))?;
    for name in module_names() {
        let read_file = |file| read_yaml_document(&repository_path(format!("examples/kwctl/{name}/{file}")));
        let (mut cluster, mut recorded_requests) = (MockCluster::default(), Vec::new());
        for exchange in read_file("replay.yaml")?.as_array().context("replay.yaml is not a list")? {
            let get_string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
            let request_yaml = get_string(&exchange["request"]).replace("!KubernetesListResourceAll\n", "");
            let list_request: ListRequest =
                serde_json::from_value(json!(mcpg_yaml::parse_documents(&request_yaml)?[0]))?;
            cluster =
                cluster.with_response(&list_request.kind, Ok(get_string(&exchange["response"]["payload"]).into()));
            recorded_requests.push(list_request);
        }
        let response = WasmPolicy::load(name)?.validate(
            &read_file("request.json")?["request"],
            &read_file("settings.json")?,
            &cluster,
        )?;
        assert_eq!(cluster.take_requests(), recorded_requests, "{name}");

        let section = readme.split("\n## ").find(|section| section.starts_with(&format!("{name}\n"))).expect(name);
        let documented_values = |label: &'static str| section.lines().filter_map(move |line| line.strip_prefix(label));
        assert!(documented_values("allowed: ").eq([response.accepted.to_string()]), "{name}");
        assert!(
            documented_values("message: ")
                .chain(documented_values("warning: "))
                .eq(parse_finding_lines(&response).iter().map(|line| &line.text))
        );
        assert_eq!(documented_values("patch: ").count() > 0, response.mutated_object.is_some(), "{name}");
    }
    Ok(())
}
