//! Parses the references in a kustomization, or in the configuration of a kustomize plugin.

use std::sync::Arc;

use mcpg_check::{PatchTarget, SourceFile};
use mcpg_policies::GroupVersionKind;
use mcpg_policies::value::{Map, Value};
use mcpg_yaml::{SpannedValue, YamlError, parse_documents};

use crate::error::FileError;

/// How a kustomization uses a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FileRole {
    Resource,
    Patch,
    /// The configuration of a generator, a transformer or a validator.
    Plugin,
    /// The field specifications of transformers.
    Configuration,
    /// Any other input, such as a generator's file.
    Data,
}

/// The fields of kustomizations and built-in plugin configurations that contain a path. See [`get_field_values`].
const PATH_FIELDS: &[(&str, FileRole)] = &[
    ("resources", FileRole::Resource),
    ("bases", FileRole::Resource),
    ("components", FileRole::Resource),
    ("patches.path", FileRole::Patch),
    ("patchesJson6902.path", FileRole::Patch),
    ("patchesStrategicMerge", FileRole::Patch),
    ("path", FileRole::Patch),
    ("paths", FileRole::Patch),
    ("generators", FileRole::Plugin),
    ("transformers", FileRole::Plugin),
    ("validators", FileRole::Plugin),
    ("configurations", FileRole::Configuration),
    ("crds", FileRole::Data),
    ("openapi.path", FileRole::Data),
    ("replacements.path", FileRole::Data),
    ("targetFilePath", FileRole::Data),
    ("configMapGenerator.env", FileRole::Data),
    ("configMapGenerator.envs", FileRole::Data),
    ("configMapGenerator.files", FileRole::Data),
    ("secretGenerator.env", FileRole::Data),
    ("secretGenerator.envs", FileRole::Data),
    ("secretGenerator.files", FileRole::Data),
    ("env", FileRole::Data),
    ("envs", FileRole::Data),
    ("files", FileRole::Data),
];

/// The fields with which a kustomization can modify its resources outside their `metadata`.
const TRANSFORMER_FIELDS: [&str; 6] =
    ["patches", "patchesJson6902", "patchesStrategicMerge", "replacements", "transformers", "vars"];
/// The fields that affect every object of a build, and not only the resources of their own kustomization.
const GLOBAL_FIELDS: [&str; 3] = ["crds", "openapi", "vars"];
/// The fields that list Helm charts, and the keys of a chart's repository and name.
pub(super) const HELM_FIELDS: [(&str, [&str; 2]); 2] =
    [("helmCharts", ["repo", "name"]), ("helmChartInflationGenerator", ["chartRepoUrl", "chartName"])];
/// The only fields of a kustomization that just lists resources.
const RESOURCE_LIST_FIELDS: [&str; 4] = ["apiVersion", "kind", "metadata", "resources"];
const KUSTOMIZE_GROUP: &str = "kustomize.config.k8s.io";

/// A kustomization or a plugin configuration could not be read.
#[derive(Clone, Debug, thiserror::Error)]
pub enum KustomizationError {
    #[error(transparent)]
    File(FileError),
    #[error(transparent)]
    Syntax(YamlError),
}

/// The properties of a kustomization or a plugin configuration that determine how it is rendered.
#[derive(Debug, Default)]
pub(crate) struct Kustomization {
    /// The first document, which is the only one that kustomize reads from a kustomization.
    pub(crate) document: Map<'static>,
    /// The paths and URLs that it references, as written.
    pub(super) references: Vec<(String, FileRole)>,
    /// The patches, for locating the values that they set.
    pub(crate) patches: Vec<Patch>,
    /// The Helm charts that it lists, each as `REPOSITORY/NAME`.
    pub(super) helm_charts: Vec<String>,
    /// Whether it configures the plugin that renders a Helm chart.
    pub(super) has_helm_plugin: bool,
    pub(super) is_component: bool,
    /// Whether it only lists resources.
    pub(super) is_resource_list: bool,
    /// Whether it has one of [`TRANSFORMER_FIELDS`].
    pub(super) transforms_resources: bool,
    /// Whether it has one of [`GLOBAL_FIELDS`].
    pub(super) has_global_effect: bool,
    /// Whether the file is a Kubernetes manifest instead. A Flux Kustomization can have the same file name.
    pub(crate) is_manifest: bool,
}

/// A strategic merge patch or a JSON patch.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub(crate) target: Option<PatchTarget>,
    pub(crate) body: PatchBody,
}

#[derive(Clone, Debug)]
pub(crate) enum PatchBody {
    /// A path, as written.
    Reference(String),
    Text(Arc<SourceFile>),
}

impl Kustomization {
    pub(super) fn parse(source: &Arc<SourceFile>) -> Result<Self, YamlError> {
        let text = source.text();
        let mut kustomization = Self::from_documents(&parse_documents(text)?);
        for document in SpannedValue::parse_documents(text, 0..text.len()) {
            let lists = ["patchesStrategicMerge", "patches", "patchesJson6902", "paths"].map(|key| document.get(key));
            // The configuration of a patch plugin has the fields of a list entry.
            let entries = lists.into_iter().flatten().flat_map(SpannedValue::items).chain([&document]);
            kustomization.patches.extend(entries.filter_map(|entry| Patch::from_entry(entry, source)));
        }
        Ok(kustomization)
    }

    /// Creates a kustomization whose `patches` field is empty.
    pub(crate) fn from_documents(documents: &[Value]) -> Self {
        let group = documents.first().map_or("", |document| GroupVersionKind::from_object(document).group);
        let is_manifest = !group.is_empty() && group != KUSTOMIZE_GROUP;
        let mut kustomization = Self { is_resource_list: true, is_manifest, ..Self::default() };
        if let Some(Value::Map(document)) = documents.first().map(Value::to_static) {
            kustomization.document = document;
        }
        kustomization.add_documents(documents);
        kustomization
    }

    fn add_documents<'a>(&mut self, documents: impl IntoIterator<Item = &'a Value<'a>>) {
        for document in documents {
            self.add_document(document);
        }
    }

    fn add_document(&mut self, document: &Value) {
        let has_field = |field| !get_field_values(document, field).is_empty();
        let kind = get_field_values(document, "kind").into_iter().find_map(Value::as_str);
        self.is_component |= kind == Some("Component");
        self.has_helm_plugin |= kind == Some("HelmChartInflationGenerator");
        for (field, keys) in HELM_FIELDS {
            let charts = get_field_values(document, field).into_iter();
            self.helm_charts.extend(charts.map(|chart| format_chart_address(chart, keys)));
        }
        self.has_global_effect |= GLOBAL_FIELDS.into_iter().any(has_field);
        self.transforms_resources |= TRANSFORMER_FIELDS.into_iter().any(has_field);
        self.is_resource_list &= is_resource_list(document);

        self.add_documents(get_field_values(document, "items"));
        for &(field, role) in PATH_FIELDS {
            let entries = get_field_values(document, field).into_iter().filter_map(Value::as_str);
            for entry in entries.filter(|entry| !entry.is_empty()) {
                self.add_entry(field, role, entry);
            }
        }
    }

    /// Adds `entry`, which is a value of `field`. It is a path, an inline plugin configuration or an inline patch.
    fn add_entry(&mut self, field: &str, role: FileRole, entry: &str) {
        match (role, parse_inline_documents(entry)) {
            (FileRole::Plugin, Some(configurations)) => self.add_documents(&configurations),
            (FileRole::Patch, Some(_)) if !field.ends_with("path") => {}
            // A generator's file can have a key: `key=path`.
            _ if field.ends_with("files") => {
                self.references.push((entry.split_once('=').map_or(entry, |(_, path)| path).into(), role));
            }
            _ => self.references.push((entry.into(), role)),
        }
    }
}

impl Patch {
    /// Reads `entry` of `source`, which is a path, an inline patch, or a mapping with one of those and a target.
    fn from_entry(entry: &SpannedValue, source: &Arc<SourceFile>) -> Option<Self> {
        let field = entry.get("patch").or_else(|| entry.get("path")).unwrap_or(entry);
        let text = field.as_scalar()?.as_str()?;
        let body = if entry.get("patch").is_some() || parse_inline_documents(text).is_some() {
            PatchBody::Text(Arc::new(SourceFile::embed(source, field.span.clone(), text)))
        } else {
            PatchBody::Reference(text.into())
        };
        Some(Patch { target: entry.get("target").map(|target| PatchTarget::new(|key| target.get_str(key))), body })
    }
}

fn format_chart_address(chart: &Value, keys: [&str; 2]) -> String {
    let parts = keys.into_iter().filter_map(|key| get_field_values(chart, key).first()?.as_str());
    parts.map(|part| part.trim_end_matches('/')).collect::<Vec<_>>().join("/")
}

fn is_resource_list(document: &Value) -> bool {
    let Some(fields) = document.as_map() else { return false };
    fields.non_null_entries().all(|(key, _)| RESOURCE_LIST_FIELDS.contains(&key))
        && get_field_values(document, "resources").into_iter().all(|entry| entry.as_str().is_some())
}

/// Parses `entry` as an inline patch or plugin configuration. Returns `None` if it is not a YAML object with a `kind`.
pub(super) fn parse_inline_documents(entry: &str) -> Option<Vec<Value<'_>>> {
    let documents = parse_documents(entry).ok()?;
    documents.first()?.get("kind").is_some().then_some(documents)
}

/// Returns the values at `dotted_path` in `document`. Lists are flattened, and keys are case-insensitive, as in
/// kustomize.
fn get_field_values<'a>(document: &'a Value<'a>, dotted_path: &str) -> Vec<&'a Value<'a>> {
    dotted_path.split('.').fold(vec![document], |parents, segment| {
        parents
            .into_iter()
            .filter_map(Value::as_map)
            .flat_map(|map| map.non_null_entries())
            .filter(|(key, _)| is_same_key(key, segment))
            .flat_map(|(_, value)| value.as_list().unwrap_or(std::slice::from_ref(value)))
            .collect()
    })
}

/// Returns whether kustomize reads `key` as the field `name`.
pub(crate) fn is_same_key(key: &str, name: &str) -> bool {
    key.chars().flat_map(char::to_uppercase).eq(name.chars().flat_map(char::to_uppercase))
}

/// Returns the list `name` of `document`, and inserts it if it is absent. Returns `None` if it is not a list.
pub(crate) fn get_or_insert_list<'d>(
    document: &'d mut Map<'static>,
    name: &str,
) -> Option<&'d mut Vec<Value<'static>>> {
    let key = document.iter().map(|(key, _)| key).find(|key| is_same_key(key, name)).unwrap_or(name).to_owned();
    let field = document.entry(key);
    if *field == Value::Null {
        *field = Value::List(Vec::new());
    }
    if let Value::List(items) = field { Some(items) } else { None }
}
