//! Sends the example platform, and then each scenario, through the built modules, and shows a change of access.

mod access;
mod output;

use anyhow::{Result, ensure};
use mcpg_fixtures::{AdmissionCase, load_example_platform, load_scenarios};
use mcpg_policies::registry;
use mcpg_test_host::WasmPolicy;
use serde_json::json;

fn main() -> Result<()> {
    let modules: Vec<_> = registry::leaf_modules().map(|module| module.name).collect();
    for (index, module) in modules.iter().enumerate() {
        output::print_progress(index + 1, modules.len(), module);
        WasmPolicy::load(module)?;
    }

    let platform = load_example_platform()?;
    output::print_title("Two teams and a shared gateway", "examples/platform/");
    for object in &platform {
        // As in an audit scan, the object is already stored and is evaluated as a CREATE.
        let other_objects = platform.clone();
        let case = AdmissionCase { object: object.clone(), old_object: None, other_objects, settings: json!({}) };
        ensure!(run_case(&case, &modules)?, "an object in examples/platform/ was denied");
    }
    for scenario in load_scenarios()? {
        output::print_title(&scenario.title, &format!("examples/scenarios/{}.yaml", scenario.name));
        for case in &scenario.cases {
            run_case(case, &modules)?;
        }
    }
    let (deletion, access_changes) = access::delete_route_tool()?;
    output::print_title("Deleting one line opens a tool to every tenant", "mcpg-policy check --base main");
    output::print_deleted_line(access::DELETED_LINE);
    run_case(&deletion, &modules)?;
    access_changes.iter().for_each(output::print_access_change);
    println!("\nEdit a scenario and run this again, or explore them in a browser with `make serve`.");
    Ok(())
}

/// Sends `case` to each of `modules`, prints the responses, and returns whether all modules admit it.
fn run_case(case: &AdmissionCase, modules: &[&str]) -> Result<bool> {
    let cluster = case.to_cluster();
    let responses = modules.iter().map(|module| case.evaluate_in(module, &cluster)).collect::<Result<Vec<_>, _>>()?;
    let is_admitted = responses.iter().all(|response| response.accepted);
    output::print_decision(&case.object, is_admitted);
    for (module, response) in modules.iter().zip(&responses) {
        output::print_response(module, &case.object, response);
    }
    Ok(is_admitted)
}
