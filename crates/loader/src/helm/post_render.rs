//! Applies the `postRenderers` and the `commonMetadata` of a HelmRelease, with kustomize.

use std::fs;
use std::path::Path;

use mcpg_policies::value::{Map, Value};
use serde_json::json;

use super::error::{HelmErrorKind, HelmResult};
use crate::kustomize::run_kustomize;

const INPUT_FILE_NAME: &str = "helm-output.yaml";

/// Returns a kustomization for each step that `release_spec` applies to the output of Helm.
pub(super) fn build_post_renderers(release_spec: &Value) -> HelmResult<Vec<serde_json::Value>> {
    let mut kustomizations = Vec::new();
    for post_renderer in release_spec.get("postRenderers").and_then(Value::as_list).unwrap_or_default() {
        let Some(fields) = post_renderer.get("kustomize") else { continue };
        let mut keys = fields.as_map().into_iter().flat_map(Map::non_null_entries).map(|(key, _)| key);
        if let Some(key) = keys.find(|key| !matches!(*key, "patches" | "images")) {
            return Err(HelmErrorKind::UnsupportedPostRenderer(key.into()));
        }
        // kustomize would read the `path` of a patch, which can be a URL. Flux has no such field.
        let patches = fields.get("patches").and_then(Value::as_list).unwrap_or_default().iter();
        let patches: Vec<_> =
            patches.map(|patch| json!({"patch": patch.get("patch"), "target": patch.get("target")})).collect();
        kustomizations
            .push(json!({"resources": [INPUT_FILE_NAME], "patches": patches, "images": fields.get("images")}));
    }
    if let Some(metadata) = release_spec.get("commonMetadata") {
        kustomizations.push(json!({
            "resources": [INPUT_FILE_NAME],
            "labels": [{"pairs": metadata.get("labels")}],
            "commonAnnotations": metadata.get("annotations"),
        }));
    }
    Ok(kustomizations)
}

/// Returns the result of `kustomization` for `manifests`. It overwrites the files that it needs in `directory`.
pub(super) fn run_post_renderer(
    kustomization: &serde_json::Value,
    manifests: &str,
    directory: &Path,
) -> HelmResult<String> {
    fs::write(directory.join(INPUT_FILE_NAME), manifests)
        .and_then(|()| fs::write(directory.join("kustomization.yaml"), kustomization.to_string()))
        .map_err(HelmErrorKind::from_staging_error)?;
    // kustomize resolves symbolic links in the paths that it prints.
    let directory = directory.canonicalize().map_err(HelmErrorKind::from_staging_error)?;
    run_kustomize(&directory, &[format!("{}/", directory.display())]).map_err(HelmErrorKind::PostRender)
}
