//! Compares each module with the lookup-only module, at three sizes.

use anyhow::Result;
use mcpg_policies::registry;
use mcpg_test_host::WasmPolicy;

use super::parameters::SIZES;
use crate::baselines::{BaselineModule, lookup_only_case};
use crate::inputs::BenchmarkCase;
use crate::memory::measure_memory;
use crate::report::{Comparison, LINEAR_GROWTH, ResultTable, add_row, format_duration, format_mebibytes, format_ratio};
use crate::timing::measure_interleaved;

pub(super) fn run() -> Result<ResultTable> {
    let mut table = ResultTable::with_columns(&[
        "Module",
        "Request; scaled input",
        "10",
        "1,000",
        "10,000",
        "Growth, 1,000 to 10,000",
        "Memory at 1,000",
        "Memory at 10,000",
    ]);
    let lookup_only = BaselineModule::LookupOnly.load()?;
    let mut comparisons = Vec::new();
    for name in registry::MODULES.iter().map(|metadata| metadata.module.name) {
        let policy = WasmPolicy::load(name)?;
        let measure_case = |case: &BenchmarkCase| -> Result<String> {
            let baseline_workload = lookup_only_case(case, &policy)?.to_workload(&lookup_only);
            let [subject, baseline] = measure_interleaved([&case.to_workload(&policy), &baseline_workload])?;
            Ok(format!("{} ({})", format_duration(subject), format_ratio(subject, baseline)))
        };
        let [small, medium, large] = SIZES.map(|size| BenchmarkCase::for_module(name, size));
        let (small, medium, large) = (small?, medium?, large?);
        let durations = measure_interleaved([&large.to_workload(&policy), &medium.to_workload(&policy)])?;
        add_row!(
            table,
            format!("`{name}`"),
            small.description,
            measure_case(&small)?,
            measure_case(&medium)?,
            measure_case(&large)?,
            format_ratio(durations[0], durations[1]),
            format_mebibytes(measure_memory(name, &medium)?),
            format_mebibytes(measure_memory(name, &large)?),
        );
        let workload = format!("10x input, worst module (`{name}`)");
        comparisons.push(Comparison { workload, baseline: "size 1,000", durations, threshold: LINEAR_GROWTH });
    }
    table.comparisons.extend(Comparison::find_worst(comparisons));
    Ok(table)
}
