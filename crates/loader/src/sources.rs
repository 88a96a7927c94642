//! The result of loading manifests: the sources, and a record of what could not be loaded.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mcpg_check::{InputError, Notes, SourceFile, SourceLocation};
use mcpg_policies::display::Quoted;

use crate::artifact::PathError;
use crate::error::{FileError, sanitize};
use crate::helm::HelmError;
use crate::kustomize::RenderError;
use crate::load_cache::LoadCache;
use crate::path::display_path;
use crate::project::ProjectError;

/// The maximum number of Flux Kustomizations and HelmReleases that one cluster deploys from this repository.
pub(crate) const MAX_DEPLOYMENT_COUNT: usize = 10_000;

/// The sources that could be loaded, and a record of those that could not.
#[derive(Clone, Debug, Default)]
pub struct CollectedSources {
    pub sources: Vec<SourceFile>,
    pub errors: Vec<CollectError>,
    /// The content that was intentionally not loaded.
    pub notes: Notes,
    /// The number of objects that were not rendered, because they cannot affect a check.
    pub skipped_count: usize,
}

/// A part of the input could not be loaded.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CollectError {
    #[error(transparent)]
    File(#[from] FileError),
    /// A resource of a kustomization that could not be rendered has a syntax error.
    #[error(transparent)]
    Syntax(InputError),
    /// The input contains a Helm chart that can produce a matched kind, and that no HelmRelease installs.
    #[error(
        "{} belongs to a Helm chart that no HelmRelease installs, so it was not rendered",
        sanitize(format_templates_path(.chart_root))
    )]
    HelmChart { chart_root: PathBuf },
    #[error(transparent)]
    Helm(#[from] HelmError),
    /// `kustomization` is the path of the kustomization file, or of the directory for which Flux generates one.
    /// `deployer` is the Flux Kustomization that deploys it.
    #[error("{} was not rendered: {cause}", sanitize(display_path(.kustomization)))]
    Render { kustomization: PathBuf, cause: RenderError, deployer: Option<SourceLocation> },
    /// A kustomization references `url`, which the project does not allow. Its local objects are loaded.
    #[error("{} references {}, which is not fetched or checked", sanitize(display_path(.kustomization)), Quoted(.url))]
    RemoteResource { kustomization: PathBuf, url: String },
    /// What the Flux object with the sanitized name `object` deploys could not be determined.
    #[error("{object} {cause}")]
    Flux { object: String, location: Option<SourceLocation>, cause: FluxError },
    /// The project file of a base could not be loaded.
    #[error(transparent)]
    Project(ProjectError),
    /// The project file configures a cluster without `paths`, and no discovered cluster has that `name`.
    #[error(
        "the project file configures the cluster {}, which was not found. Set its paths{}",
        Quoted(.name),
        format_alternative_names(.known_names)
    )]
    UnknownCluster { name: String, known_names: Vec<String> },
}

/// Why a Flux Kustomization or a HelmRelease cannot be followed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum FluxError {
    #[error("has the path {}, {cause}", Quoted(.path))]
    InvalidPath { path: String, cause: PathError },
    #[error("has the path {}, which is not a directory", Quoted(.0))]
    NotDirectory(String),
    /// The `value` of `field` depends on a variable that no known source defines.
    #[error("has the {field} {}, with a variable whose value is unknown", Quoted(.value))]
    UnknownVariable { field: &'static str, value: String },
    /// The HelmRelease deploys MCPG objects, and this item of its `valuesFrom` is encrypted or not in the repository.
    #[error("takes unknown values from {}, so its MCPG objects could not be checked", sanitize(.0))]
    UnknownHelmValues(String),
    /// Contains the names of the Kustomizations in the cycle, each of which deploys the next.
    #[error("is part of a cycle: {}", sanitize(.0.join(" deploys ")))]
    Cycle(Vec<String>),
    #[error("exceeds the limit of {MAX_DEPLOYMENT_COUNT} Kustomizations and HelmReleases in one cluster")]
    TooManyDeployments,
    /// An ArtifactGenerator cannot copy from `pattern`.
    #[error("uses an artifact that is copied from {}, {cause}", Quoted(.pattern))]
    InvalidCopy { pattern: String, cause: PathError },
    /// An ArtifactGenerator builds this input of the Kustomization with the `Merge` strategy.
    #[error("uses {}, which an ArtifactGenerator merges from several files", Quoted(.0))]
    MergedInput(String),
}

impl CollectedSources {
    /// Returns the sources if all of them were loaded, and otherwise the errors.
    pub fn into_result(self) -> Result<Vec<SourceFile>, Vec<CollectError>> {
        if self.errors.is_empty() { Ok(self.sources) } else { Err(self.errors) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.sources.is_empty()
            && self.errors.is_empty()
            && self.notes.iter().next().is_none()
            && self.skipped_count == 0
    }

    pub(crate) fn add_result(&mut self, result: Result<SourceFile, impl Into<CollectError>>) {
        match result {
            Ok(source) => self.sources.push(source),
            Err(error) => self.errors.push(error.into()),
        }
    }

    /// Moves everything in `other` to the end of this result.
    pub fn append(&mut self, other: Self) {
        self.sources.extend(other.sources);
        self.errors.extend(other.errors);
        self.notes.extend(&other.notes);
        self.skipped_count += other.skipped_count;
    }
}

impl FromIterator<CollectedSources> for CollectedSources {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut collected = Self::default();
        parts.into_iter().for_each(|part| collected.append(part));
        collected
    }
}

/// Returns the kind, the namespace and the name of each object in `sources`.
pub(crate) fn list_object_references(
    sources: &[SourceFile],
    default_namespace: Option<&str>,
    cache: &LoadCache,
) -> HashSet<String> {
    let manifests = cache.parse_manifests(sources, default_namespace);
    manifests.objects().iter().map(|object| object.object_ref().to_string()).collect()
}

pub(crate) fn format_templates_path(chart_root: &Path) -> String {
    display_path(&chart_root.join("templates"))
}

fn format_alternative_names(names: &[String]) -> String {
    if names.is_empty() {
        String::new()
    } else {
        format!(", or use one of these names: {}", sanitize(names.join(", ")))
    }
}
