//! A ClusterAdmissionPolicy that runs one of this project's modules.

use mcpg_policies::rules::custom_rules::POLICIES;
use mcpg_policies::value::{Map, Value};
use mcpg_policies::{ApiResource, Module, Policy, registry};

use crate::api::{Object, PolicySpec, ServedResource};
use crate::error::DoctorError;

pub(crate) struct InstalledPolicy {
    pub(crate) name: String,
    /// The name that Kubewarden's controller gives its webhook.
    pub(crate) webhook_name: String,
    pub(crate) spec: PolicySpec,
    /// The modules whose rules it runs on the requests that it receives. A bundle has several.
    pub(crate) modules: Vec<InstalledModule>,
}

/// A module that includes no other, with the settings of its policy.
pub(crate) struct InstalledModule {
    pub(crate) definition: &'static Module,
    pub(crate) engine: Policy,
    /// Whether it has a custom rule that may read the requesting user, so that its result cannot be predicted.
    pub(crate) depends_on_user: bool,
}

impl InstalledModule {
    /// Returns the resources that it looks up with its settings.
    pub(crate) fn list_lookup_resources(&self) -> Vec<&'static ApiResource> {
        let mut resources = self.definition.lookup_resources();
        resources.retain(|resource| self.engine.custom_rules().is_none_or(|rules| rules.looks_up(resource)));
        resources
    }
}

impl InstalledPolicy {
    /// Returns `None` if the module of the policy is not one of this project's.
    pub(crate) fn from_object(Object { metadata, spec }: Object<PolicySpec>) -> Result<Option<Self>, DoctorError> {
        let Some(bundle) = registry::find_module(parse_module_reference(&spec.module).0) else { return Ok(None) };
        let settings_json = spec.settings.as_ref().map(ToString::to_string).unwrap_or_default();
        let settings = Value::from_json(settings_json.as_bytes()).unwrap_or(Value::Map(Map::default()));
        let mut modules = Vec::new();
        for definition in bundle.module.with_included().filter(|module| receives_requests(&spec, module)) {
            let engine = mcpg_cel::build_policy(&[definition], &settings);
            let engine = engine.map_err(|cause| DoctorError::Settings { policy: metadata.name.clone(), cause })?;
            let depends_on_user = engine.custom_rules().is_some() && settings_json.contains("userInfo");
            modules.push(InstalledModule { definition, engine, depends_on_user });
        }
        let webhook_name = format!("clusterwide-{}.kubewarden.admission", metadata.name);
        Ok(Some(Self { name: metadata.name, webhook_name, spec, modules }))
    }

    /// Returns the tag of its module, such as `v0.1.0`.
    pub(crate) fn module_tag(&self) -> Option<&str> {
        parse_module_reference(&self.spec.module).1
    }

    /// Returns whether it runs items of `policies`, which select their own namespaces.
    pub(crate) fn has_custom_policies(&self) -> bool {
        let has_policies =
            |engine: &Policy| engine.custom_rules().is_some() && engine.settings().get(&POLICIES).is_some();
        self.modules.iter().any(|module| has_policies(&module.engine))
    }

    pub(crate) fn matches(&self, resource: &ServedResource, operation: &str) -> bool {
        self.spec.rules.iter().any(|rule| rule.matches(resource, operation))
    }
}

/// Returns whether `module` has checks of its own, and the rules of `spec` name a resource that those evaluate.
fn receives_requests(spec: &PolicySpec, module: &'static Module) -> bool {
    let is_deletion_only = spec.rules.iter().all(|rule| rule.operations == ["DELETE"]);
    let resources = if is_deletion_only { module.deletion_resources() } else { module.target_resources() };
    let is_named = |resource: &&ApiResource| {
        spec.rules
            .iter()
            .any(|rule| resource.plural.is_some_and(|plural| rule.matches_resource(resource.group, plural)))
    };
    module.includes.is_empty() && (module.target_resources().is_empty() || resources.iter().any(is_named))
}

/// Returns the module name and the tag in `reference`, which is the URL of an image or a file.
fn parse_module_reference(reference: &str) -> (&str, Option<&str>) {
    let last_segment = reference.rsplit_once('/').map_or(reference, |(_, segment)| segment);
    let without_digest = last_segment.split_once('@').map_or(last_segment, |(tagged, _)| tagged);
    match without_digest.split_once(':') {
        Some((name, tag)) => (name, Some(tag)),
        None => (without_digest.trim_end_matches(".wasm"), None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn module_reference_is_parsed_with_tag_digest_or_file_name() {
        for (reference, expected_tag) in [
            ("registry://localhost:5000/x/mcpg-all:v1", Some("v1")),
            ("registry://example.com/mcpg-all:v1@sha256:00", Some("v1")),
            ("example.com/mcpg-all@sha256:00", None),
            ("https://example.com/mcpg-all.wasm", None),
        ] {
            assert_eq!(parse_module_reference(reference), ("mcpg-all", expected_tag), "{reference}");
        }
    }
}
