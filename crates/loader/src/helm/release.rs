//! Renders a HelmRelease whose chart is in this repository.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcpg_check::{NoteKind, Notes, SourceFile, SourceOrigin, Substitution, Variables};
use mcpg_policies::model::tenant;
use mcpg_policies::value::{Map, Value};
use sha2::{Digest, Sha256};

use super::chart::{Chart, ChartTemplates, read_mapping, resolve_inside};
use super::command::run_helm_template;
use super::error::{HelmError, HelmErrorKind, HelmResult};
use super::kinds::{KindFilter, KindScanner};
use super::post_render::{build_post_renderers, run_post_renderer};
use super::values::{DataLookup, ReleaseValues, compose_values, merge_values};
use super::variable_tokens::VariableTokens;
use crate::error::{FileError, FileOperation};
use crate::file_system::FileSystem;
use crate::load_cache::LoadCache;
use crate::path::display_path;
use crate::staging::StagingDirectory;

/// Helm's limit on the length of a release name, and the hexadecimal digits with which Flux ends a longer one.
const MAX_RELEASE_NAME_LEN: usize = 53;
const RELEASE_NAME_HASH_LEN: usize = 12;

/// A HelmRelease, with the location of its chart.
#[derive(Clone, Copy)]
pub(crate) struct HelmRelease<'a> {
    pub(crate) file_system: &'a dyn FileSystem,
    pub(crate) cache: &'a LoadCache,
    /// The HelmRelease as it is deployed: with its namespace, and after variable substitution.
    pub(crate) object: &'a Value<'a>,
    /// The mapping with `chart` and `valuesFiles`: `spec.chart.spec` of `object`, or the `spec` of a HelmChart.
    pub(crate) chart_spec: &'a Value<'a>,
    /// The directory that the paths in `chart_spec` are relative to. The names of the sources start with it.
    pub(crate) source_root: &'a Path,
    /// Whether `object` has a `${NAME}` whose value is unknown. Such text in the output is then an unknown value too.
    pub(crate) has_unknown_values: bool,
}

/// The objects that a HelmRelease deploys.
#[derive(Debug, Default)]
pub(crate) struct RenderedRelease {
    /// One source for each template, or one for the chart if the release has post-renderers.
    pub(crate) sources: Vec<SourceFile>,
    /// The remote dependencies and the unknown values that the chart was rendered without.
    pub(crate) notes: Notes,
    /// An unknown item of `valuesFrom`, as `Kind name`, that can change any field of the MCPG objects in `sources`.
    pub(crate) omitted_values: Option<String>,
    /// The canonical directories of the other charts in the repository that the chart depends on.
    pub(crate) dependency_roots: Vec<PathBuf>,
}

impl HelmRelease<'_> {
    /// Returns the directory or the archive of the chart.
    fn chart_root(&self) -> PathBuf {
        self.resolve_source_path(self.chart_spec.get_str("chart").unwrap_or_default())
    }

    /// Returns the objects of the release. Helm is run only if a template action can produce a matched kind.
    ///
    /// `find_data` receives the kind and the name of each item of `valuesFrom`. It returns the
    /// [data](mcpg_check::read_variables) of that object in the HelmRelease's namespace, or `None` if the cluster does
    /// not deploy it.
    pub(crate) fn render(
        &self,
        find_data: &dyn Fn(&str, &str) -> Option<Variables>,
        is_matched: KindFilter,
    ) -> Result<RenderedRelease, HelmError> {
        self.render_chart(find_data, is_matched).map_err(|kind| HelmError { chart_root: self.chart_root(), kind })
    }

    fn render_chart(&self, find_data: DataLookup, is_matched: KindFilter) -> HelmResult<RenderedRelease> {
        let spec = self.object.get("spec").unwrap_or(&Value::Null);
        let source_root = self.file_system.resolve_links(&Path::new(".").join(self.source_root));
        let source_root = source_root.map_err(|cause| FileError::new(FileOperation::Read, self.source_root, cause))?;
        let canonical_chart_root = resolve_inside(self.file_system, &self.chart_root(), &source_root)?;
        let default_values = self.merge_values_files(&source_root)?;
        let ReleaseValues { values, mut unknown_sources, omitted_source } = compose_values(spec, find_data)?;
        unknown_sources.extend(self.has_unknown_values.then(|| "its variables".into()));

        let mut rendered = RenderedRelease::default();
        let (chart, templates) = if self.file_system.is_directory(&canonical_chart_root) {
            let chart = Chart::load(self.file_system, &self.chart_root(), &source_root)?;
            // The search for kinds is by line.
            let values_lines = default_values.iter().chain([&values]).map(|values| values.to_json().replace(',', "\n"));
            let templates = chart.classify_templates(&values_lines.collect::<String>(), is_matched)?;
            (Some(chart), templates)
        } else {
            (None, ChartTemplates { plain_sources: Vec::new(), needs_rendering: true })
        };
        rendered.dependency_roots.extend(chart.iter().flat_map(|chart| chart.local_dependencies.clone()));
        for path in chart.iter().flat_map(|chart| &chart.remote_dependencies) {
            let name = path.file_name().unwrap_or_default().display();
            rendered.notes.add(NoteKind::RemoteChart, format_args!("{} (dependency {name})", self.format_name()));
        }

        let post_renderers = build_post_renderers(spec)?;
        let plain_texts = templates.plain_sources.iter().map(SourceFile::text);
        let scanner = KindScanner::new(plain_texts.clone(), is_matched);
        let patches_matched_kind =
            !post_renderers.is_empty() && plain_texts.clone().any(|text| scanner.has_matched_kind(text));
        let mut substitution = Substitution::disabled();
        if templates.needs_rendering || patches_matched_kind {
            let directory = StagingDirectory::create().map_err(HelmErrorKind::from_staging_error)?;
            let tokens = (!unknown_sources.is_empty()).then(VariableTokens::default);
            let outputs = self.run_helm(chart.as_ref(), default_values, values, tokens, directory.path())?;
            rendered.sources = if post_renderers.is_empty() {
                self.build_template_sources(chart.as_ref(), outputs, templates.plain_sources)
            } else {
                let output = post_renderers.iter().try_fold(
                    outputs.into_values().collect::<String>(),
                    |manifests, kustomization| {
                        let read_input = || Some(vec![kustomization.to_string().into(), manifests.as_str().into()]);
                        self.cache
                            .get_or_run(read_input, || run_post_renderer(kustomization, &manifests, directory.path()))
                    },
                )?;
                vec![build_rendered_source(&self.locate_in_chart(chart.as_ref(), "Chart.yaml"), output)]
            };
            if !unknown_sources.is_empty() {
                substitution = Substitution::default();
                let example = format!("{} (rendered without {})", self.format_name(), unknown_sources.join(" and "));
                rendered.notes.add(NoteKind::Placeholder, example);
                let has_mcpg_objects =
                    rendered.sources.iter().any(|source| source.text().contains(tenant::RESOURCE.group));
                rendered.omitted_values = omitted_source.filter(|_| has_mcpg_objects);
            }
        } else {
            rendered.sources = templates.plain_sources;
        }

        let substitution = Arc::new(substitution);
        for source in &mut rendered.sources {
            source.substitution = Arc::clone(&substitution);
            source.default_namespace = Some(self.get_release_namespace().into());
        }
        Ok(rendered)
    }

    /// Returns the merged `valuesFiles`, which replace the chart's `values.yaml`, or `None` if there are none.
    fn merge_values_files(&self, source_root: &Path) -> HelmResult<Option<Value<'static>>> {
        let ignores_missing = self.chart_spec.get("ignoreMissingValuesFiles") == Some(&Value::Bool(true));
        let items = self.chart_spec.get("valuesFiles").and_then(Value::as_list).unwrap_or_default();
        let mut values = None;
        for path in items.iter().filter_map(Value::as_str).map(|path| self.resolve_source_path(path)) {
            if !ignores_missing || self.file_system.exists(&path) {
                resolve_inside(self.file_system, &path, source_root)?;
                merge_values(values.get_or_insert(Value::Map(Map::default())), read_mapping(self.file_system, &path)?);
            }
        }
        Ok(values)
    }

    /// Writes the inputs of Helm to `directory`, and runs it. `chart` is `None` for an archive, and
    /// `tokens` is `None` if every `${NAME}` in `values` is literal text.
    fn run_helm(
        &self,
        chart: Option<&Chart>,
        default_values: Option<Value<'static>>,
        mut values: Value<'static>,
        mut tokens: Option<VariableTokens>,
        directory: &Path,
    ) -> HelmResult<BTreeMap<String, String>> {
        let chart_path = directory.join(if chart.is_some() { "chart" } else { "chart.tgz" });
        let values_file = directory.join("values.json");
        let write_inputs = || {
            match chart {
                Some(chart) => chart.write_package(&chart_path)?,
                None => fs::write(&chart_path, self.file_system.read_file(&self.chart_root())?)?,
            }
            match (chart, default_values) {
                (Some(_), Some(default_values)) => fs::write(chart_path.join("values.yaml"), default_values.to_json())?,
                // The defaults in an archive cannot be replaced, only overridden.
                (None, Some(mut default_values)) => {
                    merge_values(&mut default_values, values);
                    values = default_values;
                }
                (_, None) => {}
            }
            let json = values.to_json();
            fs::write(&values_file, tokens.as_mut().map(|tokens| tokens.encode_variables(&json)).unwrap_or(json))
        };
        write_inputs().map_err(HelmErrorKind::from_staging_error)?;
        let mut outputs = run_helm_template(
            &chart_path,
            &self.derive_release_name(),
            self.get_release_namespace(),
            &values_file,
            self.cache,
        )?;
        if let Some(tokens) = tokens {
            outputs.values_mut().for_each(|output| *output = tokens.decode_variables(output));
        }
        Ok(outputs)
    }

    /// Returns a source for each of `outputs`. A plain template is its own source, so that its findings have a line.
    fn build_template_sources(
        &self,
        chart: Option<&Chart>,
        outputs: BTreeMap<String, String>,
        plain_sources: Vec<SourceFile>,
    ) -> Vec<SourceFile> {
        let mut plain_sources_by_name: BTreeMap<_, _> =
            plain_sources.into_iter().map(|source| (source.name.clone(), source)).collect();
        let build_source = |(template_path, output): (String, String)| {
            let file = self.locate_in_chart(chart, &template_path);
            plain_sources_by_name.remove(&display_path(&file)).unwrap_or_else(|| build_rendered_source(&file, output))
        };
        outputs.into_iter().map(build_source).collect()
    }

    /// Returns the file in the repository that has `path` in the package, or else the chart's root.
    fn locate_in_chart(&self, chart: Option<&Chart>, path: &str) -> PathBuf {
        chart.and_then(|chart| chart.files.get(Path::new(path)).cloned()).unwrap_or_else(|| self.chart_root())
    }

    fn resolve_source_path(&self, path: &str) -> PathBuf {
        Path::new(".").join(self.source_root).join(path.trim_start_matches('/'))
    }

    fn derive_release_name(&self) -> String {
        let name = self.object.get_str("metadata.name").unwrap_or_default();
        let release_name =
            match ["spec.releaseName", "spec.targetNamespace"].map(|path| self.object.get_non_empty_str(path)) {
                [Some(release_name), _] => release_name.into(),
                [None, Some(target_namespace)] => format!("{target_namespace}-{name}"),
                [None, None] => name.into(),
            };
        if release_name.len() <= MAX_RELEASE_NAME_LEN {
            return release_name;
        }
        let hash = base16ct::lower::encode_string(&Sha256::digest(&release_name));
        let prefix_length = release_name.floor_char_boundary(MAX_RELEASE_NAME_LEN - RELEASE_NAME_HASH_LEN - 1);
        format!("{}-{}", &release_name[..prefix_length], &hash[..RELEASE_NAME_HASH_LEN])
    }

    fn get_release_namespace(&self) -> &str {
        let target_namespace = self.object.get_non_empty_str("spec.targetNamespace");
        target_namespace.or(self.object.get_non_empty_str("metadata.namespace")).unwrap_or("default")
    }

    fn format_name(&self) -> String {
        let [namespace, name] =
            ["metadata.namespace", "metadata.name"].map(|path| self.object.get_str(path).unwrap_or_default());
        format!("HelmRelease {namespace}/{name}")
    }
}

/// Returns a source whose findings are located at the start of `file`, because `output` has other lines than it.
fn build_rendered_source(file: &Path, output: String) -> SourceFile {
    SourceFile::new(display_path(file), output).with_origin(SourceOrigin::Rendered(Vec::new()))
}
