//! Rejects a result that would pass only because some input is missing.

use std::collections::BTreeSet;

use mcpg_policies::Level;
use mcpg_policies::Settings;
use mcpg_policies::model::tenant;
use mcpg_policies::rules::custom_rules::reports_missing_namespace;
use mcpg_policies::rules::tenant_isolation::PLATFORM_NAMESPACES;
use mcpg_policies::value::Value;

use super::change_set::ChangeSet;
use crate::error::{InputError, InputErrorKind};
use crate::manifest::{Manifest, NamespaceOrigin};
use crate::manifest_set::ManifestSet;
use crate::note::NoteKind;
use crate::report::{ExitStatus, ObjectReport, Report};

/// Adds a note for each namespaced MCPG object of `change_set`, which was checked without any tenant. Returns the error
/// for a `report` that passes with such objects.
pub(super) fn report_missing_tenants(change_set: &ChangeSet, report: &mut Report) -> Option<InputError> {
    let mut has_tenant_objects = false;
    for object_ref in change_set.changes.iter().map(|change| change.object.object_ref()) {
        if object_ref.group == tenant::RESOURCE.group && object_ref.namespace.is_some() {
            report.notes.add(NoteKind::NoTenants, object_ref);
            has_tenant_objects = true;
        }
    }
    (has_tenant_objects && report.exit_status() == ExitStatus::Passed)
        .then(|| InputError::new(InputErrorKind::NoTenants))
}

/// Returns an error for each Namespace that the input lacks, and that a rule of `level` needs for one of `objects`.
pub(super) fn report_absent_namespaces(objects: &[ObjectReport], level: Level) -> Vec<InputError> {
    let is_unchecked = |object: &&ObjectReport| {
        let mut findings = object.findings.iter().map(|located| &located.finding);
        findings.any(|finding| finding.level == level && reports_missing_namespace(finding))
    };
    let namespaces: BTreeSet<_> =
        objects.iter().filter(is_unchecked).filter_map(|object| object.object_ref.namespace).collect();
    namespaces.into_iter().map(|name| InputError::new(InputErrorKind::AbsentNamespace { name: name.into() })).collect()
}

/// Returns an error if a checked object got the default namespace, and neither `settings` nor an object of
/// `manifest_sets` mentions that. No tenant owns a misspelled namespace, so every tenant rule would pass.
pub(super) fn find_unknown_namespace<'a>(
    change_set: &ChangeSet,
    manifest_sets: impl Iterator<Item = &'a ManifestSet<'a>>,
    settings: &Settings,
) -> Option<InputError> {
    let mut checked_objects = change_set.changes.iter().map(|change| change.object);
    let namespace =
        checked_objects.find(|object| object.namespace_origin == NamespaceOrigin::Argument)?.object_ref().namespace?;
    let is_known = settings.get_strings(&PLATFORM_NAMESPACES).into_iter().flatten().any(|listed| listed == namespace)
        || manifest_sets.flat_map(ManifestSet::objects).any(|object| mentions_namespace(object, namespace));
    (!is_known).then(|| InputError::new(InputErrorKind::UnknownNamespace { namespace: namespace.into() }))
}

/// Returns whether `object` is `namespace`, declares that it is in it, or is a tenant that owns it.
fn mentions_namespace(object: &Manifest, namespace: &str) -> bool {
    let object_ref = object.object_ref();
    if tenant::RESOURCE.matches(&object.gvk()) {
        let owned_namespaces = object.value.get_path(tenant::NAMESPACES_FIELD).and_then(Value::as_list);
        return owned_namespaces.unwrap_or_default().iter().any(|owned| owned.as_str() == Some(namespace));
    }
    (object.namespace_origin == NamespaceOrigin::Declared && object_ref.namespace == Some(namespace))
        || (object_ref.group, object_ref.kind, object_ref.name) == ("", "Namespace", namespace)
}
