//! Decides which Flux sources are this repository, and computes their artifacts.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcpg_policies::display::find_similar_name;
use mcpg_policies::value::Value;

use super::generator::{Captures, CopyOperation, GeneratedFiles, fill_placeholders, match_path_pattern, split_alias};
use super::index::{BOOTSTRAP_NAME, DeployedObject, ObjectIndex, ObjectKey, get_items};
use crate::artifact::Artifact;
use crate::path::join_lexically;
use crate::project::Project;
use crate::repository::{IgnorePatterns, Repository};
use crate::sources::FluxError;

const DEFAULT_BRANCHES: [&str; 2] = ["main", "master"];
/// The kinds that use a path of a source, with the fields of the reference and of the path.
const SOURCE_CONSUMERS: [(&str, &str, &str); 3] = [
    ("Kustomization", "spec.sourceRef", "spec.path"),
    ("HelmRelease", "spec.chart.spec.sourceRef", "spec.chart.spec.chart"),
    ("HelmChart", "spec.sourceRef", "spec.chart"),
];

/// What a source reference stands for.
#[derive(Clone)]
pub(super) enum Resolution {
    Local(Arc<LocalSource>),
    /// The source is another repository or a registry.
    Foreign,
    Invalid(FluxError),
}

/// A source with files of this repository.
pub(super) struct LocalSource {
    pub(super) artifact: Artifact,
    /// See [`GeneratedFiles::merged_files`].
    pub(super) merged_files: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Whether the artifact also has files from elsewhere.
    pub(super) has_foreign_files: bool,
    /// Whether the source follows another branch or a tag, which can have an unrelated layout.
    pub(super) is_other_revision: bool,
}

/// How certain a resolution must be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    /// The traversal can still find objects, so only the project file, the remotes and the bootstrap source count.
    Declared,
    /// There is nothing more to find. If no source is known to be this repository, existing paths count too.
    Inferred,
}

/// Resolves the sources of one cluster.
pub(super) struct SourceResolver<'a> {
    project: &'a Project,
    pub(super) repository: Arc<Repository>,
    /// The directory that the cluster starts at, relative to the repository.
    cluster_directory: PathBuf,
    /// Whether the layout of the repository shows that Flux is bootstrapped from `cluster_directory`.
    is_conventional_root: bool,
    /// Whether a source is known to be this repository without inference.
    has_declared_source: bool,
    /// Whether the URL of a source is a remote of the checkout.
    has_remote_source: bool,
    has_local_resolution: bool,
    /// The paths that objects use in each source, except its root, which every repository has.
    used_paths: BTreeMap<ObjectKey, BTreeSet<PathBuf>>,
    /// The sources that deploy `cluster_directory`.
    bootstrap_candidates: BTreeMap<ObjectKey, BootstrapCandidate>,
    resolutions: BTreeMap<ObjectKey, Resolution>,
}

struct BootstrapCandidate {
    /// The directory that the source must be built from, for its Kustomization to deploy the cluster's directory.
    base_directory: PathBuf,
    /// Whether that Kustomization has the name that `flux bootstrap` gives it.
    has_bootstrap_name: bool,
}

impl<'a> SourceResolver<'a> {
    pub(super) fn new(
        project: &'a Project,
        repository: Arc<Repository>,
        directory: &Path,
        is_conventional_root: bool,
    ) -> Self {
        Self {
            project,
            cluster_directory: repository.strip_root(directory).into(),
            repository,
            is_conventional_root,
            has_declared_source: false,
            has_remote_source: false,
            has_local_resolution: false,
            used_paths: BTreeMap::new(),
            bootstrap_candidates: BTreeMap::new(),
            resolutions: BTreeMap::new(),
        }
    }

    /// Records what `object` shows about the sources of the cluster.
    pub(super) fn record_object(&mut self, object: &DeployedObject) {
        self.has_remote_source |= object.kind() == "GitRepository" && self.has_remote_url(object);
        for (key, path) in list_source_uses(object) {
            let has_bootstrap_name = object.name() == BOOTSTRAP_NAME;
            let is_source_root = path.as_os_str().is_empty();
            let is_base = |base: &&Path| base.join(&path) == self.cluster_directory;
            if object.kind() == "Kustomization"
                && (!is_source_root || has_bootstrap_name && self.cluster_directory.as_os_str().is_empty())
                && let Some(base_directory) = self.cluster_directory.ancestors().find(is_base)
            {
                let candidate = BootstrapCandidate { base_directory: base_directory.into(), has_bootstrap_name };
                self.bootstrap_candidates.insert(key.clone(), candidate);
            }
            self.used_paths.entry(key).or_default().extend((!is_source_root).then_some(path));
        }
    }

    /// Returns `None` if there is no `evidence` yet. With [`Evidence::Inferred`], there is always a result.
    pub(super) fn resolve(&mut self, key: &ObjectKey, index: &ObjectIndex, evidence: Evidence) -> Option<Resolution> {
        if let Some(resolution) = self.resolutions.get(key) {
            return Some(resolution.clone());
        }
        // This entry ends the recursion if an artifact is generated from itself.
        self.resolutions.insert(key.clone(), Resolution::Foreign);
        let resolution = (self.resolve_generated(key, index, evidence))
            .or_else(|| self.resolve_declared(key, index))
            .or_else(|| (evidence == Evidence::Inferred).then(|| self.infer_from_paths(key, index)));
        match &resolution {
            Some(resolution) => self.resolutions.insert(key.clone(), resolution.clone()),
            None => self.resolutions.remove(key),
        };
        resolution
    }

    fn resolve_declared(&mut self, key: &ObjectKey, index: &ObjectIndex) -> Option<Resolution> {
        let source = index.get(key);
        let base_directory = if source.is_some_and(|source| self.has_remote_url(source)) {
            PathBuf::new()
        } else if self.project.sources.contains(&key.id) {
            self.find_base_directory(key).0
        } else {
            self.find_bootstrap_directory(key, index)?
        };
        self.has_declared_source = true;
        Some(self.build_source(key, index, base_directory))
    }

    /// Returns the base directory of `key` if the cluster is bootstrapped from that source.
    fn find_bootstrap_directory(&self, key: &ObjectKey, index: &ObjectIndex) -> Option<PathBuf> {
        if key.id.kind == "ExternalArtifact" {
            return None;
        }
        match self.bootstrap_candidates.get(key) {
            // Another repository can have a directory of the same name, so a matching remote takes precedence.
            Some(candidate) if candidate.has_bootstrap_name || !self.has_remote_source => {
                Some(candidate.base_directory.clone())
            }
            // Terraform, the Flux Operator and cloud providers create this source outside the repository.
            _ if key.id.name == BOOTSTRAP_NAME && index.get(key).is_none() => {
                let (base_directory, existing_count) = self.find_base_directory(key);
                (self.is_conventional_root || existing_count > 0).then_some(base_directory)
            }
            _ => None,
        }
    }

    /// Accepts the source `key` if at least half of its paths exist, so that a misspelled one is reported.
    fn infer_from_paths(&mut self, key: &ObjectKey, index: &ObjectIndex) -> Resolution {
        let has_known_source = self.has_declared_source || self.has_remote_source;
        if key.id.kind == "HelmRepository" || (has_known_source && !self.is_misspelled_local_source(key, index)) {
            return Resolution::Foreign;
        }
        match self.find_base_directory(key) {
            (base_directory, count @ 1..) if 2 * count >= self.used_paths[key].len() => {
                self.build_source(key, index, base_directory)
            }
            _ => Resolution::Foreign,
        }
    }

    /// Returns whether the cluster lacks the source `key`, and has a local one with a similar name in any namespace.
    fn is_misspelled_local_source(&self, key: &ObjectKey, index: &ObjectIndex) -> bool {
        let local_sources =
            self.resolutions.iter().filter(|(_, resolution)| matches!(resolution, Resolution::Local(_)));
        let local_names = local_sources.map(|(local_key, _)| local_key.id.name.as_str());
        index.get(key).is_none() && find_similar_name(&key.id.name, local_names).is_some()
    }

    /// Returns the outermost ancestor of the cluster's directory that has the most paths of `key`, and their count.
    ///
    /// An OCI artifact or a bucket is often built from a subdirectory of the repository.
    fn find_base_directory(&self, key: &ObjectKey) -> (PathBuf, usize) {
        let count_existing = |base: &Path| {
            let paths = self.used_paths.get(key).into_iter().flatten();
            let Repository { file_system, root, .. } = &*self.repository;
            paths.filter(|path| file_system.exists(&root.join(base).join(path))).count()
        };
        let candidates = self.cluster_directory.ancestors().map(|base| (base.into(), count_existing(base)));
        candidates.max_by_key(|(_, count)| *count).unwrap_or_default()
    }

    fn has_remote_url(&self, source: &DeployedObject) -> bool {
        source.value().get_str("spec.url").is_some_and(|url| self.repository.has_remote(url))
    }

    fn build_source(&mut self, key: &ObjectKey, index: &ObjectIndex, base_directory: PathBuf) -> Resolution {
        let spec = index.get(key).and_then(|source| source.value().get("spec")).unwrap_or(&Value::Null);
        let ignore = IgnorePatterns::parse(spec.get_str("ignore").unwrap_or_default().lines());
        let branch =
            spec.get_str("ref.name").map(|name| name.trim_start_matches("refs/heads/")).or(spec.get_str("ref.branch"));
        let follows_default_branch =
            spec.get("ref").is_none() || branch.is_some_and(|name| DEFAULT_BRANCHES.contains(&name));
        let has_other_source = mem::replace(&mut self.has_local_resolution, true);
        Resolution::Local(Arc::new(LocalSource {
            artifact: Artifact::Source { repository: Arc::clone(&self.repository), base_directory, ignore },
            merged_files: BTreeMap::new(),
            has_foreign_files: !get_items(spec, "include").is_empty(),
            is_other_revision: !follows_default_branch && has_other_source && key.id.name != BOOTSTRAP_NAME,
        }))
    }

    /// Returns `None` unless an ArtifactGenerator produces `key` from sources that can be resolved.
    fn resolve_generated(&mut self, key: &ObjectKey, index: &ObjectIndex, evidence: Evidence) -> Option<Resolution> {
        let (generator, operations) = index
            .list_objects("ArtifactGenerator")
            .filter(|generator| generator.build_key("ExternalArtifact", None, &key.id.name) == *key)
            .find_map(|generator| Some((generator, self.find_operations(generator, &key.id.name, index, evidence)?)))?;
        let (mut output, mut has_foreign_files) = (GeneratedFiles::default(), false);
        for operation in operations {
            match self.resolve_alias(generator, &operation.alias, index, evidence)? {
                Resolution::Local(source) if !operation.is_extraction => match operation
                    .apply(&source.artifact, &mut output)
                {
                    Err(_) if source.has_foreign_files || source.is_other_revision => has_foreign_files = true,
                    Err(cause) => {
                        return Some(Resolution::Invalid(FluxError::InvalidCopy { pattern: operation.pattern, cause }));
                    }
                    Ok(()) => {}
                },
                Resolution::Local(_) | Resolution::Foreign => has_foreign_files = true,
                invalid @ Resolution::Invalid(_) => return Some(invalid),
            }
        }
        let GeneratedFiles { files, merged_files } = output;
        let artifact = Artifact::Generated(files);
        Some(Resolution::Local(Arc::new(LocalSource {
            artifact,
            merged_files,
            has_foreign_files,
            is_other_revision: false,
        })))
    }

    /// Returns the copy operations of the artifact `name`, or `None` if `generator` does not produce it.
    fn find_operations(
        &mut self,
        generator: &DeployedObject,
        name: &str,
        index: &ObjectIndex,
        evidence: Evidence,
    ) -> Option<Vec<CopyOperation>> {
        let matches = match generator.value().get_non_empty_str("spec.pathPattern").map(split_alias) {
            None => vec![Captures::new()],
            Some((alias, pattern)) => match self.resolve_alias(generator, alias, index, evidence)? {
                Resolution::Local(source) => match_path_pattern(&source.artifact, pattern),
                Resolution::Foreign | Resolution::Invalid(_) => return None,
            },
        };
        matches.iter().find_map(|captures| {
            let has_name = |artifact: &&Value| {
                fill_placeholders(artifact.get_str("name").unwrap_or_default(), captures).to_lowercase() == name
            };
            let artifact = get_items(generator.value(), "spec.artifacts").iter().find(has_name)?;
            Some(get_items(artifact, "copy").iter().map(|operation| CopyOperation::new(operation, captures)).collect())
        })
    }

    fn resolve_alias(
        &mut self,
        generator: &DeployedObject,
        alias: &str,
        index: &ObjectIndex,
        evidence: Evidence,
    ) -> Option<Resolution> {
        find_aliased_source(generator, alias)
            .map_or(Some(Resolution::Foreign), |key| self.resolve(&key, index, evidence))
    }
}

/// Normalizes the `path` field of a Flux object, which is relative even if it starts with `/`.
pub(super) fn normalize_path(path: &str) -> Option<PathBuf> {
    join_lexically(Path::new(""), path.trim_start_matches('/'))
}

fn find_aliased_source(generator: &DeployedObject, alias: &str) -> Option<ObjectKey> {
    let source =
        get_items(generator.value(), "spec.sources").iter().find(|source| source.get_str("alias") == Some(alias))?;
    Some(generator.resolve_reference(source))
}

/// Returns each source that `object` uses, with the path in it.
fn list_source_uses(object: &DeployedObject) -> Vec<(ObjectKey, PathBuf)> {
    if let Some((_, reference_field, path_field)) = SOURCE_CONSUMERS.iter().find(|(kind, ..)| *kind == object.kind()) {
        let path = normalize_path(object.value().get_str(path_field).unwrap_or_default());
        return Vec::from_iter(object.find_reference(reference_field).zip(path));
    }
    let artifacts = get_items(object.value(), "spec.artifacts").iter();
    (artifacts.flat_map(|artifact| get_items(artifact, "copy")))
        .map(|operation| CopyOperation::new(operation, &Captures::new()))
        .filter_map(|operation| Some((find_aliased_source(object, &operation.alias)?, operation.get_literal_prefix())))
        .collect()
}
