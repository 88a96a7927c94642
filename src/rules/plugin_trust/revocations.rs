//! References to revoked plugins.

use crate::display::Quoted;
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::gateway::{self, Gateway};
use crate::model::gateway_config::InlinePlugin;
use crate::model::plugin::{self, PluginStatus};
use crate::model::revocation_list::{self, DEFAULT_NAME, normalize_digest, normalize_hash};
use crate::model::{mcpg_cluster, plugin_set};
use crate::report;
use crate::syntax::oci::ImageReference;
use crate::value::Node;

define_rules! {
    check check_manifest_digest for [plugin::RESOURCE] reads [revocation_list::HASHES_BY_NAME] {
        Warn MANIFEST_DIGEST = "plugin.revocation.manifestDigest" {
            enforced_upstream: false,
            description: "The digest that a plugin's image is pinned to is in the list `cluster-default`.",
            rationale: "A revocation must list the hash of the artifact's bytes. The image's digest is the hash of its \
                        manifest, so listing it revokes nothing.",
            invalid: "spec: {oci: {image: 'registry.example.com/approved/redactor@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855'}}",
            valid: "{}",
        }
    }
    check check_revoked_entries for [plugin_set::RESOURCE]
        reads [plugin::STATUS_BY_NAME, revocation_list::HASHES_BY_NAME]
    {
        Deny ENTRY_REVOKED = "pluginSet.entries.revoked" {
            enforced_upstream: false,
            description: "An enabled entry's plugin is revoked.",
            rationale: "Gateways reject the artifact, so the set would prevent them from starting.",
            fixes: [Unsafe],
            invalid: "spec: {entries: [{id: com.example.leaky, pluginRef: {name: leaky}}]}",
            valid: "spec: {entries: [{id: com.example.leaky, pluginRef: {name: leaky}, enabled: false}]}",
            cluster: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPlugin
metadata: {name: leaky}
spec:
  pluginId: com.example.leaky
  version: 1.0.0
  pluginClass: transform
  oci: {image: 'registry.example.com/approved/leaky:1.0.0'}
  trust: {signingKeyRef: {secretName: plugin-keys}}
status: {resolvedDigest: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855}",
        }
    }
    check check_revoked_inline_plugins for [gateway::RESOURCE]
        reads [plugin::STATUS_BY_REPOSITORY, revocation_list::HASHES_BY_NAME]
    {
        Deny INLINE_PLUGIN_REVOKED = "gateway.plugins.revoked" {
            enforced_upstream: false,
            description: "An inline plugin, even a disabled one, has the repository and the tag or digest of a revoked \
                          `MCPGPlugin` as its `source.oci`, or its `signature.sha256` is in the list \
                          `cluster-default`.",
            rationale: "The gateway would fail to start, or would load the artifact if its copy of the list is stale.",
            invalid: "spec: {config: {plugins: [{id: com.example.leaky, source: {oci: 'registry.example.com/approved/leaky:1.0.0'}}]}}",
            valid: "spec: {config: {plugins: [{id: com.example.leaky, source: {oci: 'registry.example.com/approved/leaky:1.0.1'}}]}}",
            cluster: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPlugin
metadata: {name: leaky}
spec:
  pluginId: com.example.leaky
  version: 1.0.0
  pluginClass: transform
  oci: {image: 'registry.example.com/approved/leaky:1.0.0'}
  trust: {signingKeyRef: {secretName: plugin-keys}}
status: {revokedBySha: true}",
        }
    }
    check check_backend_plugin for [mcpg_cluster::RESOURCE]
        reads [plugin::STATUS_BY_NAME, revocation_list::HASHES_BY_NAME]
    {
        Warn BACKEND_PLUGIN_USABLE = "cluster.pluginRef.usable" {
            enforced_upstream: false,
            description: "A cluster's `pluginRef` names a plugin that is missing, revoked, or not \
                          `dev.mcpg.cluster.<backend>`.",
            rationale: "Gateways that use the cluster could not load its backend.",
            invalid: "spec: {pluginRef: {name: redactor}}",
            valid: "spec: {pluginRef: null}",
        }
    }
}

fn check_manifest_digest(checker: &mut Checker, plugin: Node) {
    let field = plugin.get("spec.oci.image");
    if ImageReference(field.str_or_empty())
        .digest()
        .is_some_and(|digest| is_hash_revoked(checker, &normalize_hash(digest)))
    {
        report!(
            checker,
            MANIFEST_DIGEST,
            field,
            "this image's digest is in the revocation list, but that revokes nothing: it is the manifest's hash",
            "To revoke the plugin, list its status.resolvedDigest instead."
        );
    }
}

fn check_revoked_entries(checker: &mut Checker, set: Node) {
    for entry in plugin_set::list_entries(set).filter(|entry| entry.is_enabled()) {
        if let Some(name) = entry.plugin_name().non_blank_str()
            && let Some(plugins) = checker.lookup(&plugin::STATUS_BY_NAME, &[name])
            && plugins.first().is_some_and(|plugin| is_revoked(checker, plugin))
        {
            let name = Quoted(name);
            report!(
                checker,
                ENTRY_REVOKED,
                entry.plugin_name(),
                "the plugin {name} is revoked",
                "Use a release that is not revoked, or set enabled: false on this entry.",
                entry.to_violation(set),
                fix = Fix::new_unsafe(Correction::set(entry.0.get("enabled"), false))
            );
        }
    }
}

fn check_revoked_inline_plugins(checker: &mut Checker, object: Node) {
    for plugin in Gateway(object).config().plugins() {
        if plugin.image().is_some_and(|image| is_image_revoked(checker, ImageReference::without_scheme(&image))) {
            report_revoked_inline_plugin(checker, plugin, plugin.source());
        }
        let hash = plugin.pinned_hash();
        if hash.non_blank_str().is_some_and(|hash| is_hash_revoked(checker, &normalize_digest(hash))) {
            report_revoked_inline_plugin(checker, plugin, hash);
        }
    }
}

fn report_revoked_inline_plugin(checker: &mut Checker, plugin: InlinePlugin, field: Node) {
    let artifact = field.quoted();
    report!(
        checker,
        INLINE_PLUGIN_REVOKED,
        field,
        "the artifact {artifact} is revoked",
        "Use a release that is not revoked, or remove the plugin.",
        plugin.to_violation()
    );
}

fn check_backend_plugin(checker: &mut Checker, cluster: Node) {
    let Some(field) = mcpg_cluster::get_plugin_ref(cluster).as_object().map(|reference| reference.get("name")) else {
        return;
    };
    let Some(plugins) = checker.lookup(&plugin::STATUS_BY_NAME, &[field.str_or_empty()]) else { return };
    let expected_id = mcpg_cluster::format_backend_plugin_id(cluster);
    let cause = match plugins.first() {
        None => "does not exist",
        Some(plugin) if plugin.source.id != expected_id => "does not implement this backend",
        Some(plugin) if is_revoked(checker, plugin) => "is revoked",
        Some(_) => return,
    };
    let (name, expected_id) = (field.quoted(), Quoted(&expected_id));
    report!(
        checker,
        BACKEND_PLUGIN_USABLE,
        field,
        "the plugin {name} {cause}",
        "Refer to an MCPGPlugin whose id is {expected_id}, and which is not revoked.",
        Violation::from_values((name.0, expected_id.0))
    );
}

/// Returns whether `plugin` is revoked. The revocation list is checked too, because the plugin's status can be stale.
fn is_revoked(checker: &mut Checker, plugin: &PluginStatus) -> bool {
    plugin.is_marked_revoked || plugin.digest.as_ref().is_some_and(|digest| is_hash_revoked(checker, digest))
}

/// Returns whether `image` names the release of a revoked `MCPGPlugin`. Returns `false` if a lookup fails.
fn is_image_revoked(checker: &mut Checker, image: ImageReference) -> bool {
    checker.lookup(&plugin::STATUS_BY_REPOSITORY, &[&image.normalize_repository()]).is_some_and(|plugins| {
        plugins.iter().any(|plugin| plugin.source.is_same_release(image) && is_revoked(checker, &plugin))
    })
}

/// Returns whether the default revocation list contains `hash`. Returns `false` if the lookup fails.
fn is_hash_revoked(checker: &mut Checker, hash: &str) -> bool {
    let lists = checker.lookup(&revocation_list::HASHES_BY_NAME, &[DEFAULT_NAME]);
    lists.is_some_and(|lists| lists.first().is_some_and(|list| list.0.contains(hash)))
}
