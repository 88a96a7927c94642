//! Finds the text that the rules cannot read, and that neither a finding nor an error points at.
//!
//! It can come from a newer cluster, so it does not fail a check. An editor can still mark it.

use std::collections::HashSet;

use mcpg_policies::display::Quoted;
use mcpg_policies::engine::builtin;
use mcpg_policies::value::FieldPath;
use mcpg_policies::{Finding, Level, Policy, Timestamp};
use mcpg_schema::{SchemaError, SchemaErrorKind};

use super::change_set::ChangeSet;
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::unknown_kind::resembles_mcpg_resource;

/// Returns the objects of `manifests` and of `stored_objects` that have such text, each with its warnings.
pub(super) fn find_ignored_input<'a>(
    policy: &'a Policy,
    now: Timestamp,
    change_set: &ChangeSet<'a>,
    manifests: &'a ManifestSet<'a>,
    stored_objects: Option<&'a ManifestSet<'a>>,
) -> impl Iterator<Item = (&'a Manifest<'a>, Vec<Finding>)> {
    let changed_refs: HashSet<_> = change_set.changes.iter().map(|change| change.object.object_ref()).collect();
    let objects = manifests.objects().iter().chain(stored_objects.into_iter().flat_map(ManifestSet::objects));
    objects.filter(|object| object.is_authored()).filter_map(move |object| {
        let ignored_errors = object.schema_errors.iter().filter(|error| is_ignored(error));
        let schema_findings = ignored_errors.map(|error| (error.rule(), error.to_finding()));
        let kind_finding = report_unknown_mcpg_kind(object).map(|finding| (builtin::UNKNOWN_KIND, finding));
        let warnings: Vec<_> = schema_findings
            .chain(kind_finding)
            .filter_map(|(rule, finding)| policy.apply_settings(rule, finding, &object.to_request(), now, false))
            .map(|finding| Finding { level: Level::Warn, ..finding })
            .collect();
        (!warnings.is_empty() && !changed_refs.contains(&object.object_ref())).then_some((object, warnings))
    })
}

/// Returns whether rules read the subject of `error` as absent.
fn is_ignored(error: &SchemaError) -> bool {
    matches!(
        error.kind,
        SchemaErrorKind::UnknownField { .. }
            | SchemaErrorKind::PossiblyNewerField { .. }
            | SchemaErrorKind::UnknownKind { .. }
            | SchemaErrorKind::WrongType { .. }
    )
}

/// Returns a finding if `object` has the group or the kind of an MCPG resource, and is not a near miss of one.
fn report_unknown_mcpg_kind(object: &Manifest) -> Option<Finding> {
    (object.crd.is_none() && object.is_schema_valid() && resembles_mcpg_resource(&object.gvk())).then(|| {
        let (api_version, kind) = (object.value.get_str("apiVersion").unwrap_or_default(), object.gvk().kind);
        Finding::new(
            builtin::UNKNOWN_KIND,
            FieldPath::from_dotted("kind"),
            format!("no rule knows the kind {} in {}", Quoted(kind), Quoted(api_version)),
            "Correct it, unless a newer release of MCPG has that kind.",
        )
    })
}
