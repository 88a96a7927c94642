//! Compares `mcpg-all` with the nine modules that it includes, called in sequence.

use anyhow::Result;
use mcpg_policies::Module;
use mcpg_policies::rules::mcpg_all;
use mcpg_test_host::WasmPolicy;

use super::parameters::{GOAL_SIZE, SIZES};
use crate::inputs::BenchmarkCase;
use crate::report::{Comparison, ResultTable, Threshold, add_row, format_count, format_duration, format_ratio};
use crate::timing::measure_interleaved;

/// Each kind that tenants write, with a module whose [`BenchmarkCase`] creates an object of that kind.
pub(super) const KIND_CASES: [(&str, &str); 3] =
    [("MCPGGateway", "quota-caps"), ("MCPGPluginSet", "tenant-allowlist"), ("MCPGRoute", "route-acceptance")];

pub(super) const BASELINE: &str = "separate modules";
pub(super) const THRESHOLD: Threshold = Threshold::MinSpeedup(2.0);

pub(super) fn bundled_modules() -> &'static [&'static Module] {
    mcpg_all::MODULE.includes
}

pub(super) fn run() -> Result<ResultTable> {
    let headings = ["Kind", "Tenants", "`mcpg-all`", "All nine modules", "Speedup", "Matching modules", "Speedup"];
    let mut table = ResultTable::with_columns(&headings);
    let bundle = WasmPolicy::load("mcpg-all")?;
    let policies = bundled_modules().iter().map(|module| WasmPolicy::load(module.name));
    let policies = policies.collect::<Result<Vec<_>, _>>()?;
    let mut comparisons = Vec::new();
    for (kind, case_module) in KIND_CASES {
        let matches_kind =
            |module: &'static Module| module.target_resources().iter().any(|resource| resource.kind == kind);
        for size in SIZES {
            let case = BenchmarkCase::for_module(case_module, size)?;
            policies.iter().chain([&bundle]).try_for_each(|policy| case.ensure_admitted(policy).map(drop))?;
            let workloads: Vec<_> = policies.iter().map(|policy| case.to_workload(policy)).collect();
            let matching_workloads: Vec<_> =
                workloads.iter().zip(bundled_modules()).filter(|(_, module)| matches_kind(module)).collect();
            let run_all = || workloads.iter().try_for_each(|workload| workload());
            let run_matching = || matching_workloads.iter().try_for_each(|(workload, _)| workload());
            let [bundled, separate, matching] =
                measure_interleaved([&case.to_workload(&bundle), &run_all, &run_matching])?;
            add_row!(
                table,
                kind,
                format_count(size),
                format_duration(bundled),
                format_duration(separate),
                format_ratio(separate, bundled),
                format!("{} ({} modules)", format_duration(matching), matching_workloads.len()),
                format_ratio(matching, bundled),
            );
            if size == GOAL_SIZE {
                let workload = format!("Embedded host: `mcpg-all`, worst kind ({kind}), 1,000 tenants");
                let durations = [bundled, separate];
                comparisons.push(Comparison { workload, baseline: BASELINE, durations, threshold: THRESHOLD });
            }
        }
    }
    table.comparisons.extend(Comparison::find_worst(comparisons));
    Ok(table)
}
