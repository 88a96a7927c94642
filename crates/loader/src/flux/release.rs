//! Finds the chart of a HelmRelease in this repository.

use std::path::{Path, PathBuf};

use mcpg_policies::Policy;
use mcpg_policies::value::Value;

use super::index::{DeployedObject, ObjectIndex};
use super::source::{Evidence, LocalSource, Resolution, SourceResolver, normalize_path};
use crate::artifact::{Artifact, PathError};
use crate::helm::{HelmRelease, RenderedRelease};
use crate::options::is_matched_kind;
use crate::path::{display_path, get_parent_directory};
use crate::sources::{CollectedSources, FluxError};
use crate::workspace::Workspace;

/// A chart that a HelmRelease installs from this repository.
pub(super) struct LocalChart {
    /// The canonical path of the chart's directory or archive.
    pub(super) root: PathBuf,
    /// The canonical directory that the paths in `spec` are relative to.
    source_root: PathBuf,
    /// A mapping with `chart` and `valuesFiles`.
    spec: Value<'static>,
}

impl LocalChart {
    /// Returns the chart of `release`, or `None` if it comes from another repository or a registry.
    pub(super) fn find(
        release: &DeployedObject,
        resolver: &mut SourceResolver,
        index: &ObjectIndex,
    ) -> Result<Option<Self>, FluxError> {
        let root_spec = Value::Map([("chart", "./".into())].into_iter().collect());
        let (spec, source_key) = match release.find_reference("spec.chartRef") {
            None => (release.value().get_path("spec.chart.spec"), release.find_reference("spec.chart.spec.sourceRef")),
            Some(key) if key.id.kind == "ExternalArtifact" => (Some(&root_spec), Some(key)),
            Some(key) => match index.get(&key).filter(|chart| chart.kind() == "HelmChart") {
                Some(chart) => (chart.value().get("spec"), chart.find_reference("spec.sourceRef")),
                None => (None, None),
            },
        };
        let (Some(spec), Some(source_key)) = (spec, source_key) else { return Ok(None) };
        let source = match resolver.resolve(&source_key, index, Evidence::Inferred) {
            Some(Resolution::Local(source)) => source,
            Some(Resolution::Invalid(error)) => return Err(error),
            Some(Resolution::Foreign) | None => return Ok(None),
        };
        let path = spec.get_str("chart").unwrap_or_default();
        match Self::from_source(&source, path, spec, &resolver.repository.root) {
            Ok(chart) => Ok(Some(chart)),
            Err(PathError::Missing) if source.has_foreign_files || source.is_other_revision => Ok(None),
            Err(_) if path.contains("${") => Err(FluxError::UnknownVariable { field: "chart", value: path.into() }),
            Err(cause) => Err(FluxError::InvalidPath { path: path.into(), cause }),
        }
    }

    fn from_source(source: &LocalSource, path: &str, spec: &Value, repository_root: &Path) -> Result<Self, PathError> {
        let artifact = &source.artifact;
        let directory = artifact.base_directory().join(normalize_path(path).ok_or(PathError::OutsideRepository)?);
        artifact.get_entry(&directory)?;
        if !matches!(artifact, Artifact::Generated(_)) {
            let source_root = repository_root.join(artifact.base_directory());
            return Ok(Self { root: repository_root.join(directory), source_root, spec: spec.to_static() });
        }
        // The chart is rendered where it is copied from, with the values that the generator puts in its place.
        let chart_file = artifact.find_file(&directory.join("Chart.yaml")).ok_or(PathError::Missing)?;
        let values_path = directory.join("values.yaml");
        let merged_files = source.merged_files.get(&values_path).into_iter().flatten().cloned();
        let format_path = |path: &Path| Value::from(display_path(path.strip_prefix(repository_root).unwrap_or(path)));
        let values_files = artifact.find_file(&values_path).into_iter().chain(merged_files);
        let root = get_parent_directory(&chart_file).to_path_buf();
        let fields = [
            ("chart", format_path(&root)),
            ("valuesFiles", Value::List(values_files.map(|file| format_path(&file)).collect())),
        ];
        Ok(Self { root, source_root: repository_root.into(), spec: Value::Map(fields.into_iter().collect()) })
    }

    /// Returns the objects that `release` deploys, and the canonical directories of the local dependencies of its
    /// chart.
    pub(super) fn render(
        &self,
        release: &DeployedObject,
        index: &ObjectIndex,
        workspace: &Workspace,
        policy: Option<&Policy>,
    ) -> (CollectedSources, Vec<PathBuf>) {
        let helm_release = HelmRelease {
            file_system: workspace.file_system(),
            cache: &workspace.cache,
            object: release.value(),
            chart_spec: &self.spec,
            source_root: &workspace.to_display_path(&self.source_root),
            has_unknown_values: release.manifest().has_unknown_values(),
        };
        let find_data =
            |kind: &str, name: &str| Some(index.get(&release.build_key(kind, None, name))?.read_variables());
        match helm_release.render(&find_data, &|gvk| is_matched_kind(policy, gvk)) {
            Ok(RenderedRelease { sources, notes, omitted_values, dependency_roots }) => {
                let cause = omitted_values.map(FluxError::UnknownHelmValues);
                let errors = Vec::from_iter(cause.map(|cause| release.build_error("spec.valuesFrom", cause)));
                (CollectedSources { sources, notes, errors, ..Default::default() }, dependency_roots)
            }
            Err(error) => (CollectedSources { errors: vec![error.into()], ..Default::default() }, Vec::new()),
        }
    }
}
