//! The tools of every gateway with their callers, and the JSON format of that list.

use std::collections::BTreeSet;

use mcpg_policies::graph::{Callers, ToolAccess, ToolPattern};
use mcpg_policies::model::tenant::{self, TenantIdentity};
use mcpg_policies::store::Projection;
use mcpg_policies::value::CursorState;
use serde::Serialize;

use super::description::serialize_callers;
use super::state::AccessState;
use crate::error::{InputError, InputErrorKind, merge_errors};
use crate::manifest::Manifest;
use crate::note::{NoteKind, Notes};

/// Selects rows. A row must match each field that is set.
#[derive(Clone, Copy, Default)]
pub struct AccessFilter<'a> {
    /// The id of a tool. On each gateway, it selects the row that decides that id.
    pub tool: Option<&'a str>,
    /// The name of an MCPGTenant. It selects the rows that its callers can reach, in the clusters that have it.
    pub tenant: Option<&'a str>,
    /// Whether only the audiences `authenticated` and `public` are selected.
    pub is_open_only: bool,
}

/// The result of [`Linter::list_access`](crate::Linter::list_access).
#[derive(Default, Serialize)]
pub struct AccessReport {
    /// Sorted by cluster, gateway and tool.
    #[serde(rename = "access")]
    pub rows: Vec<AccessRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<InputError>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    pub notes: Notes,
    #[serde(skip)]
    gateway_count: usize,
    #[serde(skip)]
    tenant_names: BTreeSet<String>,
}

/// The callers of one tool, or of the other tools with one prefix.
#[derive(Debug, Serialize)]
pub struct AccessRow {
    /// `None` unless the report has named clusters.
    pub cluster: Option<String>,
    /// `namespace/name`.
    pub gateway: String,
    /// A tool id, or a prefix followed by `*`.
    pub tool: String,
    #[serde(flatten, serialize_with = "serialize_callers")]
    pub callers: Callers,
    /// The `namespace/name` of each active route that lists the tool.
    pub routes: Vec<String>,
}

impl AccessReport {
    /// Adds the rows of `state` that `filter` selects. `objects` are those of the same cluster.
    pub(crate) fn with_rows<'a>(
        self,
        state: &AccessState,
        objects: impl Iterator<Item = &'a Manifest<'a>>,
        filter: AccessFilter,
    ) -> Self {
        let mut report = AccessReport { gateway_count: state.gateways.len(), ..self };
        state.missing_gateways.iter().for_each(|name| report.notes.add(NoteKind::MissingGateway, name));
        let mut selected_tenant = None;
        for tenant in objects.filter(|object| tenant::RESOURCE.matches(&object.gvk())) {
            let name = tenant.object_ref().name;
            report.tenant_names.insert(name.into());
            selected_tenant =
                selected_tenant.or_else(|| (filter.tenant == Some(name)).then(|| TenantCallers::new(tenant)));
        }
        let is_selected = |access: &ToolAccess| {
            (!filter.is_open_only || access.callers.audience.is_open())
                && (filter.tenant.is_none() || selected_tenant.as_ref().is_some_and(|tenant| tenant.can_reach(access)))
        };
        for (gateway, access) in state.gateways.iter().filter_map(|(name, access)| Some((name, access.as_ref()?))) {
            let rows = match filter.tool {
                Some(id) => Vec::from_iter(access.find_row(ToolPattern::Id(id))),
                None => access.list_rows(),
            };
            report.rows.extend(rows.into_iter().filter(|(_, access)| is_selected(access)).map(|(pattern, access)| {
                let ToolAccess { callers, routes } = access.clone();
                AccessRow { cluster: None, gateway: gateway.clone(), tool: pattern.to_string(), callers, routes }
            }));
        }
        report
    }

    /// Combines the `reports` for `filter`, each with the name of its cluster if it has one.
    ///
    /// Adds an error if the result would be empty only because no cluster has a gateway, or the tenant of `filter`.
    pub fn merge<'c>(reports: impl IntoIterator<Item = (Option<&'c str>, Self)>, filter: AccessFilter) -> Self {
        let (mut merged, mut errors) = (AccessReport::default(), Vec::new());
        for (cluster, mut report) in reports {
            merged
                .rows
                .extend(report.rows.into_iter().map(|row| AccessRow { cluster: cluster.map(String::from), ..row }));
            merged.notes.extend(&report.notes);
            merged.gateway_count += report.gateway_count;
            merged.tenant_names.append(&mut report.tenant_names);
            errors.push((cluster, report.errors));
        }
        merged.errors = merge_errors(errors);
        if merged.gateway_count == 0 && merged.errors.is_empty() {
            merged.errors.push(InputError::new(InputErrorKind::NoGateways));
        } else if let Some(name) = filter.tenant.filter(|&name| !merged.tenant_names.contains(name)) {
            let known_names = merged.tenant_names.iter().cloned().collect();
            merged.errors.push(InputError::new(InputErrorKind::UnknownTenant { name: name.into(), known_names }));
        }
        merged
    }

    /// Creates a report without rows.
    pub fn from_diagnostics(errors: Vec<InputError>, notes: &Notes) -> Self {
        AccessReport { errors, notes: notes.clone(), ..AccessReport::default() }
    }
}

/// The callers of one MCPGTenant.
struct TenantCallers {
    /// The value of their `tenant` attribute, if the tenant declares it.
    identity: Option<String>,
    namespaces: BTreeSet<String>,
}

impl TenantCallers {
    fn new(tenant: &Manifest) -> Self {
        let cursor_state = CursorState::default();
        let root = cursor_state.root(&tenant.value);
        let namespaces = root.get(tenant::NAMESPACES_FIELD).string_items().map(String::from).collect();
        TenantCallers { identity: TenantIdentity::from_object(root).0, namespaces }
    }

    /// Without a declared identity, the routes in the tenant's namespaces are assumed to name it.
    fn can_reach(&self, ToolAccess { callers, routes }: &ToolAccess) -> bool {
        let is_own_route =
            |route: &String| route.split_once('/').is_some_and(|(namespace, _)| self.namespaces.contains(namespace));
        callers.may_include_tenant(self.identity.as_deref())
            || (self.identity.is_none() && routes.iter().any(is_own_route))
    }
}
