//! A check that reuses the results of the previous one.

use std::collections::HashMap;
use std::path::Path;
use std::slice;

use mcpg_check::{InputError, Linter, ManifestSet, ResultCache, SourceFile, settings};
use mcpg_loader::{CheckCache, CheckOptions, InputOptions, Inputs, LoadCache, NoProgress, Overlay, Pipeline};
use mcpg_policies::Timestamp;
use mcpg_schema::CrdRegistry;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const NOW: Timestamp = Timestamp::from_unix(0);
const OBJECT_FILE_NAMES: [&str; 4] = ["team/a.yaml", "team/b.yaml", "team/c.yaml", "platform/d.yaml"];
const SETTINGS_TEXTS: [&str; 3] = [
    "",
    "rules: {quota.replicas: warn}",
    "validations: [{kinds: [MCPGRoute], expression: 'gateway == null || gateway.spec.replicas < 3'}]",
];
const PROJECT_TEXTS: [&str; 3] = [
    "settings: settings.yaml",
    "{settings: settings.yaml, clusters: {main: {paths: [team], context: [platform]}}}",
    "{settings: settings.yaml, clusters: {main: {paths: [platform], variables: {COUNT: '4'}}}}",
];

fn format_object(kind: &str, metadata: &str, spec: &str) -> String {
    format!("apiVersion: mcpg.dev/v1alpha1\nkind: {kind}\nmetadata: {{{metadata}}}\nspec: {{{spec}}}\n")
}

fn format_tenant(namespace: &str, quotas: &str) -> String {
    format_object(
        "MCPGTenant",
        &format!("name: {namespace}"),
        &format!("namespaces: [{namespace}], quotas: {{{quotas}}}"),
    )
}

fn format_gateway(namespace: &str, name: &str, replicas: &str) -> String {
    let spec = format!("image: {{tag: 1.0.0}}, config: {{}}, replicas: {replicas}");
    format_object("MCPGGateway", &format!("name: {name}, namespace: {namespace}"), &spec)
}

fn generate_document() -> impl Strategy<Value = String> {
    let select = |values: &'static [&'static str]| prop::sample::select(values);
    let (namespace, name) = (select(&["red", "blue"]), select(&["a", "b", "c", "d"]));
    let quotas = select(&[
        "maxReplicasPerGateway: 2",
        "maxGateways: 1",
        "maxGateway: 1",
        "maxRoutes: '${COUNT}'",
        "maxRoutes: x",
    ]);
    let replicas = select(&["1", "3", "null", "'2'", "'${COUNT}'"]);
    let format_route = |(namespace, name, gateway)| {
        let spec = format!("gatewayRef: {{name: {gateway}}}, match: {{tools: [{{id: search}}]}}");
        format_object("MCPGRoute", &format!("name: {name}, namespace: {namespace}"), &spec)
    };
    let format_crd = |value_type| {
        format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: jobs.example.com}}, \
             spec: {{group: example.com, scope: Cluster, names: {{kind: Job}}, versions: [{{name: v1, served: true, schema: \
             {{openAPIV3Schema: {{type: object, properties: {{spec: {{type: {value_type}}}}}}}}}}}]}}}}\n"
        )
    };
    prop_oneof![
        4 => (namespace.clone(), quotas).prop_map(|(namespace, quotas)| format_tenant(namespace, quotas)),
        6 => (namespace.clone(), name.clone(), replicas)
            .prop_map(|(namespace, name, replicas)| format_gateway(namespace, name, replicas)),
        6 => (namespace, name.clone(), name).prop_map(format_route),
        1 => select(&["string", "integer"]).prop_map(format_crd),
        2 => select(&["{apiVersion: example.com/v1, kind: Job, metadata: {name: a}, spec: 1}\n", "a: [\n", "metadata: {name: a}\n"]).prop_map(String::from),
    ]
}

/// Generates the path of a file, the index of one of its documents, and the new text of that.
fn generate_edit() -> impl Strategy<Value = (&'static str, usize, String)> {
    let generate_text = |texts: &'static [&'static str]| prop::sample::select(texts).prop_map(String::from);
    prop_oneof![
        20 => (prop::sample::select(&OBJECT_FILE_NAMES), 0..2usize, generate_document()),
        2 => (prop::sample::select(&OBJECT_FILE_NAMES), 0..2usize, Just(String::new())),
        1 => (Just("settings.yaml"), Just(0), generate_text(&SETTINGS_TEXTS)),
        2 => (Just(".mcpg-policy.yaml"), Just(0), generate_text(&PROJECT_TEXTS)),
    ]
}

/// Returns the JSON report for `root`, with `caches` or without any.
fn run_check(root: &Path, overlay: &Overlay, caches: Option<(&LoadCache, &mut CheckCache)>) -> serde_json::Value {
    let (paths, crds, (load_cache, check_cache)) = ([root.into()], CrdRegistry::built_in(), caches.unzip());
    let inputs =
        Inputs::load(InputOptions { cache: load_cache, ..InputOptions::new(&paths, &crds, overlay, &NoProgress) });
    let inputs = inputs.expect("the project file and the settings are valid");
    let options = CheckOptions::new(NOW, |error| InputError::other(error.to_string()), &NoProgress);
    let pipeline = match check_cache {
        Some(cache) => Pipeline::with_cache(&inputs, options, cache),
        None => Pipeline::new(&inputs, options),
    };
    serde_json::to_value(pipeline.run()).expect("a report is valid JSON")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn cached_report_equals_fresh_report_after_each_edit(edits in prop::collection::vec(generate_edit(), 20..40)) {
        let directory = tempfile::tempdir()?;
        let mut documents = HashMap::<_, [String; 2]>::new();
        let (mut overlay, load_cache, mut check_cache) = (Overlay::default(), LoadCache::enabled(), CheckCache::default());
        for file_name in OBJECT_FILE_NAMES.into_iter().chain(["settings.yaml"]) {
            overlay.insert(&directory.path().join(file_name), "");
        }
        for (file_name, index, text) in edits {
            let file_documents = documents.entry(file_name).or_default();
            file_documents[index] = text;
            overlay.insert(&directory.path().join(file_name), file_documents.join("---\n").trim_end_matches("---\n"));

            let cached_report = run_check(directory.path(), &overlay, Some((&load_cache, &mut check_cache)));
            prop_assert_eq!(cached_report, run_check(directory.path(), &overlay, None));
            load_cache.evict_unused();
        }
    }
}

#[test]
fn object_is_evaluated_again_only_if_its_lookups_change() {
    let (cache, mut manifests) = (ResultCache::default(), ManifestSet::default());
    let mut list_denial_flags = |level: &str, red_limit: u32| {
        let documents = [("red", red_limit), ("blue", 1)].map(|(namespace, limit)| {
            let tenant = format_tenant(namespace, &format!("maxReplicasPerGateway: {limit}"));
            format!("{tenant}---\n{}---\n", format_gateway(namespace, "a", "3"))
        });
        manifests.update(
            slice::from_ref(&SourceFile::new("all.yaml", documents.concat())),
            &CrdRegistry::built_in(),
            None,
        );
        let settings_file = SourceFile::new("", format!("rules: {{quota.replicas: {level}}}"));
        let (policy, _) = settings::parse_policy(&settings_file).unwrap();
        let report = Linter { cache: Some(&cache), ..Linter::new(&policy, NOW) }.run(&manifests);
        let findings = report.findings().filter(|(_, located)| located.finding.rule == "quota.replicas");
        findings.map(|(_, located)| located.finding.is_denial()).collect::<Vec<_>>()
    };
    assert_eq!(list_denial_flags("deny", 1), [true, true]);
    // The cache is not valid for another policy, which reveals the result that it reuses.
    assert_eq!(list_denial_flags("warn", 2), [false, true]);
}
