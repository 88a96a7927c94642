//! Loads everything that one check needs: the project file, the settings, the manifests, their context and their base.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{panic, thread};

use mcpg_check::{InputError, NoteKind, SourceFile, settings};
use mcpg_policies::Policy;
use mcpg_policies::value::Value;
use mcpg_schema::CrdRegistry;

use crate::base::{Base, BaseError, BaseStates};
use crate::cluster::{ClusterClient, ClusterError};
use crate::collect::{collect_clusters, collect_context};
use crate::error::FileError;
use crate::file_system::{FileSystem, is_source_at};
use crate::flux::{Cluster, Clusters};
use crate::load_cache::LoadCache;
use crate::options::{LoadOptions, RenderMode};
use crate::overlay::Overlay;
use crate::path::is_stdin;
use crate::progress::{NoProgress, Progress, Task};
use crate::project::{Project, ProjectError};
use crate::read::read_source;
use crate::sources::{CollectError, CollectedSources};

/// Selects the [`Inputs`] of a check.
#[derive(Clone, Copy)]
pub struct InputOptions<'a> {
    /// The checked files and directories, or `-` for standard input. The first selects the project file.
    pub paths: &'a [PathBuf],
    /// Replaces the settings path of the project file.
    pub settings_path: Option<&'a Path>,
    /// The current state of every cluster. With `live_cluster`, they replace the context paths of the project file.
    pub context_paths: &'a [PathBuf],
    /// A cluster whose objects are context.
    pub live_cluster: Option<&'a ClusterClient>,
    /// The revision or the directory that has the old state of `paths`.
    pub base: Option<&'a OsStr>,
    /// Patterns that are added to those of the project file.
    pub exclude: &'a [String],
    pub crds: &'a CrdRegistry,
    /// The namespace of the objects that neither their manifest nor Flux gives one.
    pub default_namespace: Option<&'a str>,
    pub mode: RenderMode,
    /// Replaces files of the work tree.
    pub overlay: &'a Overlay,
    pub cache: Option<&'a LoadCache>,
    pub progress: &'a dyn Progress,
}

/// The unparsed input of a check. Parsed manifests borrow from it.
pub struct Inputs {
    pub policy: Policy,
    /// The document that configures `policy`.
    pub settings: Value<'static>,
    /// The file of `settings`. Without one, its name and its text are empty.
    pub settings_source: SourceFile,
    /// The clusters, then those that only the base has, and then the manifests that no cluster deploys.
    pub targets: Vec<Target>,
    /// The errors and the notes that belong to no target.
    pub unassigned: CollectedSources,
    /// The context paths of the options and of the project file.
    context_paths: Vec<PathBuf>,
    pub(crate) crds: CrdRegistry,
    pub(crate) default_namespace: Option<String>,
}

/// Manifests that are checked together.
#[derive(Default)]
pub struct Target {
    /// `None` for the only cluster of paths without Flux, and for undeployed manifests.
    pub cluster_name: Option<String>,
    pub is_deployed: bool,
    pub checked: CollectedSources,
    /// The same manifests in the base, with its errors and its notes. `None` without a base.
    pub base: Option<CollectedSources>,
    /// Whether only the base has this cluster. `checked` is then empty.
    pub is_removed: bool,
    pub(crate) context_sources: Option<Vec<SourceFile>>,
}

/// An input without which no manifest can be checked could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum InputLoadError {
    #[error(transparent)]
    Base(#[from] BaseError),
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error(transparent)]
    SettingsFile(#[from] FileError),
    #[error(transparent)]
    InvalidSettings(#[from] InputError),
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    #[error(transparent)]
    Context(#[from] CollectError),
}

impl<'a> InputOptions<'a> {
    /// Returns options that check `paths` as their project file configures it.
    pub fn new(paths: &'a [PathBuf], crds: &'a CrdRegistry, overlay: &'a Overlay, progress: &'a dyn Progress) -> Self {
        Self {
            paths,
            settings_path: None,
            context_paths: &[],
            live_cluster: None,
            base: None,
            exclude: &[],
            crds,
            default_namespace: None,
            mode: RenderMode::Render,
            overlay,
            cache: None,
            progress,
        }
    }

    /// Loads the project file of the first path, and adds `exclude` to it.
    fn load_project(&self) -> Result<Project, Vec<ProjectError>> {
        let first_path = self.paths.iter().find(|path| !is_stdin(path));
        let mut project = Project::discover_in(self.overlay, first_path.map_or(Path::new("."), PathBuf::as_path))?;
        project.exclude.extend_from_slice(self.exclude);
        Ok(project)
    }

    fn select_settings_path(&self, project: &'a Project) -> Option<&'a Path> {
        self.settings_path.or(project.settings_path.as_deref())
    }

    fn read_settings(&self, project: &Project) -> Result<SourceFile, FileError> {
        match self.select_settings_path(project) {
            Some(path) if is_stdin(path) => read_source(path),
            Some(path) => self.overlay.read_source(path),
            None => Ok(SourceFile::new("", "")),
        }
    }

    /// Loads the work tree and `base` in parallel. Adds a note if their settings or their project files differ.
    fn collect_with_base(
        &self,
        base: &Base,
        skipped_paths: &[PathBuf],
        options: LoadOptions,
    ) -> (Clusters, BaseStates) {
        let LoadOptions { project, policy, mode, default_namespace, .. } = options;
        let paths: Vec<_> = self.paths.iter().filter(|path| !base.is_deleted(path)).cloned().collect();
        let context_paths = self.context_paths;
        let (mut checked, base_clusters) = thread::scope(|scope| {
            let base_thread = scope.spawn(|| {
                let options = LoadOptions { policy, mode, default_namespace, ..LoadOptions::new(project, &NoProgress) };
                base.collect_clusters(context_paths, options)
            });
            let checked = collect_clusters(&paths, skipped_paths, options);
            let _task = self.progress.start_task(Task::LoadBase);
            (checked, base_thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        });
        for name in base.list_changed_configuration(project, self.select_settings_path(project)) {
            checked.unassigned.notes.add(NoteKind::ChangedConfiguration, name);
        }
        let base_states = BaseStates::new(&checked, base_clusters, default_namespace);
        (checked, base_states)
    }
}

impl Inputs {
    /// Loads the inputs that `options` select.
    ///
    /// Fails if the base cannot be found, and on an error in the project file, the settings or the context. Errors in
    /// the checked paths and in the files of the base are part of the result.
    pub fn load(options: InputOptions) -> Result<Self, Vec<InputLoadError>> {
        let InputOptions { paths, live_cluster, default_namespace, mode, overlay, progress, .. } = options;
        let open_base = |base| Base::open(base, paths, options.exclude);
        let base = options.base.map(open_base).transpose().map_err(|error| vec![error.into()])?;
        let project = options.load_project().map_err(convert_errors)?;
        let settings_source = options.read_settings(&project).map_err(|error| vec![error.into()])?;
        let (policy, settings) = settings::parse_policy(&settings_source).map_err(convert_errors)?;
        let list_objects = |cluster: &ClusterClient| cluster.list_policy_objects(&policy, progress);
        let live_sources = live_cluster.map(list_objects).transpose().map_err(convert_errors)?;

        let load_options = LoadOptions {
            policy: Some(&policy),
            mode,
            default_namespace,
            overlay: Some(overlay),
            cache: options.cache,
            ..LoadOptions::new(&project, progress)
        };
        let context_paths: Vec<_> = options.context_paths.iter().chain(project.list_context_paths()).cloned().collect();
        // A base that is below one of the paths is neither checked nor context.
        let base_directory = Vec::from_iter(base.as_ref().and_then(Base::directory).map(PathBuf::from));
        let skipped_paths = [&context_paths[..], &base_directory].concat();
        let (mut checked, base_states) = match &base {
            Some(base) => options.collect_with_base(base, &skipped_paths, load_options),
            None => (collect_clusters(paths, &skipped_paths, load_options), BaseStates::default()),
        };

        let non_context_paths = [paths, &base_directory].concat();
        let collect_paths = |paths: &[PathBuf]| {
            collect_context(paths, &non_context_paths, &checked, load_options).map_err(convert_errors)
        };
        let has_shared_context = live_cluster.is_some() || !options.context_paths.is_empty();
        let shared_context = has_shared_context.then(|| collect_paths(options.context_paths)).transpose()?;
        let select_context = |cluster: &Cluster| -> Result<_, Vec<InputLoadError>> {
            Ok(match &shared_context {
                Some(context) => {
                    Some(live_sources.iter().flatten().cloned().chain(context.select_sources(cluster)).collect())
                }
                None if cluster.context_paths.is_empty() => None,
                None => Some(collect_paths(&cluster.context_paths)?.select_sources(cluster)),
            })
        };
        let contexts: Vec<_> = checked.clusters.iter().map(select_context).collect::<Result<_, _>>()?;
        if let Some(context) = &shared_context {
            checked.clusters.iter_mut().for_each(|cluster| context.add_deployment_notes(cluster));
        }

        Ok(Inputs {
            policy,
            settings,
            settings_source,
            targets: build_targets(checked.clusters, contexts, checked.undeployed, base_states),
            unassigned: checked.unassigned,
            context_paths,
            crds: options.crds.clone(),
            default_namespace: default_namespace.map(String::from),
        })
    }

    /// Returns whether the user named `source` as context, and not only a directory or a kustomization that has it.
    pub(crate) fn is_named_context(&self, source: &SourceFile) -> bool {
        self.context_paths.iter().any(|path| is_source_at(source, path))
    }
}

fn convert_errors(errors: Vec<impl Into<InputLoadError>>) -> Vec<InputLoadError> {
    errors.into_iter().map(Into::into).collect()
}

/// Returns [`Inputs::targets`]. `contexts` has one item for each of `clusters`.
fn build_targets(
    clusters: Vec<Cluster>,
    contexts: Vec<Option<Vec<SourceFile>>>,
    undeployed: Vec<CollectedSources>,
    base: BaseStates,
) -> Vec<Target> {
    let first_context = contexts.iter().flatten().next().filter(|_| !undeployed.is_empty()).cloned();
    let (mut cluster_bases, mut undeployed_bases) = (base.clusters.into_iter(), base.undeployed.into_iter());
    let deployed = clusters.into_iter().zip(contexts).map(|(cluster, context_sources)| Target {
        cluster_name: cluster.name,
        is_deployed: true,
        checked: cluster.collected,
        base: cluster_bases.next(),
        context_sources,
        ..Target::default()
    });
    let removed = base.removed_clusters.into_iter().map(|(cluster_name, base)| Target {
        cluster_name,
        is_deployed: true,
        base: Some(base),
        is_removed: true,
        ..Target::default()
    });
    let undeployed = undeployed.into_iter().map(|checked| Target {
        checked,
        base: undeployed_bases.next(),
        context_sources: first_context.clone(),
        ..Target::default()
    });
    deployed.chain(removed).chain(undeployed).collect()
}
