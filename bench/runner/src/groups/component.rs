//! Measures the component, which receives all objects of the cluster with each request.

use anyhow::{Result, ensure};
use mcpg_test_host::{TIMEOUT_EPOCHS, engine, request};
use mcpg_testbed::repository_path;
use wasmtime::Store;
use wasmtime::component::{Component, Linker};

use super::parameters::SIZES;
use crate::inputs::platform::PlatformGenerator;
use crate::report::{Comparison, LINEAR_GROWTH, ResultTable, add_row, format_count, format_duration, format_mebibytes};
use crate::timing::measure_interleaved;
use crate::wasmtime_error::convert_error;

wasmtime::component::bindgen!({ path: "../../wit" });

/// The serialized arguments of one call.
struct ComponentInput {
    request: String,
    objects: Vec<String>,
}

/// Records the size of an instance's memory, and limits nothing.
#[derive(Default)]
struct MemoryTracker {
    byte_count: usize,
}

impl wasmtime::ResourceLimiter for MemoryTracker {
    fn memory_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.byte_count = desired;
        Ok(true)
    }

    fn table_growing(&mut self, _current: usize, _desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

pub(super) fn run() -> Result<ResultTable> {
    let component = link_component().map_err(convert_error)?;
    let inputs = SIZES.map(PlatformGenerator::new).map(|platform| ComponentInput {
        request: request::create(&platform.generate_route(platform.requesting_tenant(), "new", 3)).to_string(),
        objects: platform.generate_objects().map(|object| object.to_string()).collect(),
    });
    let [small, medium, large] = inputs.each_ref().map(|input| || evaluate_input(&component, input).map(drop));
    let durations = measure_interleaved([&small, &medium, &large])?;

    let mut table = ResultTable::with_columns(&["Tenants", "Objects", "JSON size", "Time", "Memory"]);
    for ((tenant_count, input), duration) in SIZES.into_iter().zip(&inputs).zip(durations) {
        add_row!(
            table,
            format_count(tenant_count),
            format_count(input.objects.len()),
            format_mebibytes(input.objects.iter().map(String::len).sum()),
            format_duration(duration),
            format_mebibytes(evaluate_input(&component, input)?),
        );
    }
    table.comparisons.push(Comparison {
        workload: "10x input, component".into(),
        baseline: "1,000 tenants",
        durations: [durations[2], durations[1]],
        threshold: LINEAR_GROWTH,
    });
    Ok(table)
}

fn link_component() -> wasmtime::Result<PoliciesPre<MemoryTracker>> {
    let component = Component::from_file(engine(), repository_path("dist/component/mcpg-policies.wasm"))?;
    PoliciesPre::new(Linker::new(engine()).instantiate_pre(&component)?)
}

/// Evaluates `input` in a new instance, and returns the size of its memory in bytes. A denial is an error.
fn evaluate_input(component: &PoliciesPre<MemoryTracker>, input: &ComponentInput) -> Result<usize> {
    let mut store = Store::new(engine(), MemoryTracker::default());
    store.limiter(|tracker| tracker);
    store.set_epoch_deadline(TIMEOUT_EPOCHS);
    let instance = component.instantiate(&mut store).map_err(convert_error)?;
    let (modules, settings) = (["mcpg-all".into()], "{}".into());
    let result = instance
        .mcpg_policies_admission()
        .call_evaluate(&mut store, &modules, &input.request, &settings, &input.objects, 0)
        .map_err(convert_error)??;
    ensure!(result.admitted, "the component denied the route: {:?}", result.findings);
    Ok(store.data().byte_count)
}
