//! Generates a request for each module that `kwctl run` can evaluate without a cluster, and a page with the results.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use mcpg_check::replay::{self, KwctlReplay};
use mcpg_check::{Linter, ManifestSet, SourceFile, example};
use mcpg_policies::engine::ModuleMetadata;
use mcpg_policies::value::{Map, Value};
use mcpg_policies::{EvaluationResult, Level, Module, Request, Timestamp, registry};
use mcpg_schema::CrdRegistry;

use super::file::GeneratedFile;
use crate::paths::repository_root;

const OUTPUT_DIRECTORY: &str = "examples/kwctl";
const NOW: Timestamp = Timestamp::from_unix(0);

/// The modules whose request comes from `examples/scenarios/`. Any other module uses the example of one of its rules.
const SCENARIOS: [(&str, &str); 6] = [
    ("quota-caps", "01-too-many-replicas"),
    ("tenant-allowlist", "02-plugin-not-allowed"),
    ("route-acceptance", "03-route-not-accepted"),
    ("mcpg-all", "04-tool-already-claimed"),
    ("revocation-format", "06-hash-is-patched"),
    ("custom-rules", "10-custom-rule"),
];

const INTRODUCTION: &str = "\
# Running a module with kwctl

Each directory contains a request, settings, and a replay file with the cluster's responses to the module's lookups. Run
`make build`, and then one of the commands below from the repository root. kwctl prints the admission response, and exits
with 0 even if the request is denied.

To create these files from your own manifest, use [`mcpg-policy request`](../../docs/cli.md#request).
";

pub(super) fn generate_examples() -> Result<Vec<GeneratedFile>> {
    let (mut page, mut files) = (INTRODUCTION.to_owned(), Vec::new());
    for metadata in registry::MODULES {
        let module_name = metadata.module.name;
        let replay = match SCENARIOS.iter().find(|(name, _)| *name == module_name) {
            Some((_, scenario_name)) => record_scenario(metadata.module, scenario_name)?,
            None => record_rule_example(metadata)?,
        };
        write_section(&mut page, module_name, &replay.result)?;
        files.extend(replay.files.map(|(name, contents)| GeneratedFile::new(output_path(module_name, name), contents)));
    }
    files.push(GeneratedFile::from_markdown(Path::new(OUTPUT_DIRECTORY).join("README.md"), &page));
    Ok(files)
}

fn output_path(module_name: &str, file_name: &str) -> String {
    format!("{OUTPUT_DIRECTORY}/{module_name}/{file_name}")
}

/// Appends the kwctl command for `module_name` and its `result` to `page`.
fn write_section(page: &mut String, module_name: &str, result: &EvaluationResult) -> Result<()> {
    let command =
        replay::format_command(&format!("dist/{module_name}.wasm"), |file_name| output_path(module_name, file_name));
    writeln!(page, "\n## {module_name}\n\n```sh\n{command}\n```\n\n```text\nallowed: {}", result.is_admitted())?;
    for finding in &result.findings {
        writeln!(page, "{}: {finding}", if finding.is_denial() { "message" } else { "warning" })?;
    }
    for mutation in &result.mutations {
        writeln!(page, "patch: {} = {}", mutation.path, mutation.value.to_json())?;
    }
    Ok(writeln!(page, "```")?)
}

/// Records the first object of the scenario, with `examples/platform/` as the cluster.
fn record_scenario(module: &'static Module, scenario_name: &str) -> Result<KwctlReplay> {
    let examples_directory = repository_root().join("examples");
    let read_source = |path| anyhow::Ok(SourceFile::new(scenario_name, fs::read_to_string(path)?));
    let platform_entries = fs::read_dir(examples_directory.join("platform"))?;
    let mut platform_paths = platform_entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    platform_paths.sort();
    let platform = platform_paths.into_iter().map(read_source).collect::<Result<Vec<_>>>()?;
    let scenario_path = examples_directory.join(format!("scenarios/{scenario_name}.yaml"));
    // The settings file is optional.
    let settings = fs::read_to_string(scenario_path.with_extension("settings.yaml")).unwrap_or_default();
    let settings = mcpg_yaml::parse_documents(&settings)?.pop().unwrap_or(Value::Map(Map::default()));
    let scenario = [read_source(scenario_path)?];

    let crds = CrdRegistry::built_in();
    let [context, manifests] = [&platform[..], &scenario].map(|sources| ManifestSet::parse(sources, &crds, None));
    let policy = mcpg_cel::build_policy(&[module], &settings)?;
    let change_set = Linter { stored_objects: Some(&context), ..Linter::new(&policy, NOW) }.plan_changes(&manifests);
    let change = change_set.changes.first().with_context(|| format!("the scenario {scenario_name} has no object"))?;
    let stored_objects: Vec<_> = change_set.final_state().collect();
    Ok(KwctlReplay::record(module, &policy, &settings, &change.to_request(), &stored_objects, NOW))
}

/// Records the invalid object of the module's first rule example. Rules that deny take precedence.
fn record_rule_example(metadata: &ModuleMetadata) -> Result<KwctlReplay> {
    let module = metadata.module;
    let denying_rules = registry::rules_in_module(module).filter(|rule| rule.rule.level == Level::Deny);
    let example = denying_rules
        .chain(registry::rules_in_module(module))
        .find_map(|rule| example::resolve_example(metadata, rule))
        .with_context(|| format!("no rule of the module {} has an example", module.name))?;
    let policy = mcpg_cel::build_policy(&[module], &example.settings)?;
    let request = Request { old_object: example.old_object.as_ref(), ..Request::create(&example.invalid) };
    let stored_objects: Vec<_> = example.cluster.iter().collect();
    Ok(KwctlReplay::record(module, &policy, &example.settings, &request, &stored_objects, NOW))
}
