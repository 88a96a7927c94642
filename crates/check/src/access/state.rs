//! The access in one state of a cluster, and the values that leave it undetermined.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use mcpg_policies::GroupVersionKind;
use mcpg_policies::graph::{GatewayAccess, ObjectKey, ResourceGraph, UnreadableObject};
use mcpg_policies::model::{gateway, plugin_set, route, server};
use mcpg_policies::value::Value;

use crate::error::{AccessGap, AccessGapCause};
use crate::manifest::Manifest;
use crate::opaque::OpaqueSet;

pub(crate) struct AccessState<'a> {
    /// By `namespace/name`. The access is `None` if it depends on one of `gaps`.
    pub(crate) gateways: BTreeMap<String, Option<GatewayAccess>>,
    pub(crate) gaps: Vec<(&'a Manifest<'a>, AccessGap)>,
    /// The `namespace/name` of the gateways that a route or a server refers to, and that the state lacks.
    pub(crate) missing_gateways: BTreeSet<String>,
}

/// Returns whether objects of type `gvk` decide who can call a tool.
pub(crate) fn affects_access(gvk: &GroupVersionKind) -> bool {
    [&route::RESOURCE, &gateway::RESOURCE, &server::RESOURCE, &plugin_set::RESOURCE]
        .iter()
        .any(|resource| resource.matches(gvk))
}

impl<'a> AccessState<'a> {
    /// Computes the access of the gateways among `objects` that are selected.
    pub(crate) fn new(
        objects: impl Iterator<Item = &'a Manifest<'a>>,
        is_selected: impl Fn(ObjectKey) -> bool,
    ) -> Self {
        let objects: Vec<_> = objects.filter(|object| affects_access(&object.gvk())).collect();
        let values: Vec<_> = objects.iter().map(|object| mark_unavailable_values(object)).collect();
        let access = ResourceGraph::new(values.iter().map(Cow::as_ref)).compute_access(is_selected);
        let to_gap = |UnreadableObject { input_index, opaque_values, malformed_paths }| {
            let object: &Manifest = objects[input_index];
            let (cause, paths) = match OpaqueSet::new(&opaque_values).find_paths(&values[input_index]) {
                paths if paths.is_empty() => (AccessGapCause::WrongType, malformed_paths),
                paths if object.is_authored() => (AccessGapCause::UnknownValue, paths),
                paths => (AccessGapCause::MaskedSnapshot, paths),
            };
            (object, AccessGap { object: object.object_ref().to_string(), paths, cause })
        };
        AccessState {
            gateways: access.gateways.into_iter().map(|(key, access)| (key.format_name(), access)).collect(),
            gaps: access.unreadable_objects.into_iter().map(to_gap).collect(),
            missing_gateways: access.missing_gateways,
        }
    }

    /// Returns the name and the access of each gateway that `other` lacks, by namespace.
    pub(super) fn group_gateways_absent_from(
        &self,
        other: &AccessState,
    ) -> BTreeMap<&str, Vec<(&str, &GatewayAccess)>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (name, access) in self.gateways.iter().filter(|(name, _)| !other.gateways.contains_key(*name)) {
            let namespace = name.split('/').next().unwrap_or_default();
            groups.entry(namespace).or_default().extend(access.as_ref().map(|access| (name.as_str(), access)));
        }
        groups
    }
}

/// Returns the value of `object`, in which each field that is unknown or that a snapshot has masked is opaque.
fn mark_unavailable_values<'a>(object: &'a Manifest<'a>) -> Cow<'a, Value<'a>> {
    object.withhold_unavailable_values(|| match object.gvk() {
        gvk if gateway::RESOURCE.matches(&gvk) => Some("spec.config"),
        _ => object.value.get_path("spec.federate").map(|_| "spec.federate.governance"),
    })
}
