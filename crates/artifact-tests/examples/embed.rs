//! Embeds the component in wasmtime, as `docs/component.md` shows.

use serde_json::json;
use wasmtime::component::{Component, Linker};
use wasmtime::{Engine, Store};

wasmtime::component::bindgen!({ path: "../../wit" });

fn main() -> wasmtime::Result<()> {
    // Compile once. Instantiation is cheap, so create an instance for each request.
    let engine = Engine::default();
    let component = Component::from_file(&engine, "dist/component/mcpg-policies.wasm")?;
    let mut store = Store::new(&engine, ());
    let policies = Policies::instantiate(&mut store, &component, &Linker::new(&engine))?;

    let tenant = json!({
        "apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGTenant", "metadata": {"name": "payments"},
        "spec": {"namespaces": ["payments"], "quotas": {"maxReplicasPerGateway": 3}},
    });
    let request = json!({"operation": "CREATE", "object": {
        "apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGGateway", "metadata": {"name": "edge", "namespace": "payments"},
        "spec": {"replicas": 8},
    }});
    let now = std::time::UNIX_EPOCH.elapsed()?.as_secs().try_into()?;

    let (modules, request, objects) = (["quota-caps".into()], request.to_string(), [tenant.to_string()]);
    let admission = policies.mcpg_policies_admission();
    let result = admission.call_evaluate(&mut store, &modules, &request, &"{}".into(), &objects, now)??;
    println!("admitted: {}", result.admitted);
    result.findings.iter().for_each(|finding| println!("{}", finding.line));
    Ok(())
}
