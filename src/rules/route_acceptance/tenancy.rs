//! The tenant whose callers a route authorizes.
//!
//! The messages do not quote the route's `attributes.tenant`, because it may be another tenant's identity.

use crate::display::Quoted;
use crate::engine::{Checker, Correction, Fix, define_rules};
use crate::model::route::{self, Route};
use crate::model::tenant::{self, IDENTITY_KEY};
use crate::report;
use crate::rules::fixes::trim_whitespace;
use crate::rules::namespace_owner::has_owner;
use crate::value::Node;

define_rules! {
    check check_tenant_attribute for [route::RESOURCE] {
        Warn TENANT_UNSET = "route.tenant.unset" {
            enforced_upstream: true,
            description: "The route has no `attributes.tenant`.",
            rationale: "The route makes its tools accessible to every verified caller.",
            invalid: "spec: {attributes: null}",
            valid: "spec: {attributes: {tenant: payments}}",
        }
        Deny TENANT_FORMAT = "route.tenant.format" {
            enforced_upstream: false,
            description: "`attributes.tenant` is blank, or has a control character.",
            rationale: "The operator writes it into a CEL expression. A line break there stops the gateway from \
                        starting.",
            fixes: [Unsafe],
            invalid: r#"spec: {attributes: {tenant: "payments\n"}}"#,
            valid: "spec: {attributes: {tenant: payments}}",
        }
    }
    check check_tenant_required for [route::RESOURCE] reads [tenant::BY_NAMESPACE] {
        Deny TENANT_REQUIRED = "route.tenant.required" {
            enforced_upstream: false,
            description: "A tenant's foreign route has no `attributes.tenant`.",
            rationale: "The route would make tools of a shared gateway accessible to every verified caller, regardless \
                        of other routes.",
            invalid: "spec: {attributes: null}",
            valid: "spec: {attributes: {tenant: payments}}",
        }
    }
    check check_tenant_identity for [route::RESOURCE] reads [tenant::IDENTITY_BY_NAMESPACE, tenant::BY_IDENTITY] {
        Deny MATCHES_OWNER = "route.tenant.matchesOwner" {
            enforced_upstream: false,
            description: "`attributes.tenant` is not the identity of the tenant that owns the namespace. A tenant has \
                          one when its `identityAttribute.key` is `tenant`.",
            rationale: "A tenant could grant access to callers who are not its own.",
            fixes: [Unsafe],
            invalid: "spec: {attributes: {tenant: paymnets}}",
            valid: "spec: {attributes: {tenant: payments}}",
        }
        Deny FOREIGN_IDENTITY = "route.tenant.foreignIdentity" {
            enforced_upstream: false,
            description: "A foreign route names the identity of a tenant that does not own its namespace.",
            rationale: "The route would control what that tenant's callers can access on a shared gateway.",
            fixes: [Unsafe],
            invalid: "spec: {attributes: {tenant: search}}",
            valid: "spec: {attributes: {tenant: payments}}",
        }
    }
}

fn check_tenant_attribute(checker: &mut Checker, object: Node) {
    let route = Route::from_request(checker, object);
    let field = route.tenant();
    match field.as_str() {
        None => report!(
            checker,
            TENANT_UNSET,
            field,
            "without a tenant, this route allows every verified caller to use its tools",
            "Set it to your tenant's identity.",
            route.to_violation()
        ),
        Some(tenant) if field.is_blank() || tenant.contains(char::is_control) => report!(
            checker,
            TENANT_FORMAT,
            field,
            "is blank or has a control character, such as a line break",
            "Set it to your tenant's identity, on one line.",
            route.to_violation(),
            fix = trim_whitespace(field)
        ),
        Some(_) => {}
    }
}

fn check_tenant_required(checker: &mut Checker, object: Node) {
    let route = Route::from_request(checker, object);
    if route.tenant().is_present() || !route.is_cross_namespace() {
        return;
    }
    if has_owner(checker) {
        report!(
            checker,
            TENANT_REQUIRED,
            route.tenant(),
            "a route to a gateway in another namespace must specify its tenant",
            "Set it to your tenant's identity, which is the identityAttribute.value of its MCPGTenant.",
            route.to_violation()
        );
    }
}

fn check_tenant_identity(checker: &mut Checker, object: Node) {
    let route = Route::from_request(checker, object);
    let Some(route_identity) = route.tenant().non_blank_str() else { return };
    let rules: &[_] = if route.is_cross_namespace() { &[MATCHES_OWNER, FOREIGN_IDENTITY] } else { &[MATCHES_OWNER] };
    let Some(owners) = checker.lookup_for_rules(rules, &tenant::IDENTITY_BY_NAMESPACE, &[route.namespace]) else {
        return;
    };
    let iter_owner_identities = || owners.iter().filter_map(|owner| owner.projection.0.as_deref());

    if let Some(owner_identity) = iter_owner_identities().find(|&identity| identity != route_identity).map(Quoted) {
        report!(
            checker,
            MATCHES_OWNER,
            route.tenant(),
            "is not the identity of the tenant that owns this namespace",
            "Set it to {owner_identity}.",
            route.to_violation(),
            fix = Fix::new_unsafe(Correction::set(route.tenant(), owner_identity.0))
        );
    }
    if route.is_cross_namespace()
        && !iter_owner_identities().any(|identity| identity == route_identity)
        && let Some(identity_tenants) =
            checker.lookup_for_rules(&[FOREIGN_IDENTITY], &tenant::BY_IDENTITY, &[route_identity, IDENTITY_KEY])
        && !identity_tenants.is_empty()
    {
        report!(
            checker,
            FOREIGN_IDENTITY,
            route.tenant(),
            "is the identity of a tenant that does not own this namespace",
            "Use your own tenant's identity.",
            route.to_violation(),
            fix = iter_owner_identities()
                .next()
                .map(|identity| Fix::new_unsafe(Correction::set(route.tenant(), identity)))
        );
    }
}
