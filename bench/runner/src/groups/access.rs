//! Measures `access` and `check --base` on 1,000 and 10,000 tenants, beside a plain `check`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mcpg_testbed::run_command;
use serde_json::Value;

use crate::inputs::platform::{PlatformGenerator, format_tenant_name};
use crate::inputs::repository::Repository;
use crate::paths::create_output_directory;
use crate::process::{ProcessMeasurement, build_cli_command, measure_processes};
use crate::report::{
    Comparison, LINEAR_GROWTH, ResultTable, Threshold, add_row, format_count, format_duration, format_ratio,
};

const TENANT_COUNTS: [usize; 2] = [1_000, 10_000];

/// The layout of a repository, and how it changes.
#[derive(Clone, Copy)]
struct Workload {
    name: &'static str,
    is_single_file: bool,
    has_single_gateway: bool,
    /// One tenant in this many changes a route.
    change_interval: usize,
    /// Whether each change drops a tool, which is denied. Otherwise it adds one.
    is_denied: bool,
}

const DIRECTORY: Workload = Workload {
    name: "A directory",
    is_single_file: false,
    has_single_gateway: false,
    change_interval: 100,
    is_denied: true,
};

const WORKLOADS: [Workload; 5] = [
    Workload { name: "One file", is_single_file: true, ..DIRECTORY },
    DIRECTORY,
    Workload { name: "A directory, one gateway", has_single_gateway: true, ..DIRECTORY },
    Workload { name: "Every tenant adds a tool", change_interval: 1, is_denied: false, ..DIRECTORY },
    Workload { name: "Every tenant is denied", change_interval: 1, ..DIRECTORY },
];

pub(super) fn run() -> Result<ResultTable> {
    let headings = ["Repository", "Tenants", "`check`", "`--base`", "Ratio", "Growth", "`access`", "Growth"];
    let mut table = ResultTable::with_columns(&headings);
    let (mut growths, mut overheads) = (Vec::new(), Vec::new());
    for workload in &WORKLOADS {
        let [small, large] = measure_workload(workload)?;
        for (tenant_count, [check, base, access]) in TENANT_COUNTS.into_iter().zip([&small, &large]) {
            let format_growth = |measurement: &ProcessMeasurement, index: usize| match tenant_count == TENANT_COUNTS[0]
            {
                true => String::new(),
                false => format_ratio(measurement.duration, small[index].duration),
            };
            add_row!(
                table,
                workload.name,
                format_count(tenant_count),
                format_duration(check.duration),
                format_duration(base.duration),
                format_ratio(base.duration, check.duration),
                format_growth(base, 1),
                format_duration(access.duration),
                format_growth(access, 2),
            );
            overheads.push(Comparison {
                workload: "`check --base`, worst case".into(),
                baseline: "`check`",
                durations: [base.duration, check.duration],
                threshold: Threshold::MaxSlowdown(2.2),
            });
        }
        growths.extend([1, 2].map(|index| Comparison {
            workload: "10x tenants, worst case of `access` and `check --base`".into(),
            baseline: "1,000 tenants",
            durations: [large[index].duration, small[index].duration],
            threshold: LINEAR_GROWTH,
        }));
    }
    table.comparisons.extend([overheads, growths].into_iter().filter_map(Comparison::find_worst));
    Ok(table)
}

/// Returns the measurements of `check`, `check --base` and `access`, for each of [`TENANT_COUNTS`].
fn measure_workload(workload: &Workload) -> Result<[[ProcessMeasurement; 3]; 2]> {
    let root = tempfile::tempdir_in(create_output_directory()?)?;
    let [small, large] =
        TENANT_COUNTS.map(|count| prepare_commands(&root.path().join(count.to_string()), workload, count));
    let ([check, base, access], [large_check, large_base, large_access]) = (small?, large?);
    let [check, base, access, large_check, large_base, large_access] =
        measure_processes([check, base, access, large_check, large_base, large_access])?;
    for (measurement, tenant_count) in [&base, &large_base].into_iter().zip(TENANT_COUNTS) {
        let report: Value = serde_json::from_str(&measurement.stdout)?;
        let change_count = report["accessChanges"].as_array().map_or(0, Vec::len);
        ensure!(
            change_count == tenant_count / workload.change_interval,
            "--base reported {change_count} changes of access"
        );
    }
    Ok([[check, base, access], [large_check, large_base, large_access]])
}

/// Commits a platform in the new checkout `root`, changes its work tree, and returns the three commands for it.
fn prepare_commands(root: &Path, workload: &Workload, tenant_count: usize) -> Result<[Command; 3]> {
    let platform = PlatformGenerator::new(tenant_count);
    let platform = if workload.has_single_gateway { platform.with_single_gateway() } else { platform };
    let Repository { yaml_list, directory, .. } = Repository::write(root, platform)?;
    let path = if workload.is_single_file { &yaml_list } else { &directory };
    let run_git =
        |arguments: &[&str]| run_command(Command::new("git").args(arguments).current_dir(root), "")?.expect_success();
    run_git(&["init"])?;
    run_git(&["add", &path.to_string_lossy()])?;
    run_git(&[
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.com",
        "-c",
        "gc.auto=0",
        "commit",
        "--quiet",
        "--message=base",
    ])?;
    run_git(&["gc", "--quiet"])?;

    for index in (0..tenant_count).step_by(workload.change_interval) {
        // The first directory has the platform's objects.
        let file = if workload.is_single_file {
            yaml_list.clone()
        } else {
            directory.join(format!("{}/objects.yaml", index + 1))
        };
        let tool = format!("billing.{}.reports_2", format_tenant_name(index));
        let text = fs::read_to_string(&file)?;
        let line =
            text.split_inclusive('\n').find(|line| line.contains(&tool)).context("the tenant has no such tool")?;
        let replacement =
            if workload.is_denied { String::new() } else { [line, &line.replace("reports_2", "reports_3")].concat() };
        fs::write(file, text.replacen(line, &replacement, 1))?;
    }
    Ok([
        build_cli_command(&["check"], path)?,
        build_cli_command(&["check", "--base=HEAD"], path)?,
        build_cli_command(&["access"], path)?,
    ])
}
