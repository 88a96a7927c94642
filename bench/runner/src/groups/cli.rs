//! Compares `mcpg-policy check` with `opa eval`, and with itself on ten times as many objects.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mcpg_policies::registry;
use mcpg_testbed::{repository_path, tool_command};
use serde::Deserialize;
use serde_json::Value;

use super::parameters::CORE_MODULES;
use crate::inputs::platform::{OBJECTS_PER_TENANT, PlatformGenerator};
use crate::inputs::repository::Repository;
use crate::paths::create_output_directory;
use crate::process::{build_cli_command, measure_processes};
use crate::report::{
    Comparison, LINEAR_GROWTH, ResultTable, Threshold, add_row, format_duration, format_mebibytes, format_ratio,
};

const TENANT_COUNT: usize = 10_000 / OBJECTS_PER_TENANT;

pub(super) fn compare_with_opa() -> Result<ResultTable> {
    let headings = ["10,000 objects", "`mcpg-policy`", "Memory", "`opa eval`", "Memory", "Speedup"];
    let mut table = ResultTable::with_columns(&headings);
    let root = tempfile::tempdir_in(create_output_directory()?)?;
    let Repository { yaml_list, json_list, directory } =
        Repository::write(root.path(), PlatformGenerator::new(TENANT_COUNT))?;
    for (layout, path) in [("one YAML `List`", yaml_list), ("one JSON `List`", json_list), ("a directory", directory)] {
        let [cli, opa] = measure_processes([build_check_command(&path)?, build_opa_command(&path)?])?;
        ensure_same_findings(&cli.stdout, &opa.stdout)?;
        add_row!(
            table,
            format!("As {layout}"),
            format_duration(cli.duration),
            format_mebibytes(cli.peak_bytes),
            format_duration(opa.duration),
            format_mebibytes(opa.peak_bytes),
            format_ratio(opa.duration, cli.duration),
        );
        table.comparisons.push(Comparison {
            workload: format!("`mcpg-policy check`, 10,000 objects as {layout}"),
            baseline: "`opa eval`",
            durations: [cli.duration, opa.duration],
            threshold: Threshold::MinSpeedup(5.0),
        });
    }
    Ok(table)
}

pub(super) fn measure_growth() -> Result<ResultTable> {
    let headings = ["Objects", "10,000", "100,000", "Growth", "Memory at 10,000", "Memory at 100,000", "Growth"];
    let (mut table, mut comparisons) = (ResultTable::with_columns(&headings), Vec::new());
    let platforms = [TENANT_COUNT, TENANT_COUNT * 10].map(PlatformGenerator::new);
    let single_gateway_platforms = platforms.map(PlatformGenerator::with_single_gateway);
    for (topology, [small, large]) in [("", platforms), (", all routes on one gateway", single_gateway_platforms)] {
        let root = tempfile::tempdir_in(create_output_directory()?)?;
        let small = Repository::write(&root.path().join("small"), small)?;
        let large = Repository::write(&root.path().join("large"), large)?;
        for (layout, small_path, large_path) in
            [("One YAML `List`", small.yaml_list, large.yaml_list), ("A directory", small.directory, large.directory)]
        {
            let [small, large] =
                measure_processes([build_check_command(&small_path)?, build_check_command(&large_path)?])?;
            add_row!(
                table,
                format!("{layout}{topology}"),
                format_duration(small.duration),
                format_duration(large.duration),
                format_ratio(large.duration, small.duration),
                format_mebibytes(small.peak_bytes),
                format_mebibytes(large.peak_bytes),
                format!("{:.1}x", large.peak_bytes as f64 / small.peak_bytes as f64),
            );
            comparisons.push(Comparison {
                workload: "10x input, worst CLI case".into(),
                baseline: "10,000 objects",
                durations: [large.duration, small.duration],
                threshold: LINEAR_GROWTH,
            });
        }
    }
    table.comparisons.extend(Comparison::find_worst(comparisons));
    Ok(table)
}

fn build_check_command(input_path: &Path) -> Result<Command> {
    build_cli_command(&["check"], input_path)
}

fn build_opa_command(input_path: &Path) -> Result<Command> {
    let mut command = tool_command("opa")?;
    command.args(["eval", "data.check.findings", "--optimize-store-for-read-speed"]);
    for directory in ["bench/rego/rules", "bench/rego/batch"] {
        command.arg("--data").arg(repository_path(directory));
    }
    command.arg(format!("--data=objects:{}", input_path.display()));
    Ok(command)
}

/// Returns an error unless both outputs report the same rules of the core modules on the same objects.
fn ensure_same_findings(cli_output: &str, opa_output: &str) -> Result<()> {
    #[derive(Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
    struct Finding {
        rule: String,
        namespace: Option<String>,
        name: String,
    }

    let parse_findings = |output: &str, pointer: &str| -> Result<BTreeSet<Finding>> {
        let output: Value = serde_json::from_str(output)?;
        Ok(Deserialize::deserialize(output.pointer(pointer).with_context(|| format!("the output has no {pointer}"))?)?)
    };
    let mut cli_findings = parse_findings(cli_output, "/findings")?;
    let opa_findings = parse_findings(opa_output, "/result/0/expressions/0/value")?;
    let find_module_name = |finding: &Finding| Some(registry::find_rule(&finding.rule)?.0?.module.name);
    cli_findings.retain(|finding| find_module_name(finding).is_some_and(|name| CORE_MODULES.contains(&name)));

    ensure!(!cli_findings.is_empty(), "the CLI reported none of the injected violations");
    let difference = cli_findings.symmetric_difference(&opa_findings).next();
    ensure!(difference.is_none(), "only one of the CLI and OPA reported {difference:?}");
    Ok(())
}
