//! The modules that the chart can install. Its templates name no module: they read this data from `modules.yaml`.

use mcpg_policies::engine::{METADATA_GROWTH_THRESHOLD, ModuleMetadata, RuleMetadata, builtin};
use mcpg_policies::model::{flux_source, namespace, tenant};
use mcpg_policies::rules::custom_rules::Lookup;
use mcpg_policies::rules::{custom_rules, revocation_format};
use mcpg_policies::settings::{CUSTOM_PREFIX, Setting};
use mcpg_policies::{ApiResource, Module, registry};
use serde_json::{Map, Value, json};

use crate::metadata::build_metadata;

/// No outage may block a revocation, so this module fails open, and its kinds are sent to no other module.
static FAIL_OPEN_MODULE: &Module = &revocation_format::MODULE;

/// The resources that most installations of their module's project lack. They are audited only if Helm finds them.
static OPTIONAL_RESOURCES: [&ApiResource; 1] = [&flux_source::AZURE];

/// The settings for which an empty list differs from no value.
const APPLIED_WHEN_EMPTY: [&str; 2] = ["platformNamespaces", "trustedRegistries"];

/// The annotations that the audit scanner copies into its reports.
const REPORTED_ANNOTATIONS: [&str; 2] = ["io.kubewarden.policy.category", "io.kubewarden.policy.severity"];

/// Returns the contents of `modules.yaml`.
pub(super) fn build_definitions() -> Value {
    let modules: Map<_, _> =
        installable_modules().map(|metadata| (metadata.module.name.into(), build_definition(metadata))).collect();
    let to_reservation = |resource: &ApiResource| {
        Some((format!("{}.{}", resource.plural?, resource.group), FAIL_OPEN_MODULE.name.into()))
    };
    let reserved: Map<_, _> = FAIL_OPEN_MODULE.target_resources().into_iter().filter_map(to_reservation).collect();
    let identifiers = Lookup::ALL.map(|lookup| (lookup.resource().kind.into(), lookup.identifier().into()));
    json!({
        "customRules": {
            "idPrefix": CUSTOM_PREFIX,
            "identifiers": Map::from_iter(identifiers),
            "module": custom_rules::MODULE.name,
            "namespaceNameLabel": namespace::NAME_LABEL,
        },
        "metadataGrowthThreshold": METADATA_GROWTH_THRESHOLD,
        "modules": modules,
        "reserved": reserved,
        "rules": build_rule_index(),
        "settings": build_setting_index(),
        "tenantApiGroup": tenant::RESOURCE.group,
    })
}

/// Returns every module except those whose kinds exist only in files, which no webhook can match.
pub(crate) fn installable_modules() -> impl Iterator<Item = &'static ModuleMetadata> {
    let is_installable = |module| matches_any_kind(module) || !webhook_resources(module).is_empty();
    registry::MODULES.iter().copied().filter(move |metadata| is_installable(metadata.module))
}

/// Returns whether `module` declares no kinds, so that the chart's values must list them.
pub(super) fn matches_any_kind(module: &'static Module) -> bool {
    module.target_resources().is_empty()
}

/// Returns the declared resources of `module` that the chart sends to it.
pub(super) fn webhook_resources(module: &'static Module) -> Vec<&'static ApiResource> {
    let reserved = if is_fail_open(module) { Vec::new() } else { FAIL_OPEN_MODULE.target_resources() };
    let mut resources = module.target_resources();
    resources.retain(|resource| resource.plural.is_some() && !reserved.contains(resource));
    resources
}

fn is_fail_open(module: &Module) -> bool {
    module.name == FAIL_OPEN_MODULE.name
}

/// Maps each rule id to the modules that apply the rule once they are installed. A rule for files has no entry.
fn build_rule_index() -> Map<String, Value> {
    let applies_rule = |module: &'static Module, metadata: &RuleMetadata| {
        let sent_resources = webhook_resources(module);
        if metadata.rule.id == builtin::UNKNOWN_VERSION.id {
            return !sent_resources.is_empty();
        }
        let is_sent = metadata.resources.iter().any(|resource| sent_resources.contains(resource));
        (is_sent || metadata.resources.is_empty())
            && registry::rules_in_module(module).any(|included| included.rule.id == metadata.rule.id)
    };
    let to_entry = |(_, metadata): (_, &RuleMetadata)| {
        let modules = select_module_names(|module| applies_rule(module, metadata));
        (!modules.is_empty()).then(|| (metadata.rule.id.into(), modules.into()))
    };
    registry::rules().filter_map(to_entry).collect()
}

/// Maps each key of the settings, other than those that every module reads, to the modules that read it.
fn build_setting_index() -> Map<String, Value> {
    let to_entry = |Setting { key, .. }: &Setting| {
        let modules = select_module_names(|module| {
            module.with_included().flat_map(|module| module.settings).any(|declared| declared.key == *key)
        });
        let entry = json!({"appliesWhenEmpty": APPLIED_WHEN_EMPTY.contains(key), "modules": modules});
        (!modules.is_empty()).then(|| (key.to_string(), entry))
    };
    registry::SETTINGS.into_iter().filter_map(to_entry).collect()
}

fn select_module_names(predicate: impl Fn(&'static Module) -> bool) -> Vec<&'static str> {
    let modules = installable_modules().map(|metadata| metadata.module);
    modules.filter(|module| predicate(module)).map(|module| module.name).collect()
}

fn build_definition(metadata: &ModuleMetadata) -> Value {
    let (module, annotations) = (metadata.module, &build_metadata(metadata)["annotations"]);
    let for_first_version = |resource: &ApiResource| build_resource_entry(resource, resource.versions[0]);
    let for_each_version = |resource: &'static ApiResource| {
        resource.versions.iter().map(|version| build_resource_entry(resource, version))
    };
    json!({
        "annotations": Map::from_iter(REPORTED_ANNOTATIONS.map(|key| (key.into(), annotations[key].clone()))),
        "contextAwareResources": Vec::from_iter(module.lookup_resources().into_iter().map(for_first_version)),
        "deletionKinds": Vec::from_iter(module.deletion_resources().into_iter().flat_map(for_each_version)),
        "failurePolicy": if is_fail_open(module) { "Ignore" } else { "Fail" },
        "kinds": Vec::from_iter(webhook_resources(module).into_iter().flat_map(for_each_version)),
        "matchesAnyKind": matches_any_kind(module),
        "metadataGrowthResources":
            Vec::from_iter(module.metadata_growth_resources().iter().filter_map(|resource| resource.plural)),
        "mutating": module.mutating,
        "readsLabels": module.reads_labels,
    })
}

fn build_resource_entry(resource: &ApiResource, version: &str) -> Value {
    let mut entry =
        json!({"group": resource.group, "version": version, "kind": resource.kind, "resource": resource.plural});
    if OPTIONAL_RESOURCES.contains(&resource) {
        entry["optional"] = true.into();
    }
    entry
}
