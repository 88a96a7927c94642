//! Reports what a snapshot lacks, whenever that could make a result differ from the one against the live cluster.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use mcpg_policies::Policy;
use mcpg_policies::model::{gateway, namespace, tenant};
use mcpg_policies::value::{Opaque, Value, ValueType, track_opaque_reads};

use crate::error::{InputError, InputErrorKind};
use crate::locate::Locator;
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::opaque::{OpaqueSet, visit_opaque_values};
use crate::resources::{find_registered_resource, list_custom_rule_kinds, registered_resources};

/// Returns the result of `evaluate` for an update from `old_value` to `value`, and the opaque values that it needs.
///
/// An opaque value differs from every other without being read. If the result has findings, they are therefore
/// compared with those for an update that leaves the opaque values unchanged.
pub(super) fn track_update<T, F: PartialEq>(
    value: &Value,
    old_value: Option<&Value>,
    evaluate: impl Fn(Option<&Value>) -> T,
    get_findings: impl Fn(&T) -> &[F],
) -> (T, Vec<Arc<Opaque>>) {
    let (result, reads) = track_opaque_reads(|| evaluate(old_value));
    if reads.is_empty()
        && !get_findings(&result).is_empty()
        && let Some((assumed_value, replaced)) = old_value.and_then(|old_value| assume_unchanged(old_value, value))
        && get_findings(&evaluate(Some(&assumed_value))) != get_findings(&result)
    {
        return (result, replaced);
    }
    (result, reads)
}

/// Returns `old_value` with each opaque value that can equal the same field of `value` replaced by that field, and the
/// replaced values. Returns `None` if there are none.
fn assume_unchanged<'a>(old_value: &Value<'a>, value: &Value<'a>) -> Option<(Value<'a>, Vec<Arc<Opaque>>)> {
    let mut assumption = None;
    visit_opaque_values(old_value, &mut |path, opaque| {
        // Containers that differ in their null fields are equal, although their lengths are not.
        let is_container = matches!(opaque.value_type, ValueType::List | ValueType::Object);
        if let Some(field) = value.find_path(path)
            && !opaque.is_distinct
            && field.value_type() == opaque.value_type
            && (is_container || field.json_len() == opaque.json_len)
        {
            let (assumed_value, replaced) = assumption.get_or_insert_with(|| (old_value.clone(), Vec::new()));
            assumed_value.set(&path.iter().cloned().collect(), field.clone());
            replaced.push(Arc::clone(opaque));
        }
    });
    assumption
}

/// Returns an error for each of `stored_objects` that has one of the opaque values in `reads`.
pub(super) fn report_withheld_values(stored_objects: &ManifestSet, reads: &[Arc<Opaque>]) -> Vec<InputError> {
    if reads.is_empty() {
        return Vec::new();
    }
    let (reads, locator) = (OpaqueSet::new(reads), Locator::default());
    let report_object = |object: &Manifest| {
        let paths = Some(reads.find_paths(&object.value)).filter(|paths| !paths.is_empty())?;
        let kind = InputErrorKind::WithheldValues { object: object.object_ref().to_string(), paths };
        Some(InputError::new(kind).with_locations(locator.locate_object(stored_objects.get_source(object), object)))
    };
    stored_objects.objects().iter().filter_map(report_object).collect()
}

/// Returns an error for each kind that the rules need for `checked_objects`, and that `stored_objects` lacks.
pub(super) fn report_missing_kinds<'a>(
    policy: &Policy,
    stored_objects: &ManifestSet,
    checked_objects: impl Iterator<Item = &'a Manifest<'a>>,
) -> Vec<InputError> {
    let build_error = |kind: &str| InputError::new(InputErrorKind::KindNotInSnapshot { kind: kind.into() });
    let objects_by_type: HashMap<_, _> = checked_objects.map(|object| (object.gvk(), object)).collect();
    if needs_masked_gateway(policy, stored_objects, objects_by_type.values().copied()) {
        return vec![build_error(gateway::RESOURCE.kind)];
    }
    let Some(exported_kinds) = stored_objects.get_exported_kinds() else { return Vec::new() };
    let mut required_kinds = BTreeSet::new();
    for (gvk, object) in objects_by_type.iter().filter(|(_, object)| object.has_rules_in(policy)) {
        // The stored objects of the kind decide whether a request is a CREATE or an UPDATE.
        if find_registered_resource(gvk).is_none_or(|resource| resource.plural.is_some()) {
            required_kinds.insert((gvk.kind, Some(gvk.group)));
        }
        let (checks, request) = (policy.checks().filter(|check| check.applies_to(gvk)), object.to_request());
        let resources = checks.flat_map(|check| policy.list_lookup_resources(check, &request));
        required_kinds.extend(resources.map(|resource| (resource.kind, Some(resource.group))));
        // A custom rule can read the tenant and the Namespace of an object of any kind.
        if tenant::RESOURCE.matches(gvk) || namespace::RESOURCE.matches(gvk) {
            required_kinds.extend(list_custom_rule_kinds(policy).map(|selector| {
                selector.split_once('/').map_or((selector, None), |(group, kind)| (kind, Some(group)))
            }));
        }
    }
    // A custom rule that names a registered kind without its group needs only the registered resource.
    let is_registered = |kind| registered_resources().iter().any(|resource| resource.kind == kind);
    let missing_kinds: BTreeSet<_> = required_kinds
        .into_iter()
        .filter(|&(kind, group)| !exported_kinds.contains(group, kind) && (group.is_some() || !is_registered(kind)))
        .map(|(kind, _)| kind)
        .collect();
    missing_kinds.into_iter().map(build_error).collect()
}

/// Returns whether a custom rule reads `gateway` for one of `checked_objects`, and a stored gateway lacks fields
/// without marking them, as in a `v1` snapshot.
fn needs_masked_gateway<'a>(
    policy: &Policy,
    stored_objects: &ManifestSet,
    mut checked_objects: impl Iterator<Item = &'a Manifest<'a>>,
) -> bool {
    let reads_gateway = |object: &Manifest| {
        let mut checks = policy.checks().filter(|check| check.runs_custom_rules());
        checks.any(|check| policy.list_lookup_resources(check, &object.to_request()).contains(&&gateway::RESOURCE))
    };
    checked_objects.any(reads_gateway)
        && stored_objects
            .objects()
            .iter()
            .any(|object| !object.is_unmasked() && gateway::RESOURCE.matches(&object.gvk()))
}
