//! The limits on the number of objects in a namespace.

use std::fmt;

use crate::engine::{Checker, Rule, define_rules};
use crate::model::{gateway, listed_size, plugin_set, route, tenant};
use crate::report;
use crate::value::Node;

define_rules! {
    check check_gateway_quota for [gateway::RESOURCE]
        reads [tenant::QUOTAS_BY_NAMESPACE, listed_size::GATEWAYS_BY_NAMESPACE]
    {
        Deny GATEWAY_QUOTA = "quota.gateways" {
            enforced_upstream: false,
            description: "A gateway is created in a namespace that has reached its tenant's `maxGateways`.",
            rationale: "The operator's ResourceQuota also denies it, but only after that quota is created, and not in \
                        a pull request.",
            invalid: "metadata: {name: third}",
            valid: "metadata: {name: second}",
            cluster: "
{apiVersion: mcpg.dev/v1alpha1, kind: MCPGGateway, metadata: {name: first, namespace: payments}, spec: {image: {}, config: {}}}
---
{apiVersion: mcpg.dev/v1alpha1, kind: MCPGGateway, metadata: {name: second, namespace: payments}, spec: {image: {}, config: {}}}",
        }
    }
    check check_plugin_set_quota for [plugin_set::RESOURCE]
        reads [tenant::QUOTAS_BY_NAMESPACE, listed_size::PLUGIN_SETS_BY_NAMESPACE]
    {
        Deny PLUGIN_SET_QUOTA = "quota.pluginSets" {
            enforced_upstream: false,
            description: "A plugin set is created in a namespace that has reached its tenant's `maxPluginSets`.",
            rationale: "The operator's ResourceQuota also denies it, but only after that quota is created, and not in \
                        a pull request.",
            invalid: "metadata: {namespace: search}",
            valid: "metadata: {namespace: payments}",
            cluster: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {name: search}
spec: {namespaces: [search], quotas: {maxPluginSets: 0}}",
        }
    }
    check check_route_quota for [route::RESOURCE]
        reads [tenant::QUOTAS_BY_NAMESPACE, listed_size::ROUTES_BY_NAMESPACE]
    {
        Deny ROUTE_QUOTA = "quota.routes" {
            enforced_upstream: false,
            description: "A route is created in a namespace that has reached its tenant's `maxRoutes`.",
            rationale: "The operator's ResourceQuota also denies it, but only after that quota is created, and not in \
                        a pull request.",
            invalid: "metadata: {namespace: search}",
            valid: "metadata: {namespace: payments}",
            cluster: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {name: search}
spec: {namespaces: [search], quotas: {maxRoutes: 0}}",
        }
    }
}

/// A limit on the number of objects of one kind in a namespace.
struct CountQuota {
    rule: Rule<'static>,
    /// The plural name of the kind, for the message.
    resource_label: &'static str,
    /// The field of the tenant's `spec.quotas` that sets the limit, for the help.
    quota_field: &'static str,
}

fn check_gateway_quota(checker: &mut Checker, object: Node) {
    let quota = CountQuota { rule: GATEWAY_QUOTA, resource_label: "gateways", quota_field: "maxGateways" };
    quota.check_count(checker, object);
}

fn check_plugin_set_quota(checker: &mut Checker, object: Node) {
    let quota = CountQuota { rule: PLUGIN_SET_QUOTA, resource_label: "plugin sets", quota_field: "maxPluginSets" };
    quota.check_count(checker, object);
}

fn check_route_quota(checker: &mut Checker, object: Node) {
    let quota = CountQuota { rule: ROUTE_QUOTA, resource_label: "routes", quota_field: "maxRoutes" };
    quota.check_count(checker, object);
}

impl CountQuota {
    /// Reports `object` if it is being created in a namespace that has reached the limit.
    fn check_count(self, checker: &mut Checker, object: Node) {
        let CountQuota { rule, resource_label, quota_field } = self;
        if !checker.request().is_create() {
            return;
        }
        let (kind, namespace) = (checker.request().gvk.kind, [checker.namespace()]);
        let Some(index) = listed_size::find_index(kind) else { return };
        let Some(owners) = checker.lookup(&tenant::QUOTAS_BY_NAMESPACE, &namespace) else { return };
        let Some(limit) = owners.find_min_limit(&|quotas| quotas.find_count_limit(kind)) else { return };
        let Some(count) = checker.lookup(index, &namespace).map(|others| others.len() as i64 + 1) else { return };
        if count <= limit {
            return;
        }
        // An audit reports every object of the namespace, so the help is about all of them and not about `object`.
        let excess = fmt::from_fn(|formatter| match count {
            1 => formatter.write_str("it"),
            _ if limit <= 0 => write!(formatter, "all {count}"),
            _ => write!(formatter, "any {} of the {count}", count - limit),
        });
        report!(
            checker,
            rule,
            object.get("metadata.name"),
            "this namespace's limit on {resource_label} is {limit}, and with this one it has {count}",
            "Remove {excess}, or ask the platform team to raise {quota_field} to {count}."
        );
    }
}
