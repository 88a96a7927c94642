//! Runs the `helm` on `PATH`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use ignore::WalkBuilder;
use mcpg_check::registered_resources;

use super::error::{HelmErrorKind, HelmResult};
use crate::load_cache::{LoadCache, ProgramInput};
use crate::redact::redact_render_error;

/// What precedes each object in the output, followed by the path of its template.
const SOURCE_MARKER: &str = "\n---\n# Source: ";

/// Renders the chart at `chart_path`, which is in a temporary directory that has only it and `values_file`. Returns
/// the output of each template, by its path in the chart.
pub(super) fn run_helm_template(
    chart_path: &Path,
    release_name: &str,
    namespace: &str,
    values_file: &Path,
    cache: &LoadCache,
) -> HelmResult<BTreeMap<String, String>> {
    // A template can omit an object unless the cluster serves its kind.
    let api_versions = registered_resources().iter().flat_map(|resource| {
        let api_versions = resource.versions.iter().map(|version| format!("{}/{version}", resource.group));
        api_versions.flat_map(|api_version| [format!("{api_version}/{}", resource.kind), api_version])
    });
    let read_input = || read_program_input(chart_path.parent()?, &["helm", release_name, namespace]);
    let output = cache.get_or_run(read_input, || {
        let mut command = Command::new("helm");
        // To validate the values, Helm would download each URL that the chart's schema references.
        command.args(["template", "--skip-schema-validation", "--skip-tests", "--namespace", namespace, "--values"]);
        command.arg(values_file).arg("--api-versions").arg(api_versions.collect::<Vec<_>>().join(","));
        let output = command.args(["--", release_name]).arg(chart_path).stdin(Stdio::null()).output();
        let output = output.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => HelmErrorKind::NotInstalled,
            _ => HelmErrorKind::Spawn(error.into()),
        })?;
        if !output.status.success() {
            let staging_prefix = chart_path.with_file_name("").display().to_string();
            let stderr = String::from_utf8_lossy(&output.stderr).replace(&staging_prefix, "");
            return Err(HelmErrorKind::Failed(redact_render_error(&stderr)));
        }
        Ok(String::from_utf8_lossy_owned(output.stdout))
    })?;
    Ok(group_by_template(&output))
}

/// Returns `arguments`, followed by the relative path and the contents of each file below `directory`.
fn read_program_input(directory: &Path, arguments: &[&str]) -> Option<ProgramInput> {
    let mut input: ProgramInput = arguments.iter().map(|&argument| argument.into()).collect();
    for entry in WalkBuilder::new(directory).standard_filters(false).sort_by_file_name(Ord::cmp).build() {
        let path = entry.ok()?.into_path();
        if path.is_file() {
            input.push(path.strip_prefix(directory).ok()?.as_os_str().as_encoded_bytes().into());
            input.push(fs::read(path).ok()?);
        }
    }
    Some(input)
}

fn group_by_template(output: &str) -> BTreeMap<String, String> {
    let mut outputs_by_template = BTreeMap::<_, String>::new();
    for section in format!("\n{output}").split(SOURCE_MARKER).skip(1) {
        let (template_path, document) = section.split_once('\n').unwrap_or((section, ""));
        // The first component is the name of the chart.
        let path_in_chart = template_path.split_once('/').map_or(template_path, |(_, path)| path);
        outputs_by_template.entry(path_in_chart.to_owned()).or_default().extend(["---\n", document, "\n"]);
    }
    outputs_by_template
}
