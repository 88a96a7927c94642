//! The tools whose callers differ between two states of a cluster.

use std::collections::BTreeSet;
use std::fmt;

use mcpg_policies::display::Escaped;
use mcpg_policies::graph::{Callers, CallersChange, GatewayAccess};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::description::{CallerRequirements, JsonCallers};
use super::state::AccessState;
use crate::cluster_names::ClusterNames;

/// The callers of a tool before and after a change. A side is `None` if the gateway does not serve the tool there.
#[derive(Clone, Debug, PartialEq)]
pub struct AccessChange {
    pub kind: AccessChangeKind,
    /// `None` unless the report has named clusters.
    pub cluster: Option<String>,
    /// `namespace/name`.
    pub gateway: String,
    /// A tool id, or a prefix followed by `*`.
    pub tool: String,
    pub before: Option<Callers>,
    pub after: Option<Callers>,
    /// The namespaces of the gateway, and of the routes that list the tool on either side.
    pub namespaces: BTreeSet<String>,
}

/// The variants are in the order in which a report lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AccessChangeKind {
    /// Some caller may have gained a tool that was served before.
    Widened,
    Added,
    /// No caller has gained the tool.
    Narrowed,
    Removed,
}

impl AccessChangeKind {
    pub fn as_str(self) -> &'static str {
        match self {
            AccessChangeKind::Widened => "widened",
            AccessChangeKind::Added => "added",
            AccessChangeKind::Narrowed => "narrowed",
            AccessChangeKind::Removed => "removed",
        }
    }
}

impl AccessChange {
    /// Returns the changes, sorted by kind, gateway and tool. A gateway whose access is undetermined in either state has
    /// none.
    pub(crate) fn list(before: &AccessState, after: &AccessState) -> Vec<Self> {
        let mut changes = Vec::new();
        for gateway in BTreeSet::from_iter(before.gateways.keys().chain(after.gateways.keys())) {
            let versions = [before, after].map(|state| state.gateways.get(gateway));
            if versions.iter().flatten().all(|access| access.is_some()) {
                changes.extend(AccessChange::compare_versions(gateway, versions.map(|access| access?.as_ref())));
            }
        }
        changes.sort_by_key(|change| change.kind);
        changes
    }

    /// Returns what would be widened if each gateway that is the only one created in its namespace were a new name for
    /// the only one deleted there.
    pub(crate) fn list_widened_by_replacement(before: &AccessState, after: &AccessState) -> Vec<Self> {
        let (mut deleted_by_namespace, mut changes) = (before.group_gateways_absent_from(after), Vec::new());
        for (namespace, created) in after.group_gateways_absent_from(before) {
            if let (Some([(_, deleted)]), [(name, created)]) =
                (deleted_by_namespace.remove(namespace).as_deref(), &created[..])
            {
                let replacements = AccessChange::compare_versions(name, [Some(deleted), Some(created)]);
                changes.extend(replacements.filter(|change| change.kind == AccessChangeKind::Widened));
            }
        }
        changes
    }

    /// Formats `tool on gateway`, and the cluster if there is one, escaped.
    pub fn format_tool(&self) -> String {
        let cluster = self.cluster.as_ref().map(|name| format!(" in {}", ClusterNames(&[name]))).unwrap_or_default();
        format!("{} on {}{cluster}", Escaped(&self.tool), Escaped(&self.gateway))
    }

    /// Returns the requirements of `before` and of `after`.
    pub fn describe_sides(&self) -> [Option<CallerRequirements<'_>>; 2] {
        let (before, after) = (self.before.as_ref(), self.after.as_ref());
        [(before, after), (after, before)]
            .map(|(callers, counterpart)| Some(CallerRequirements { callers: callers?, counterpart }))
    }

    /// Returns the changes between the `versions` of `gateway` before and after a change.
    fn compare_versions(gateway: &str, versions: [Option<&GatewayAccess>; 2]) -> impl Iterator<Item = Self> {
        let to_change = move |CallersChange { pattern, before, after }| {
            let kind = match (before, after) {
                (None, _) => AccessChangeKind::Added,
                (_, None) => AccessChangeKind::Removed,
                (Some(before), Some(after)) if after.may_exceed(before) => AccessChangeKind::Widened,
                _ => AccessChangeKind::Narrowed,
            };
            let rows = versions.into_iter().filter_map(|version| version?.find_row(pattern));
            let names = rows.flat_map(|(_, access)| &access.routes).map(String::as_str).chain([gateway]);
            AccessChange {
                kind,
                cluster: None,
                gateway: gateway.into(),
                tool: pattern.to_string(),
                before: before.cloned(),
                after: after.cloned(),
                namespaces: names.filter_map(|name| Some(name.split_once('/')?.0.into())).collect(),
            }
        };
        CallersChange::list(versions[0], versions[1]).into_iter().map(to_change)
    }
}

/// Formats `tool on gateway: before -> after`, escaped.
impl fmt::Display for AccessChange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [before, after] = self.describe_sides().map(|side| {
            match side.map(|side| (side.callers.audience.as_str(), side.to_string())) {
                None => "not served".into(),
                Some((audience, requirements)) if requirements.is_empty() => audience.into(),
                Some((audience, requirements)) => format!("{audience} ({requirements})"),
            }
        });
        write!(formatter, "{}: {before} -> {after}", self.format_tool())
    }
}

/// Serializes an item of `accessChanges` in the JSON report.
impl Serialize for AccessChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("AccessChange", 6)?;
        fields.serialize_field("cluster", &self.cluster)?;
        fields.serialize_field("gateway", &self.gateway)?;
        fields.serialize_field("tool", &self.tool)?;
        fields.serialize_field("widened", &(self.kind == AccessChangeKind::Widened))?;
        fields.serialize_field("before", &self.before.as_ref().map(JsonCallers::from))?;
        fields.serialize_field("after", &self.after.as_ref().map(JsonCallers::from))?;
        fields.end()
    }
}
