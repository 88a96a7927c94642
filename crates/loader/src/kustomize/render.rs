//! Produces the sources of kustomizations, and runs kustomize only where that can change the result of a check.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use mcpg_check::{KustomizeInput, SourceFile};
use mcpg_policies::value::Value;
use rayon::prelude::*;

use super::batch::{BatchEntry, RenderJob, render_batch};
use super::error::RenderError;
use super::graph::{KustomizationGraph, PatchInput};
use super::kustomization::FileRole;
use super::origin::{OriginIndex, format_origin_path};
use super::reader::InputReader;
use crate::load_cache::ProgramInput;
use crate::progress::TaskProgress;

/// The range of the number of objects in a batch. A smaller batch would mostly wait for kustomize to start, and the
/// time that kustomize takes grows with the square of the size.
const MIN_BATCH_OBJECTS: usize = 64;
const MAX_BATCH_OBJECTS: usize = 256;

/// The texts with which a kustomization or a patch can produce a kind that no resource file has.
const KIND_CHANGING_MARKERS: [&str; 6] =
    ["generator", "transformers", "replacements", "allowkindchange", "/kind", "/apiversion"];

/// The objects of a kustomization.
#[derive(Clone)]
pub(crate) enum RenderOutput {
    /// The objects are those of the resource files, once they are moved to the namespace of the job.
    ResourceFiles,
    /// The kustomization has `object_count` objects, none of which can affect a check.
    Irrelevant { object_count: usize },
    /// kustomize printed `text`.
    Rendered { text: Arc<str>, inputs: Vec<KustomizeInput> },
}

/// Determines the output of a job completely. Clusters often deploy the same directory in the same way.
#[derive(Debug, PartialEq, Eq, Hash)]
struct JobKey {
    directory: PathBuf,
    root_document: String,
    namespace: Option<String>,
    inputs: Vec<PathBuf>,
}

/// Renders kustomizations, and caches the output.
pub(crate) struct Renderer<'a> {
    reader: &'a InputReader<'a>,
    outputs: HashMap<JobKey, Result<Arc<str>, RenderError>>,
}

impl<'a> Renderer<'a> {
    pub(crate) fn new(reader: &'a InputReader<'a>) -> Self {
        Self { reader, outputs: HashMap::new() }
    }

    /// Returns the output of each of `jobs`. `start_task` receives the number of builds, unless that is zero.
    pub(crate) fn render_all(
        &mut self,
        jobs: &[RenderJob],
        start_task: impl FnOnce(usize) -> Box<dyn TaskProgress>,
    ) -> Vec<Result<RenderOutput, RenderError>> {
        let shortcuts: Vec<_> = jobs.par_iter().map(|job| self.find_shortcut(job)).collect();
        let cache = &self.reader.workspace.cache;
        let (mut new_jobs, mut cache_keys) = (Vec::new(), Vec::new());
        for (job, _) in jobs.iter().zip(&shortcuts).filter(|(_, shortcut)| matches!(shortcut, Ok(None))) {
            let Entry::Vacant(entry) = self.outputs.entry(JobKey::new(job)) else { continue };
            let cache_key = cache.build_key(|| read_program_input(job, self.reader));
            let output = cache_key.as_ref().and_then(|cache_key| cache.get_output(cache_key));
            if output.is_none() {
                new_jobs.push(*job);
                cache_keys.extend(cache_key.map(|cache_key| (job, cache_key)));
            }
            entry.insert(Ok(output.unwrap_or_default()));
        }
        if !new_jobs.is_empty() {
            let task = start_task(new_jobs.len());
            self.run_jobs(new_jobs, &*task);
        }
        for (job, cache_key) in cache_keys {
            if let Ok(output) = &self.outputs[&JobKey::new(job)] {
                cache.insert_output(cache_key, Arc::clone(output));
            }
        }
        let get_output = |(job, shortcut): (&RenderJob, Result<_, _>)| match shortcut? {
            Some(output) => Ok(output),
            None => {
                let text = self.outputs[&JobKey::new(job)].clone()?;
                Ok(RenderOutput::Rendered { text, inputs: self.read_inputs(job.graph)? })
            }
        };
        jobs.iter().zip(shortcuts).map(get_output).collect()
    }

    /// Returns the output of `job`, or `None` if it takes kustomize.
    fn find_shortcut(&self, job: &RenderJob) -> Result<Option<RenderOutput>, RenderError> {
        let graph = job.graph;
        if let Some(error) = &graph.error {
            return Err(error.clone().into());
        }
        if graph.is_resource_list && job.namespace.is_none() {
            return Ok(Some(RenderOutput::ResourceFiles));
        }
        let summaries: Vec<_> =
            graph.list_resources().map(|file| self.reader.summarize_resource(file)).collect::<Result<_, _>>()?;
        if graph.is_resource_list && !summaries.iter().any(|summary| summary.refers_to_namespace) {
            return Ok(Some(RenderOutput::ResourceFiles));
        }
        // Without any resource, the field that lists them can be misspelled, which kustomize reports.
        if summaries.is_empty() && graph.remote_resources.is_empty()
            || summaries.iter().any(|summary| summary.is_relevant)
            || graph.mentions_any(&KIND_CHANGING_MARKERS, self.reader)
        {
            return Ok(None);
        }
        Ok(Some(RenderOutput::Irrelevant { object_count: summaries.iter().map(|summary| summary.objects.len()).sum() }))
    }

    fn run_jobs<'j>(&mut self, jobs: Vec<RenderJob<'j>>, task: &dyn TaskProgress) {
        let run_batch = |batch: Vec<BatchEntry<'j>>| {
            let outputs = render_batch(&batch, self.reader);
            batch.iter().for_each(|_| task.complete_step());
            batch.into_iter().map(|entry| entry.job).zip(outputs)
        };
        let results: Vec<_> =
            self.plan_batches(jobs).into_par_iter().with_max_len(1).flat_map_iter(run_batch).collect();
        self.outputs.extend(results.into_iter().map(|(job, output)| (JobKey::new(&job), output.map(Arc::from))));
    }

    /// Groups `jobs` into batches, with at least one for each thread if there are enough objects.
    fn plan_batches<'j>(&self, jobs: Vec<RenderJob<'j>>) -> Vec<Vec<BatchEntry<'j>>> {
        let count_objects = |job: &RenderJob| {
            let summaries = job.graph.list_resources().flat_map(|file| self.reader.summarize_resource(file));
            summaries.map(|summary| summary.objects.len()).sum::<usize>().max(1)
        };
        let objects_per_thread = jobs.iter().map(count_objects).sum::<usize>().div_ceil(rayon::current_num_threads());
        let max_object_count = objects_per_thread.clamp(MIN_BATCH_OBJECTS, MAX_BATCH_OBJECTS);

        let mut batches = Vec::new();
        let mut open_batches = BTreeMap::<_, (Vec<_>, usize)>::new();
        for job in jobs {
            let entry = BatchEntry { job, origins: OriginIndex::build(job.graph, self.reader) };
            if job.graph.kustomizations.iter().any(|kustomization| kustomization.content.has_global_effect) {
                batches.push(vec![entry]);
                continue;
            }
            let batch_key = (entry.origins.is_some(), self.read_configurations(job.graph));
            let (batch, object_count) = open_batches.entry(batch_key).or_default();
            batch.push(entry);
            *object_count += count_objects(&job);
            if *object_count >= max_object_count {
                batches.push(std::mem::take(batch));
                *object_count = 0;
            }
        }
        batches.extend(open_batches.into_values().map(|(batch, _)| batch).filter(|batch| !batch.is_empty()));
        batches
    }

    /// Returns the transformer configurations of `graph`, which kustomize applies to every job of a batch.
    fn read_configurations(&self, graph: &KustomizationGraph) -> BTreeSet<String> {
        let files = graph.files.iter().filter(|file| file.role == FileRole::Configuration);
        let configurations = files.flat_map(|file| self.reader.read_kustomization(&file.canonical_path));
        configurations.map(|configuration| Value::Map(configuration.document.clone()).to_json()).collect()
    }

    /// Returns the resources and the patches of `graph`, in which findings are located.
    fn read_inputs(&self, graph: &KustomizationGraph) -> Result<Vec<KustomizeInput>, RenderError> {
        let workspace = self.reader.workspace;
        let mut inputs = Vec::new();
        for file in graph.files.iter().filter(|file| file.role == FileRole::Resource) {
            inputs.push(KustomizeInput::Resource {
                origin_path: format_origin_path(&file.path),
                is_excluded: workspace.is_excluded(&file.canonical_path),
                source: workspace.read_source(&file.canonical_path)?,
            });
        }
        for (patch, target) in &graph.patches {
            let source: Arc<SourceFile> = match patch {
                PatchInput::File(file) => workspace.read_source(file)?,
                PatchInput::Text(source) => Arc::clone(source),
            };
            inputs.push(KustomizeInput::Patch { target: target.clone(), source });
        }
        Ok(inputs)
    }
}

/// Returns all that the output of `job` depends on, or `None` if one of its files cannot be read.
fn read_program_input(job: &RenderJob, reader: &InputReader) -> Option<ProgramInput> {
    let (graph, workspace) = (job.graph, reader.workspace);
    let read_text = |file: &PathBuf| Some(workspace.read_source(file).ok()?.text().into());
    let files = graph.files.iter().map(|file| match file.role {
        FileRole::Data => workspace.file_system().read_file(&file.canonical_path).ok(),
        _ => read_text(&file.canonical_path),
    });
    let arguments = format!("kustomize {:?} {:?}", JobKey::new(job), graph.directory_links);
    [Some(arguments.into())].into_iter().chain(graph.list_kustomizations().map(read_text)).chain(files).collect()
}

impl JobKey {
    fn new(RenderJob { graph, namespace }: &RenderJob) -> Self {
        let root_document =
            graph.kustomizations.first().map(|root| Value::Map(root.content.document.clone()).to_json());
        JobKey {
            directory: graph.directory.clone(),
            root_document: root_document.unwrap_or_default(),
            namespace: namespace.map(String::from),
            inputs: graph.list_inputs().cloned().collect(),
        }
    }
}
