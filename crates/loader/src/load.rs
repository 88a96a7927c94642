//! Reads or renders builds.

use std::path::Path;
use std::sync::Arc;

use mcpg_check::{NoteKind, SourceFile, SourceOrigin};
use mcpg_policies::GroupVersionKind;
use rayon::prelude::*;

use crate::build::{Build, KustomizationBuild};
use crate::helm::read_chart_templates;
use crate::kustomize::{InputReader, RenderError, RenderJob, RenderOutput, Renderer};
use crate::options::{LoadOptions, RenderMode, is_matched_kind};
use crate::progress::Task;
use crate::sources::{CollectError, CollectedSources, format_templates_path};
use crate::workspace::Workspace;

/// Turns builds into sources.
pub(crate) struct BuildLoader<'a> {
    options: LoadOptions<'a>,
    reader: &'a InputReader<'a>,
    renderer: Renderer<'a>,
}

impl<'a> BuildLoader<'a> {
    pub(crate) fn new(options: LoadOptions<'a>, reader: &'a InputReader<'a>) -> Self {
        Self { options, reader, renderer: Renderer::new(reader) }
    }

    /// Returns the sources of each of `builds`. The more builds there are in one call, the fewer processes are started.
    pub(crate) fn load_builds(&mut self, builds: &[&Build]) -> Vec<CollectedSources> {
        let (options, workspace) = (self.options, self.reader.workspace);
        let is_rendered =
            |build: &KustomizationBuild| options.mode == RenderMode::Render && !build.graph.is_component();
        let is_excluded = |build: &Build| workspace.is_excluded(build.canonical_path());
        let jobs: Vec<_> = (builds.iter())
            .filter_map(|&build| match build {
                Build::Kustomization(kustomization) if !is_excluded(build) && is_rendered(kustomization) => {
                    Some(RenderJob { graph: &kustomization.graph, namespace: kustomization.namespace.as_deref() })
                }
                _ => None,
            })
            .collect();
        let start_task = |count| options.progress.start_task(Task::RenderKustomizations { count });
        let mut outputs = self.renderer.render_all(&jobs, start_task).into_iter();

        // The files are cached, so this reads them in parallel.
        builds.par_iter().filter(|build| !is_excluded(build)).flat_map_iter(|build| build.list_resources()).for_each(
            |file| {
                _ = workspace.read_source(file);
            },
        );
        let load_build = |&build: &&Build| {
            let mut collected = CollectedSources::default();
            match build {
                _ if is_excluded(build) => {}
                Build::File(file) => {
                    let origin = if file.is_explicit { SourceOrigin::Explicit } else { SourceOrigin::Discovered };
                    let source = workspace.read_source(&file.canonical_path);
                    collected.add_result(source.map(|source| Arc::unwrap_or_clone(source).with_origin(origin)));
                }
                Build::Kustomization(build) if is_rendered(build) => {
                    self.add_output(&mut collected, build, outputs.next().expect("each job has an output"));
                }
                Build::Kustomization(build) => self.add_unrendered(&mut collected, build),
                Build::Chart { root, .. } => self.add_chart(&mut collected, root),
            }
            if let Build::Kustomization(kustomization) = build
                && !is_excluded(build)
            {
                mark_kustomization(&mut collected.sources, &workspace.format_path(&kustomization.canonical_path));
            }
            collected
        };
        builds.iter().map(load_build).collect()
    }

    fn add_output(
        &self,
        collected: &mut CollectedSources,
        build: &KustomizationBuild,
        output: Result<RenderOutput, RenderError>,
    ) {
        let workspace = self.reader.workspace;
        self.add_remote_resources(collected, build);
        match output {
            Ok(RenderOutput::ResourceFiles) => add_resource_files(collected, build, workspace),
            Ok(RenderOutput::Irrelevant { object_count }) => collected.skipped_count += object_count,
            Ok(RenderOutput::Rendered { text, inputs }) => {
                let source = SourceFile::new(workspace.format_path(&build.canonical_path), &*text);
                collected.sources.push(source.with_origin(SourceOrigin::Rendered(inputs)));
            }
            Err(cause) => {
                let kustomization = workspace.to_display_path(&build.canonical_path);
                if build.graph.is_resource_list && matches!(cause, RenderError::Graph(_)) {
                    add_resource_files(collected, build, workspace);
                }
                // Unlike kustomize's error, the YAML parser's has a location.
                if matches!(cause, RenderError::Failed { .. }) {
                    for summary in build.graph.list_resources().flat_map(|file| self.reader.summarize_resource(file)) {
                        collected.errors.extend(summary.errors.iter().cloned().map(CollectError::Syntax));
                    }
                }
                collected.errors.push(CollectError::Render { kustomization, cause, deployer: None });
            }
        }
    }

    /// Adds a component that no kustomization includes, or a kustomization in [`RenderMode::Verbatim`].
    fn add_unrendered(&self, collected: &mut CollectedSources, build: &KustomizationBuild) {
        let workspace = self.reader.workspace;
        if !build.graph.is_complete_resource_list() {
            collected.notes.add(NoteKind::NotRendered, workspace.format_path(&build.canonical_path));
        }
        if self.options.mode == RenderMode::Verbatim {
            add_resource_files(collected, build, workspace);
            collected.sources.iter_mut().for_each(|source| source.is_unrendered = !build.graph.is_resource_list);
        }
    }

    fn add_remote_resources(&self, collected: &mut CollectedSources, build: &KustomizationBuild) {
        let workspace = self.reader.workspace;
        for resource in &build.graph.remote_resources {
            let (file, url) = (resource.file.as_ref().unwrap_or(&build.canonical_path), resource.url.clone());
            if self.options.project.allows_remote(&url) {
                collected.notes.add(NoteKind::RemoteResource, url);
            } else if !workspace.is_excluded(file) {
                let kustomization = workspace.to_display_path(file);
                collected.errors.push(CollectError::RemoteResource { kustomization, url });
            }
        }
    }

    fn add_chart(&self, collected: &mut CollectedSources, chart_root: &Path) {
        let LoadOptions { policy, required_kinds, .. } = self.options;
        let is_required = |gvk: &GroupVersionKind| is_matched_kind(policy, gvk) || required_kinds.contains(&gvk.kind);
        let file_system = self.reader.workspace.file_system();
        let templates = match read_chart_templates(file_system, chart_root, &is_required) {
            Ok(templates) => templates,
            Err(error) => return collected.errors.push(error.into()),
        };
        collected.sources.extend(templates.plain_sources);
        match self.options.mode {
            _ if !templates.needs_rendering => {}
            RenderMode::Render => collected.errors.push(CollectError::HelmChart { chart_root: chart_root.into() }),
            RenderMode::Verbatim => collected.notes.add(NoteKind::NotRendered, format_templates_path(chart_root)),
        }
    }
}

/// Records that `sources` are those of the kustomization `name`. One without any gets an empty source, so that a
/// comparison with a base can tell it from a deleted one.
fn mark_kustomization(sources: &mut Vec<SourceFile>, name: &str) {
    if sources.is_empty() {
        sources.push(SourceFile::new(name, ""));
    }
    let name = Arc::<str>::from(name);
    sources.iter_mut().for_each(|source| source.kustomization = Some(Arc::clone(&name)));
}

fn add_resource_files(collected: &mut CollectedSources, build: &KustomizationBuild, workspace: &Workspace) {
    for file in build.graph.list_resources().filter(|file| !workspace.is_excluded(file)) {
        collected.add_result(workspace.read_source(file).map(Arc::unwrap_or_clone));
    }
}
