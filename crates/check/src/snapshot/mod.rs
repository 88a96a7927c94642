//! Exports the objects of a cluster to a file, with only the values that rules read.

mod disclosure;
mod gateway_readers;
mod redactor;

use gateway_readers::GatewayReaders;
use mcpg_policies::model::gateway;
use mcpg_policies::store::InMemoryStore;
use mcpg_policies::{GroupVersionKind, Policy, Timestamp};
use mcpg_schema::CrdRegistry;
use redactor::{CheckScope, Redactor};

use crate::error::InputError;
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::parallel;
use crate::resources::{has_custom_lookup, list_custom_rule_kinds, registered_resources};
use crate::snapshot_format::{ExportedKinds, Salt, encode_item, format_snapshot};
use crate::source::{ListedResource, SourceFile};

/// The kind that is never exported, even if a custom rule matches it.
const SECRET_KIND: &str = "Secret";

/// Writes snapshots for checks with one policy and one set of CRDs.
#[derive(Clone, Copy)]
pub struct Exporter<'a> {
    /// A value is exported only if a rule of this policy reads it.
    pub policy: &'a Policy,
    pub crds: &'a CrdRegistry,
    /// The time at which exceptions are tested for expiry.
    pub now: Timestamp,
    /// The namespaces whose objects a check may update. They have the values that any rule reads, and digests of the
    /// others. An object elsewhere has only the values that decide how it interacts with other objects, and no digest.
    pub full_namespaces: &'a [String],
}

impl Exporter<'_> {
    /// Returns a snapshot of the objects in `sources` as JSON, sorted and with one object on each line.
    ///
    /// `sources` must have every object of each kind that the policy evaluates or looks up.
    ///
    /// # Errors
    ///
    /// Fails if `sources` cannot be parsed.
    pub fn export_snapshot(&self, sources: &[SourceFile]) -> Result<String, Vec<InputError>> {
        let manifests = ManifestSet::parse(sources, self.crds, None);
        if !manifests.errors.is_empty() {
            return Err(manifests.errors);
        }
        let unpruned_manifests = ManifestSet::parse(sources, &CrdRegistry::default(), None);
        let kinds = self.list_exported_kinds(sources);
        let is_exported = |object: &Manifest| kinds.contains(Some(object.gvk().group), object.gvk().kind);
        let mut objects: Vec<_> = manifests
            .objects()
            .iter()
            .zip(unpruned_manifests.objects())
            .filter(|(object, _)| is_exported(object))
            .collect();
        objects.sort_by_cached_key(|&(object, _)| object.object_ref());

        let store = InMemoryStore::new(objects.iter().map(|(object, _)| &object.value));
        let gateway_readers = has_custom_lookup(self.policy, &gateway::RESOURCE)
            .then(|| GatewayReaders::new(objects.iter().map(|&(object, _)| object)));
        let redactor = Redactor { policy: self.policy, store: &store, gateway_readers, now: self.now };
        let items = parallel::map(objects, |(object, unpruned)| {
            let namespace = object.object_ref().namespace;
            let is_full = self.full_namespaces.iter().any(|full_namespace| namespace == Some(full_namespace));
            let scope = if is_full { CheckScope::All } else { CheckScope::WithLookups };
            let redacted = redactor.redact_object(object, &unpruned.value, scope);
            encode_item(&redacted, is_full.then(|| (&object.value, Salt::from_object(&object.value))))
        });
        Ok(format_snapshot(&kinds, &items))
    }

    fn list_exported_kinds(&self, sources: &[SourceFile]) -> ExportedKinds {
        let served_resources = registered_resources().iter().filter(|resource| resource.plural.is_some());
        let mut kinds = ExportedKinds(
            served_resources
                .map(|resource| format!("{}/{}", resource.group, resource.kind))
                .chain(list_custom_rule_kinds(self.policy).map(String::from))
                .collect(),
        );
        // A policy names resources, whose kinds only the cluster knows.
        for ListedResource { group, kind, plural } in
            sources.iter().filter_map(|source| source.listed_resource.as_deref())
        {
            let gvk = GroupVersionKind { group, version: "", kind };
            if !kinds.contains(Some(group), kind) && self.policy.has_rules_for_resource(&gvk, Some(plural)) {
                kinds.0.push(format!("{group}/{kind}"));
            }
        }
        let ExportedKinds(mut kinds) = kinds;
        kinds.retain(|kind| kind.trim_start_matches('/') != SECRET_KIND);
        kinds.sort_unstable();
        kinds.dedup();
        ExportedKinds(kinds)
    }
}
