//! Generates the Artifact Hub package of a module from its Kubewarden metadata.

use std::path::Path;

use mcpg_policies::engine::ModuleMetadata;
use serde_json::{Value, json};

use super::questions;
use crate::generate::file::GeneratedFile;
use crate::metadata::build_metadata;
use crate::release::{PACKAGE_FILE_NAME, REGISTRY_PLACEHOLDER, RELEASE_TIME, VERSION, format_image_reference};

/// Generates the package file in `directory`, with [`REGISTRY_PLACEHOLDER`] as the registry.
pub(super) fn generate_package(metadata: &ModuleMetadata, directory: &Path) -> GeneratedFile {
    let comment = format!("# {REGISTRY_PLACEHOLDER} is a placeholder. `make push` replaces it in dist/artifacthub/.");
    let package = mcpg_yaml::to_string(&build_package(metadata));
    GeneratedFile::from_yaml(directory.join(PACKAGE_FILE_NAME), &format!("{comment}\n{package}"))
}

fn build_package(metadata: &ModuleMetadata) -> Value {
    let (module, kubewarden_metadata) = (metadata.module, build_metadata(metadata));
    let module_annotations = &kubewarden_metadata["annotations"];
    let image = format_image_reference(REGISTRY_PLACEHOLDER, module.name);
    let keywords = module_annotations["io.artifacthub.keywords"].as_str().unwrap_or_default();
    let mut annotations = json!({
        "kubewarden/mutation": module.mutating.to_string(),
        "kubewarden/questions-ui": mcpg_yaml::to_string(&questions::build_form(module)),
        "kubewarden/resources": module_annotations["io.artifacthub.resources"],
        "kubewarden/rules": mcpg_yaml::to_string(&kubewarden_metadata["rules"]),
    });
    if !module.lookup_resources().is_empty() {
        let resources = mcpg_yaml::to_string(&kubewarden_metadata["contextAwareResources"]);
        annotations["kubewarden/contextAwareResources"] = resources.into();
    }
    json!({
        "version": VERSION,
        "name": module.name,
        "displayName": module_annotations["io.artifacthub.displayName"],
        "createdAt": RELEASE_TIME,
        "description": module_annotations["io.kubewarden.policy.description"],
        "license": module_annotations["io.kubewarden.policy.license"],
        "keywords": Vec::from_iter(keywords.split(", ")),
        "containersImages": [{"name": "policy", "image": image}],
        "install": format!("Pull the module with `kwctl`:\n\n```console\nkwctl pull registry://{image}\n```\n"),
        "annotations": annotations,
    })
}
