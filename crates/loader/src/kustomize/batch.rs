//! Renders several kustomizations in one process, because starting kustomize takes longer than most builds.
//!
//! Each kustomization gets a random marker as its name suffix, so that equal objects of different kustomizations do not
//! conflict. The marker then assigns each object to its kustomization, and is removed.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;
use std::sync::Arc;

use mcpg_policies::value::Value;
use mcpg_yaml::parse_documents;
use serde_json::json;

use super::error::RenderError;
use super::graph::KustomizationGraph;
use super::origin::OriginIndex;
use super::program::run_kustomize;
use super::reader::InputReader;
use super::stage::{stage_inputs, write_kustomization};
use crate::path::display_path;
use crate::staging::StagingDirectory;

/// The kinds whose names kustomize adds no suffix to. The marker is appended to the kind instead.
const UNSUFFIXED_KINDS: [&str; 3] = ["APIService", "CustomResourceDefinition", "Namespace"];
/// The fields that can have the marker of an object.
const IDENTITY_PATHS: [&str; 2] = ["kind", "metadata.name"];
/// The number of digits of the index that ends a marker.
const INDEX_WIDTH: usize = 4;

/// One kustomization to render.
#[derive(Clone, Copy)]
pub(crate) struct RenderJob<'a> {
    pub(crate) graph: &'a KustomizationGraph,
    /// Replaces the `namespace` of the root kustomization.
    pub(crate) namespace: Option<&'a str>,
}

/// A job in a batch. Either all entries of a batch have `origins`, or none has.
pub(super) struct BatchEntry<'a> {
    pub(super) job: RenderJob<'a>,
    pub(super) origins: Option<OriginIndex>,
}

/// Returns the objects of each of `entries` as JSON documents, with origin annotations.
///
/// If the batch fails, its halves are rendered separately, so that an error affects only the job that has it.
pub(super) fn render_batch(entries: &[BatchEntry], reader: &InputReader) -> Vec<Result<String, RenderError>> {
    match (run_batch(entries, reader), entries) {
        (Ok(outputs), _) => (outputs.into_iter().zip(entries.chunks(1)))
            .flat_map(|(output, entry)| output.map_or_else(|| render_batch(entry, reader), |text| vec![Ok(text)]))
            .collect(),
        (Err(error), [_]) | (Err(error @ (RenderError::NotInstalled | RenderError::Spawn(_))), _) => {
            vec![Err(error); entries.len()]
        }
        (Err(_), _) => {
            let (left, right) = entries.split_at(entries.len() / 2);
            let (left, right) = rayon::join(|| render_batch(left, reader), || render_batch(right, reader));
            left.into_iter().chain(right).collect()
        }
    }
}

/// Runs kustomize once. The output of a job is `None` if kustomize resolved one of its references to another job.
fn run_batch(entries: &[BatchEntry], reader: &InputReader) -> Result<Vec<Option<String>>, RenderError> {
    let prefix = format!("x{:016x}", RandomState::new().hash_one(()));
    let to_staging_error = |error| RenderError::TemporaryDirectory(Arc::new(error));
    let directory = StagingDirectory::create().map_err(to_staging_error)?;
    let root = directory.path().canonicalize().map_err(to_staging_error)?;
    stage_batch(entries, &prefix, reader, &root).map_err(to_staging_error)?;

    // An error is only reported for a batch with one job.
    let marker = format_marker(&prefix, 0);
    let staging_paths = [format!("{}/", root.join(&marker).display()), format!("../{marker}/"), format_wrapper_name(0)];
    let stdout = run_kustomize(&root, &staging_paths)?;

    let mut outputs = vec![Some(String::new()); entries.len()];
    for mut object in parse_documents(&stdout).map_err(RenderError::InvalidOutput)? {
        let job_index = if entries.len() == 1 { Some(0) } else { find_job_index(&object, &prefix) };
        let Some(job_index) = job_index.filter(|index| *index < entries.len()) else {
            return Ok(vec![None; entries.len()]);
        };
        let marker = format_marker(&prefix, job_index);
        if let Some(origins) = &entries[job_index].origins {
            let [kind, name] = IDENTITY_PATHS.map(|path| object.get_str(path).unwrap_or_default().replace(&marker, ""));
            origins.annotate(&mut object, &kind, &name);
        }
        let json = object.to_json().replace(&marker, "");
        match &mut outputs[job_index] {
            output if json.contains(&prefix) && entries.len() > 1 => *output = None,
            Some(text) => text.extend(["---\n", &json, "\n"]),
            None => {}
        }
    }
    Ok(outputs)
}

/// Writes the inputs of each job to a directory that is named after its marker, and a kustomization that includes them.
fn stage_batch(entries: &[BatchEntry], prefix: &str, reader: &InputReader, root: &Path) -> io::Result<()> {
    let mut wrapper_names = Vec::with_capacity(entries.len());
    for (index, BatchEntry { job: RenderJob { graph, namespace }, .. }) in entries.iter().enumerate() {
        let marker = format_marker(prefix, index);
        stage_inputs(graph, *namespace, reader, &root.join(&marker))?;
        let mut wrapper = json!({"resources": [display_path(&Path::new("..").join(&marker).join(&graph.directory))]});
        if entries.len() > 1 {
            let build_patch = |kind| {
                let operation = json!({"op": "replace", "path": "/kind", "value": format!("{kind}{marker}")});
                json!({"target": {"kind": kind}, "patch": json!([operation]).to_string()})
            };
            wrapper["patches"] = UNSUFFIXED_KINDS.map(build_patch).into();
            wrapper["nameSuffix"] = marker.into();
        }
        let wrapper_name = format_wrapper_name(index);
        write_kustomization(&root.join(&wrapper_name), &wrapper.to_string())?;
        wrapper_names.push(wrapper_name);
    }
    let mut kustomization = json!({"resources": wrapper_names});
    if entries.iter().any(|entry| entry.origins.is_none()) {
        kustomization["buildMetadata"] = json!(["originAnnotations"]);
    }
    write_kustomization(root, &kustomization.to_string())
}

fn format_wrapper_name(job_index: usize) -> String {
    format!("kustomize-job-{job_index}")
}

fn format_marker(prefix: &str, job_index: usize) -> String {
    format!("{prefix}{job_index:0INDEX_WIDTH$}")
}

fn find_job_index(object: &Value, prefix: &str) -> Option<usize> {
    let (_, suffix) = IDENTITY_PATHS.iter().find_map(|path| object.get_str(path)?.split_once(prefix))?;
    suffix.get(..INDEX_WIDTH)?.parse().ok()
}
