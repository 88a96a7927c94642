//! The parts of a server's `federate` field that can be checked without a lookup.

use crate::display::Quoted;
use crate::engine::{Checker, Violation, define_rules};
use crate::model::server::{self, Federation};
use crate::report;
use crate::rules::field_checks::require_non_blank;
use crate::syntax::name::is_token;
use crate::value::Node;

define_rules! {
    check check_federation for [server::RESOURCE] {
        Deny GATEWAY_NAME = "server.federate.gatewayRef.name" {
            enforced_upstream: true,
            description: "`federate.gatewayRef.name` is blank.",
            rationale: "The server would federate into no gateway.",
            invalid: "spec: {federate: {gatewayRef: {name: ''}}}",
            valid: "spec: {federate: {gatewayRef: {name: checkout}}}",
        }
        Deny FEDERATION_NAME = "server.federate.name" {
            enforced_upstream: true,
            description: "The federation's name, which defaults to the server's, has characters other than letters, \
                          digits, `.`, `_` and `-`.",
            rationale: "The name becomes part of every tool's name.",
            invalid: "spec: {federate: {gatewayRef: {name: checkout}, name: general ledger}}",
            valid: "spec: {federate: {gatewayRef: {name: checkout}, name: general_ledger}}",
        }
        Deny OBJECT_FIELDS = "server.federate.objects" {
            enforced_upstream: true,
            description: "`governance`, `import` or `auth` is set, and is not an object.",
            rationale: "The value is copied into the gateway's config, which would then be invalid.",
            invalid: "spec: {federate: {gatewayRef: {name: checkout}, import: all}}",
            valid: "spec: {federate: {gatewayRef: {name: checkout}, import: {tools: true}}}",
        }
        Deny BOOTABLE = "server.federate.bootable" {
            enforced_upstream: false,
            description: "The federation is named `mcpg`, or imports nothing.",
            rationale: "The gateway fails to start in either case.",
            invalid: "spec: {federate: {gatewayRef: {name: checkout}, import: {tools: false}}}",
            valid: "spec: {federate: {gatewayRef: {name: checkout}, import: {tools: false, prompts: true}}}",
        }
    }
}

fn check_federation(checker: &mut Checker, server: Node) {
    let Some(federation) = Federation::from_request(checker, server) else { return };
    require_non_blank(checker, GATEWAY_NAME, federation.gateway_name(), "the name of a gateway in this namespace");
    check_federation_name(checker, federation);
    for key in ["governance", "import", "auth"] {
        let field = federation.node.get(key);
        if field.is_present() && federation.schemaless_field(key).is_none() {
            report!(checker, OBJECT_FIELDS, field, "is not an object", "Write it as a mapping, or remove it.");
        }
    }
    if let Some(import) = federation.schemaless_field("import")
        && import.get("tools").as_bool() == Some(false)
        && !["resources", "resource_templates", "prompts"].iter().any(|key| import.get(key).is_true())
    {
        report!(
            checker,
            BOOTABLE,
            import,
            "imports nothing, so the gateway could not start",
            "Enable tools, resources, resource_templates or prompts.",
            Violation::from_path(import)
        );
    }
}

fn check_federation_name(checker: &mut Checker, federation: Federation) {
    let (field, name) = (federation.node.get("name"), Quoted(federation.name));
    // The default is the server's name, which is not yet known if the server has only a `generateName`.
    if !field.is_present() && name.0.is_empty() {
        return;
    }
    if !is_token(name.0) {
        report!(
            checker,
            FEDERATION_NAME,
            field,
            "{name} is not a valid federation name",
            "Use letters, digits, dots, underscores and hyphens.",
            Violation::from_values(name.0)
        );
    } else if name.0.eq_ignore_ascii_case("mcpg") {
        report!(
            checker,
            BOOTABLE,
            field,
            "{name} is a reserved name, so the gateway could not start",
            "Set another name.",
            Violation::from_values(name.0)
        );
    }
}
