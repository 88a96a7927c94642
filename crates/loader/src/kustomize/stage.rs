//! Copies the inputs of a kustomization to a directory, without its remote resources.
//!
//! kustomize only runs on such a copy. It therefore reads no file that the graph does not list, and has nothing to
//! fetch.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use mcpg_policies::value::{Map, Value};
use mcpg_yaml::parse_documents;
use serde_json::json;

use super::graph::{IncludedKustomization, KustomizationGraph};
use super::kustomization::{FileRole, HELM_FIELDS, get_or_insert_list, is_same_key, parse_inline_documents};
use super::reader::InputReader;
use crate::discovery::KUSTOMIZATION_FILE_NAMES;
use crate::path::{display_path, join_lexically};

/// The fields that list generators, with the kind that they create.
const GENERATOR_FIELDS: [(&str, &str); 2] = [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")];

/// Writes the inputs of `graph` below `output_directory`. `namespace` replaces that of the root kustomization.
pub(super) fn stage_inputs(
    graph: &KustomizationGraph,
    namespace: Option<&str>,
    reader: &InputReader,
    output_directory: &Path,
) -> io::Result<()> {
    for file in &graph.files {
        let output_path = output_directory.join(&file.path);
        fs::create_dir_all(output_path.with_file_name(""))?;
        match file.role {
            // A generator's file can be binary.
            FileRole::Data => fs::write(output_path, reader.workspace.file_system().read_file(&file.canonical_path)?)?,
            _ => fs::write(
                output_path,
                reader.workspace.read_source(&file.canonical_path).map_err(io::Error::other)?.text(),
            )?,
        }
    }
    let local_names = if graph.remote_resources.is_empty() { HashSet::new() } else { list_local_names(graph, reader) };
    for (index, kustomization) in graph.kustomizations.iter().enumerate() {
        // The parsed document is written, so that kustomize reads exactly the references that were inspected.
        let mut document = kustomization.content.document.clone();
        if !graph.remote_resources.is_empty() {
            remove_remote_resources(&mut document, kustomization, graph);
            remove_dependent_generators(&mut document, &local_names);
            add_patch_targets(&mut document, &output_directory.join(&kustomization.directory), output_directory);
        }
        if let (0, Some(namespace)) = (index, namespace) {
            document.retain(|key, _| !is_same_key(key, "namespace"));
            *document.entry("namespace") = namespace.to_owned().into();
        }
        // kustomize rejects a kustomization without any field.
        get_or_insert_list(&mut document, "resources");
        write_kustomization(&output_directory.join(&kustomization.directory), &Value::Map(document).to_json())?;
    }
    for (link, directory) in &graph.directory_links {
        let target = display_path(&pathdiff::diff_paths(directory, link).unwrap_or_default());
        let is_component = graph
            .kustomizations
            .iter()
            .any(|included| included.directory == *directory && included.content.is_component);
        let document = match is_component {
            true => json!({"kind": "Component", "components": [target]}),
            false => json!({"resources": [target]}),
        };
        write_kustomization(&output_directory.join(link), &document.to_string())?;
    }
    Ok(())
}

pub(super) fn write_kustomization(directory: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    fs::write(directory.join(KUSTOMIZATION_FILE_NAMES[0]), text)
}

fn remove_remote_resources(document: &mut Map, kustomization: &IncludedKustomization, graph: &KustomizationGraph) {
    let is_remote = |entry: &Value| {
        let mut resources = graph.remote_resources.iter();
        resources.any(|resource| resource.file == kustomization.canonical_path && entry.as_str() == Some(&resource.url))
    };
    document.retain(|key, field| {
        if let Value::List(entries) = field {
            entries.retain(|entry| !is_remote(entry));
        }
        !is_remote(field) && !HELM_FIELDS.iter().any(|(name, _)| is_same_key(key, name))
    });
}

/// Returns the kind and the name of each object that a resource file declares or a generator creates.
fn list_local_names(graph: &KustomizationGraph, reader: &InputReader) -> HashSet<(String, String)> {
    let summaries = graph.list_resources().flat_map(|file| reader.summarize_resource(file));
    let mut names: HashSet<_> = summaries.flat_map(|summary| summary.objects.clone()).collect();
    for kustomization in &graph.kustomizations {
        for (field, kind) in GENERATOR_FIELDS {
            let generators = kustomization.content.document.get(field).and_then(Value::as_list).unwrap_or_default();
            let creators = generators.iter().filter(|generator| !modifies_existing_object(generator));
            names.extend(creators.filter_map(|generator| Some((kind.into(), generator.get_str("name")?.into()))));
        }
    }
    names
}

/// Removes the generators of `document` that modify an object that is not in `local_names`, and would therefore fail.
fn remove_dependent_generators(document: &mut Map, local_names: &HashSet<(String, String)>) {
    for (field, kind) in GENERATOR_FIELDS {
        let Some(Value::List(generators)) = document.get_mut(field) else { continue };
        generators.retain(|generator| {
            !modifies_existing_object(generator)
                || local_names.contains(&(kind.into(), generator.get_str("name").unwrap_or_default().into()))
        });
    }
}

fn modifies_existing_object(generator: &Value) -> bool {
    matches!(generator.get_str("behavior"), Some("merge" | "replace"))
}

/// Gives each strategic merge patch of `document` a target. Without one, kustomize fails if the patched object is
/// absent, as that of a remote resource is. `directory` is that of the staged kustomization, below `output_directory`.
fn add_patch_targets(document: &mut Map<'static>, directory: &Path, output_directory: &Path) {
    let read_patch_file = |reference: &str| {
        let path: PathBuf = join_lexically(directory, reference).filter(|path| path.starts_with(output_directory))?;
        fs::read_to_string(path).ok()
    };
    let convert_entry = |entry: &Value| -> Option<Vec<Value<'static>>> {
        let text = match (entry.as_str(), entry.get_str("path")) {
            _ if entry.get("target").is_some() => return None,
            (Some(text), _) if parse_inline_documents(text).is_some() => text.into(),
            (Some(reference), _) | (None, Some(reference)) => read_patch_file(reference)?,
            (None, None) => entry.get_str("patch")?.into(),
        };
        parse_documents(&text).ok()?.iter().map(to_targeted_patch).collect()
    };
    let mut patches = Vec::new();
    if let Some(entries) = get_or_insert_list(document, "patchesStrategicMerge") {
        entries.retain(|entry| convert_entry(entry).map(|converted| patches.extend(converted)).is_none());
    }
    if let Some(entries) = get_or_insert_list(document, "patches") {
        patches.extend(entries.drain(..).flat_map(|entry| convert_entry(&entry).unwrap_or_else(|| vec![entry])));
        *entries = patches;
    }
}

/// Returns an entry of `patches` that applies `patch` to the object that it names, if that exists.
fn to_targeted_patch(patch: &Value) -> Option<Value<'static>> {
    let mut target = Map::default();
    for (key, path) in [("kind", "kind"), ("name", "metadata.name"), ("namespace", "metadata.namespace")] {
        if let Some(value) = patch.get_str(path) {
            *target.entry(key) = regex_syntax::escape(value).into();
        }
    }
    target.get("name")?;
    Some(Value::Map([("patch", patch.to_json().into()), ("target", Value::Map(target))].into_iter().collect()))
}
