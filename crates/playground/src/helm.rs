//! Formats the settings as values for the Helm chart.

use std::collections::{BTreeMap, BTreeSet};

use mcpg_check::{Manifest, registered_resources};
use mcpg_policies::display::Quoted;
use mcpg_policies::engine::pluralize_kind;
use mcpg_policies::rules::{custom_rules, mcpg_all, revocation_format};
use mcpg_policies::settings::Setting;
use mcpg_policies::value::Value;
use mcpg_policies::{ApiResource, GroupVersionKind, Module, registry};
use serde_json::{Map, json};

/// The namespace whose objects the chart does not send to a module that evaluates any kind.
const EXCLUDED_NAMESPACE: &str = "kube-system";

/// A kind that a webhook can match.
#[derive(Clone, Copy)]
struct WebhookKind<'a> {
    gvk: GroupVersionKind<'a>,
    /// `None` if no CRD states it.
    plural: Option<&'a str>,
}

/// Returns YAML that has `settings` under the key `settings`. It enables each module that they configure, which the
/// chart requires, and each module that has rules for one of `manifests`. Leading comments say what is not enforced.
///
/// `manifests` and `stored_objects` supply the API versions of the kinds that only custom rules name.
pub(crate) fn format_values(settings: &Value, manifests: &[Manifest], stored_objects: &[Manifest]) -> String {
    let (mut comments, mut modules) = (BTreeSet::new(), Map::new());
    let is_needed = |module: &&'static Module| is_configured(module, settings) || has_rules_for(module, manifests);
    for module in registry::leaf_modules().filter(|module| !is_installed_by_default(module)).filter(is_needed) {
        let name = module.name;
        if module.target_resources().iter().any(|resource| resource.plural.is_none()) {
            comments.insert(format!(
                "The kinds of {name} exist only in files, so only `mcpg-policy check` applies its rules."
            ));
            continue;
        }
        let mut entry = json!({"enabled": true});
        if needs_kinds(module, settings) {
            entry["kinds"] = select_kinds(module, settings, manifests, stored_objects, &mut comments)
                .map(WebhookKind::format_entry)
                .collect();
        }
        let is_excluded = |object: &Manifest| object.object_ref().namespace == Some(EXCLUDED_NAMESPACE);
        if module.target_resources().is_empty() && manifests.iter().any(is_excluded) {
            comments.insert(format!(
                "To apply {name} in {EXCLUDED_NAMESPACE}, set modules.{name}.excludedNamespaces to []."
            ));
        }
        modules.insert(name.into(), entry);
    }
    let mut values = json!({"settings": settings});
    if !modules.is_empty() {
        values["modules"] = modules.into();
    }
    comments.iter().map(|comment| format!("# {comment}\n")).chain([mcpg_yaml::to_string(&values)]).collect()
}

fn is_installed_by_default(module: &Module) -> bool {
    mcpg_all::MODULE.with_included().any(|included| included.name == module.name)
}

/// Returns whether `module` names the kind of one of `manifests`.
fn has_rules_for(module: &'static Module, manifests: &[Manifest]) -> bool {
    module.target_resources().iter().any(|resource| manifests.iter().any(|object| resource.matches(&object.gvk())))
}

/// Returns whether the values must list the kinds to send to `module`. The chart derives those of `policies` itself.
fn needs_kinds(module: &'static Module, settings: &Value) -> bool {
    let has_only_policies = module.name == custom_rules::MODULE.name
        && get_items(settings, custom_rules::VALIDATIONS.key).is_empty()
        && !get_items(settings, custom_rules::POLICIES.key).is_empty();
    module.target_resources().is_empty() && !has_only_policies
}

/// Returns whether `settings` has a key of `module`, or a level or an exception for one of its rules.
fn is_configured(module: &'static Module, settings: &Value) -> bool {
    let levels = settings.get(Setting::RULES.key);
    let has_rule_settings = |id| {
        levels.is_some_and(|levels| levels.get(id).is_some())
            || get_items(settings, Setting::EXCEPTIONS.key)
                .iter()
                .any(|exception| exception.get_str("rule") == Some(id))
    };
    module.settings.iter().any(|setting| settings.get(setting.key).is_some())
        || registry::rules_in_module(module).any(|metadata| has_rule_settings(metadata.rule.id))
}

/// Returns the kinds to send to `module`, which evaluates any kind, and adds those that it cannot get to `comments`.
///
/// Settings that name no kind apply to every object, so they select MCPG's kinds and those of `manifests`.
fn select_kinds<'a>(
    module: &Module,
    settings: &Value,
    manifests: &'a [Manifest],
    stored_objects: &'a [Manifest],
    comments: &mut BTreeSet<String>,
) -> impl Iterator<Item = WebhookKind<'a>> + use<'a> {
    let name = module.name;
    let validations =
        if name == custom_rules::MODULE.name { get_items(settings, custom_rules::VALIDATIONS.key) } else { &[] };
    let kind_lists: Vec<_> = validations.iter().map(|validation| get_items(validation, "kinds")).collect();
    let selectors: BTreeSet<_> = kind_lists.iter().copied().flatten().filter_map(Value::as_str).collect();

    let known_kinds = registered_resources().iter().map(|resource| WebhookKind::from_resource(resource));
    let known_kinds = known_kinds.chain(manifests.iter().chain(stored_objects).map(WebhookKind::from_object));
    let mut selected: Vec<_> =
        known_kinds.filter(|kind| selectors.iter().any(|selector| kind.matches(selector))).collect();
    for selector in selectors.iter().filter(|selector| !selected.iter().any(|kind| kind.matches(selector))) {
        comments.insert(format!("Add the kind {} to modules.{name}.kinds.", Quoted(selector)));
    }
    if kind_lists.is_empty() || kind_lists.iter().any(|kinds| kinds.is_empty()) {
        let mcpg_kinds = mcpg_all::MODULE.target_resources().into_iter().map(WebhookKind::from_resource);
        selected
            .extend(mcpg_kinds.filter(WebhookKind::can_be_sent).chain(manifests.iter().map(WebhookKind::from_object)));
    }

    let mut unique_kinds = BTreeMap::new();
    for kind in selected.into_iter().filter(|kind| !kind.gvk.kind.is_empty() && !kind.gvk.version.is_empty()) {
        if kind.can_be_sent() {
            unique_kinds.entry((kind.gvk.group, kind.gvk.kind)).or_insert(kind);
        } else {
            comments.insert(format!(
                "The kind {} cannot be sent to {name}, so only `mcpg-policy check` applies that module to it.",
                Quoted(kind.gvk.kind)
            ));
        }
    }
    unique_kinds.into_values()
}

impl<'a> WebhookKind<'a> {
    fn from_resource(resource: &ApiResource) -> Self {
        let gvk = GroupVersionKind { group: resource.group, version: resource.versions[0], kind: resource.kind };
        WebhookKind { gvk, plural: resource.plural }
    }

    fn from_object(object: &'a Manifest) -> Self {
        WebhookKind { gvk: object.gvk(), plural: object.resource_name() }
    }

    /// Returns whether `selector`, which is `Kind` or `group/Kind`, matches this kind.
    fn matches(&self, selector: &str) -> bool {
        selector == self.gvk.kind || selector.split_once('/') == Some((self.gvk.group, self.gvk.kind))
    }

    /// Returns `false` for a kind that exists only in files, and for revocation lists, which no other module receives.
    fn can_be_sent(&self) -> bool {
        let is_reserved = |resource| revocation_format::MODULE.target_resources().contains(resource);
        !registered_resources()
            .iter()
            .any(|resource| resource.matches(&self.gvk) && (resource.plural.is_none() || is_reserved(resource)))
    }

    /// Returns an item of `modules.NAME.kinds`. The chart needs its `kind` only if the plural is irregular.
    fn format_entry(self) -> serde_json::Value {
        let GroupVersionKind { group, version, kind } = self.gvk;
        let api_version = if group.is_empty() { version.into() } else { format!("{group}/{version}") };
        let regular_plural = pluralize_kind(kind);
        match self.plural.filter(|&plural| plural != regular_plural) {
            Some(plural) => json!({"apiVersion": api_version, "kind": kind, "resource": plural}),
            None => json!({"apiVersion": api_version, "resource": regular_plural}),
        }
    }
}

fn get_items<'a>(parent: &'a Value, key: &str) -> &'a [Value<'a>] {
    parent.get(key).and_then(Value::as_list).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use mcpg_check::{ManifestSet, SourceFile};
    use mcpg_schema::CrdRegistry;
    use mcpg_testbed::kubewarden::render_chart;

    use super::*;

    const DEPLOYMENT: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: payments}}";

    fn format_for_manifests(settings: &str, manifests: &str) -> String {
        let sources = [SourceFile::new("manifests", manifests)];
        let manifests = ManifestSet::parse(&sources, &CrdRegistry::built_in(), None);
        format_values(&mcpg_yaml::parse_documents(settings).unwrap().remove(0), manifests.objects(), &[])
    }

    fn format_yaml(settings: &str) -> String {
        format_for_manifests(settings, DEPLOYMENT)
    }

    #[test]
    fn values_enable_no_module_for_settings_of_default_modules() {
        assert_eq!(format_yaml("rules: {quota.replicas: warn}"), "settings:\n  rules:\n    quota.replicas: warn\n");
    }

    #[test]
    fn values_render_with_policy_of_each_configured_module() {
        for (settings, module, resource) in [
            ("rules: {certificate.privateKey.size: warn, cluster.oci.insecure: deny}", "certificates", "issuers"),
            ("exceptions: [{rule: source.ref.explicit, reason: x}]", "flux-sources", "gitrepositories"),
            ("labels: {team: platform}", "default-metadata", "deployments"),
            ("validations: [{expression: 'true'}]", "custom-rules", "mcpgroutes"),
            ("validations: [{expression: 'true', kinds: [Certificate]}]", "custom-rules", "certificates"),
            ("validations: [{expression: 'true', kinds: [apps/Deployment]}]", "custom-rules", "deployments"),
        ] {
            let values = format!("registry: example.com\n{}", format_yaml(settings));
            let manifests = render_chart(&values).unwrap().expect_success().unwrap();

            let name_line = format!("name: mcpg-policies-{module}-protect\n");
            let policy = manifests.split("\n---\n").find(|manifest| manifest.contains(&name_line));
            assert!(policy.is_some_and(|policy| policy.contains(&format!("- {resource}\n"))), "{values}");
        }
    }

    #[test]
    fn values_render_without_kinds_for_custom_policies() {
        let rule = "{apiGroups: [''], apiVersions: [v1], operations: [DELETE], resources: [pods]}";
        let policy = format!(
            "{{name: keep, matchConstraints: {{resourceRules: [{rule}]}}, validations: [{{expression: 'false'}}]}}"
        );
        let values = format_yaml(&format!("policies: [{policy}]"));
        assert!(values.starts_with("modules:\n  custom-rules:\n    enabled: true\nsettings:"), "{values}");

        let manifests = render_chart(&format!("registry: example.com\n{values}")).unwrap().expect_success().unwrap();
        assert!(manifests.contains("name: mcpg-policies-custom-rules-policy-keep-protect\n"), "{manifests}");
    }

    #[test]
    fn values_say_what_no_webhook_enforces() {
        let rule = "validations: [{expression: 'false'}]";
        for (settings, manifest, expected_comment) in [
            ("{}", "{apiVersion: kustodian.io/v1, kind: Cluster}", "The kinds of cluster-config exist only in files"),
            (
                rule,
                "{apiVersion: mcpg.dev/v1alpha1, kind: MCPGRevocationList}",
                "The kind \"MCPGRevocationList\" cannot be sent",
            ),
            (rule, &DEPLOYMENT.replace("payments", "kube-system"), "To apply custom-rules in kube-system"),
        ] {
            let values = format_for_manifests(settings, manifest);
            assert!(values.starts_with(&format!("# {expected_comment}")), "{values}");
        }
    }

    #[test]
    fn values_name_kind_whose_api_version_is_unknown() {
        let values = format_yaml("validations: [{expression: 'true', kinds: [MCPGGateway, Widget]}]");
        assert!(values.starts_with("# Add the kind \"Widget\" to modules.custom-rules.kinds.\nmodules:"), "{values}");
    }
}
