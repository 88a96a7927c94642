//! Configurations that let a tenant's gateway run code that the platform has not approved.

use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::gateway::{self, Gateway};
use crate::model::gateway_config::{GatewayConfig, InlinePlugin};
use crate::model::revocation_list::DEFAULT_NAME;
use crate::model::tenant;
use crate::report;
use crate::rules::namespace_owner::has_owner;
use crate::rules::trusted_registries::is_trusted_image;
use crate::value::{CursorState, Node};

define_rules! {
    check check_image_registry for [gateway::RESOURCE] reads [tenant::BY_NAMESPACE] {
        Deny TRUSTED_IMAGE = "gateway.tenant.image" {
            enforced_upstream: false,
            description: "A tenant's gateway sets an image repository that is not under `trustedRegistries`.",
            rationale: "A gateway image that the tenant built need not enforce the allowlist.",
            fixes: [Unsafe],
            invalid: "spec: {image: {repository: images.example.net/mine/gateway}}",
            valid: "spec: {image: {repository: ghcr.io/mcpg-dev/source-code/gateway}}",
        }
    }
    check check_plugin_trust for [gateway::RESOURCE] reads [tenant::BY_NAMESPACE] {
        Deny PLUGIN_TRUST = "gateway.tenant.pluginTrust" {
            enforced_upstream: false,
            description: "A tenant's gateway sets its own plugin `mirrors`, `insecure_registries` or `trusted_keys`, \
                          or a signature policy of `warn` or `disabled`.",
            rationale: "Each of these lets the gateway load a different artifact under the name of an approved plugin.",
            fixes: [Unsafe],
            invalid: "spec: {config: {gateway: {plugin_registry: {default_signature_policy: disabled}}}}",
            valid: "spec: {config: {gateway: {plugin_registry: {default_signature_policy: enforce}}}}",
        }
    }
    check check_revocation_list_ref for [gateway::RESOURCE] reads [tenant::BY_NAMESPACE] {
        Deny REVOCATION_LIST = "gateway.tenant.revocationList" {
            enforced_upstream: false,
            description: "A tenant's gateway names a revocation list other than `cluster-default`.",
            rationale: "The gateway would bypass the platform's revocations.",
            fixes: [Unsafe],
            invalid: "spec: {revocationListRef: {name: empty}}",
            valid: "spec: {revocationListRef: {name: cluster-default}}",
        }
    }
}

fn check_image_registry(checker: &mut Checker, gateway: Node) {
    let field = gateway.get("spec.image.repository");
    if field.non_blank_str().is_some_and(|repository| !is_trusted_image(checker.settings(), repository))
        && has_owner(checker)
    {
        let repository = field.quoted();
        report!(
            checker,
            TRUSTED_IMAGE,
            field,
            "{repository} is not a trusted source of gateway images",
            "Remove it to run the standard image, or ask the platform team to trust that registry.",
            Violation::from_node(field).with_values(gateway.get("spec.image.tag").value()),
            fix = Fix::new_unsafe(Correction::remove(field))
        );
    }
}

fn check_plugin_trust(checker: &mut Checker, object: Node) {
    let config = Gateway(object).config();
    if !has_override_or_type_mismatch(config) || !has_owner(checker) {
        return;
    }
    for (field, plugin) in find_trust_overrides(config.strict()) {
        report!(
            checker,
            PLUGIN_TRUST,
            field,
            "a tenant's gateway may not override plugin registries or signature verification",
            "Remove this, and ask the platform team to approve the plugin as an MCPGPlugin.",
            plugin.map_or_else(|| Violation::from_node(field), InlinePlugin::to_violation),
            fix = Fix::new_unsafe(Correction::remove(field))
        );
    }
}

/// Reads `config` with a separate cursor, because a type mismatch is a finding only in a tenant's gateway.
fn has_override_or_type_mismatch(config: GatewayConfig) -> bool {
    let Some(value) = config.0.value() else { return false };
    let cursor_state = CursorState::default();
    let has_override = find_trust_overrides(GatewayConfig(cursor_state.root(value)).strict()).next().is_some();
    has_override || !cursor_state.take_type_mismatches().is_empty()
}

/// Returns each field of `config` that weakens verification, with the inline plugin that contains it.
fn find_trust_overrides(config: GatewayConfig) -> impl Iterator<Item = (Node, Option<InlinePlugin>)> {
    let registry = config.plugin_registry();
    let registry_overrides = ["mirrors", "insecure_registries", "trusted_keys"]
        .into_iter()
        .flat_map(move |key| registry.get(key).items())
        .chain(Some(registry.get("default_signature_policy")).filter(|&policy| is_permissive(policy)));
    let plugin_overrides = config.plugins().flat_map(|plugin| {
        let (policy, keys) = (plugin.entry.get("signature.policy"), plugin.entry.get("signature.trusted_keys"));
        let fields = [is_permissive(policy).then_some(policy), (!keys.is_empty_list()).then_some(keys)];
        fields.into_iter().flatten().map(move |field| (field, Some(plugin)))
    });
    registry_overrides.map(|field| (field, None)).chain(plugin_overrides)
}

fn is_permissive(signature_policy: Node) -> bool {
    ["warn", "disabled"]
        .iter()
        .any(|permissive_policy| signature_policy.str_or_empty().eq_ignore_ascii_case(permissive_policy))
}

fn check_revocation_list_ref(checker: &mut Checker, object: Node) {
    let Some(field) = Gateway(object).revocation_list_name() else { return };
    if field.str_or_empty() != DEFAULT_NAME && has_owner(checker) {
        report!(
            checker,
            REVOCATION_LIST,
            field,
            "with another list, this gateway would bypass the platform's revocations",
            "Remove revocationListRef, or name \"{DEFAULT_NAME}\".",
            fix = Fix::new_unsafe(Correction::set(field, DEFAULT_NAME))
        );
    }
}
