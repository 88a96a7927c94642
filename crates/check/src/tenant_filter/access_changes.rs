//! Selects the changes of access that concern a tenant, and redacts the other tenants in them.

use std::collections::BTreeSet;
use std::mem;

use mcpg_policies::graph::Callers;

use super::redactor::Redactor;
use crate::access::AccessChange;
use crate::cluster_tenant::ClusterTenant;
use crate::snippet::REDACTED;

/// Keeps the `changes` that concern one of `versions`, which are those of the selected tenant.
pub(super) fn filter_changes(changes: &mut Vec<AccessChange>, versions: &[ClusterTenant], redactor: &Redactor) {
    changes.retain(|change| versions.iter().any(|tenant| concerns_tenant(change, tenant)));
    let own_aliases = versions.iter().flat_map(ClusterTenant::iter_aliases).collect();
    for AccessChange { cluster, gateway, tool, before, after, .. } in changes {
        for name in cluster.iter_mut().chain([gateway, tool]) {
            *name = redactor.redact_name(name).into();
        }
        before.iter_mut().chain(after).for_each(|callers| redact_callers(callers, &own_aliases, redactor));
    }
}

/// Returns whether `tenant` has the gateway or a route of `change`, or its identity is added or removed.
fn concerns_tenant(change: &AccessChange, tenant: &ClusterTenant) -> bool {
    let lists_identity = |side: &Option<Callers>| {
        side.as_ref().zip(tenant.identity).is_some_and(|(callers, identity)| callers.tenants.contains(identity))
    };
    change.cluster.as_deref() == tenant.cluster
        && (tenant.namespaces.iter().any(|&namespace| change.namespaces.contains(namespace))
            || lists_identity(&change.before) != lists_identity(&change.after))
}

/// A value of `callers.tenants` that is not among `own_aliases` is redacted even if no MCPGTenant has it.
fn redact_callers(callers: &mut Callers, own_aliases: &BTreeSet<&str>, redactor: &Redactor) {
    let Callers { tenants, alternative_condition, required_conditions, required_scopes, .. } = callers;
    let redact_identity = |identity: &String| match own_aliases.contains(identity.as_str()) {
        true => redactor.redact_name(identity).into(),
        false => REDACTED.into(),
    };
    *tenants = tenants.iter().map(redact_identity).collect();
    let redact_text = |mut text| {
        redactor.redact_text(&mut text);
        text
    };
    *alternative_condition = alternative_condition.take().map(redact_text);
    for texts in [required_conditions, required_scopes] {
        *texts = mem::take(texts).into_iter().map(redact_text).collect();
    }
}
