//! The project file, `.mcpg-policy.yaml`, which configures the checks of one repository.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;
use mcpg_check::{InputError, PROJECT_KEYS, SourceFile, settings};
use mcpg_policies::display::{OneOf, Quoted};
use mcpg_policies::settings::{Settings, SettingsErrorSink, SettingsSchema};
use mcpg_policies::syntax::name::is_variable_name;
use mcpg_policies::value::{CursorState, Node};

use crate::error::{FileError, sanitize};
use crate::file_system::{Disk, FileSystem};
use crate::path::{display_path, find_checkout_root, get_working_directory, to_relative_path};

/// The names of the project file, in order of precedence.
pub const PROJECT_FILE_NAMES: [&str; 2] = [".mcpg-policy.yaml", ".mcpg-policy.yml"];

/// Likely mistakes for [`PROJECT_FILE_NAMES`].
const MISTAKEN_FILE_NAMES: [&str; 4] =
    ["mcpg-policy.yaml", "mcpg-policy.yml", ".mcpg-policies.yaml", ".mcpg-policies.yml"];

const SOURCE_KINDS: [&str; 4] = ["GitRepository", "OCIRepository", "Bucket", "ExternalArtifact"];

/// The contents of a project file. Its paths are joined to `directory`. The default configures nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Project {
    /// The directory of the file. It is empty for the working directory.
    pub directory: PathBuf,
    pub settings_path: Option<PathBuf>,
    /// Patterns in gitignore syntax, relative to `directory`.
    pub exclude: Vec<String>,
    /// The Flux sources that are this repository.
    pub sources: Vec<SourceId>,
    /// Prefixes of the URLs that a kustomization may reference.
    pub allow_remote: Vec<String>,
    pub clusters: BTreeMap<String, ClusterConfig>,
}

/// An entry of [`Project::clusters`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterConfig {
    /// Where the cluster starts. If this is empty, the entry configures the discovered cluster of the same name.
    pub paths: Vec<PathBuf>,
    /// The current state of the cluster.
    pub context_paths: Vec<PathBuf>,
    /// The values of the variables that no source in the repository defines.
    pub variables: BTreeMap<String, String>,
}

/// Identifies a Flux source in a cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

/// A project file could not be loaded.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ProjectError {
    #[error(transparent)]
    File(FileError),
    /// The file has a syntax error, or one of its fields is rejected.
    #[error(transparent)]
    Invalid(InputError),
    /// There is no project file, but the file at this path has the contents of one, and a similar name.
    #[error("{} would be ignored. Rename it to {}", sanitize(display_path(.0)), PROJECT_FILE_NAMES[0])]
    MistakenName(PathBuf),
}

impl Project {
    /// Loads the nearest project file in `path` or its ancestors. Without one, it configures nothing.
    ///
    /// The search ends at the root of the Git checkout. Outside a checkout, it ends at the working directory.
    pub fn discover(path: &Path) -> Result<Self, Vec<ProjectError>> {
        Self::discover_in(&Disk, path)
    }

    pub(crate) fn discover_in(file_system: &dyn FileSystem, path: &Path) -> Result<Self, Vec<ProjectError>> {
        if let Some(file) = find_nearest_file(file_system, path, &PROJECT_FILE_NAMES) {
            return Self::load(file_system, &file);
        }
        // A settings file or a manifest can have such a name too.
        let has_project_keys = |file: &PathBuf| {
            Self::load(file_system, file)
                .is_ok_and(|project| Self { directory: PathBuf::new(), ..project } != Self::default())
        };
        match find_nearest_file(file_system, path, &MISTAKEN_FILE_NAMES).filter(has_project_keys) {
            Some(file) => Err(vec![ProjectError::MistakenName(file)]),
            None => Ok(Self { directory: find_default_directory(file_system, path), ..Self::default() }),
        }
    }

    fn load(file_system: &dyn FileSystem, file: &Path) -> Result<Self, Vec<ProjectError>> {
        let source = file_system.read_source(file).map_err(|error| vec![ProjectError::File(error)])?;
        Self::parse(&source, file.parent().unwrap_or(file))
            .map_err(|errors| errors.into_iter().map(ProjectError::Invalid).collect())
    }

    /// Parses `source`, which is the project file of `directory`. Returns one error for each rejected field.
    pub fn parse(source: &SourceFile, directory: &Path) -> Result<Self, Vec<InputError>> {
        settings::parse_file(source, |document| {
            let schema = SettingsSchema { settings: &PROJECT_KEYS, rule_ids: &[], unconfigurable_ids: &[] };
            Settings::parse(document, &schema, &validate_values)?;
            Ok(Self::from_node(CursorState::default().root(document), directory))
        })
    }

    /// Returns whether a kustomization may reference `url`.
    pub fn allows_remote(&self, url: &str) -> bool {
        !url.contains("/..") && self.allow_remote.iter().any(|prefix| url.starts_with(prefix))
    }

    /// Returns the context paths of all clusters.
    pub fn list_context_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.clusters.values().flat_map(|cluster| &cluster.context_paths)
    }

    fn from_node(root: Node, directory: &Path) -> Self {
        let read_strings = |key| root.get(key).string_items().map(String::from).collect();
        let read_paths = |list: Node| list.string_items().map(|path| directory.join(path)).collect();
        let read_cluster = |cluster: Node| ClusterConfig {
            paths: read_paths(cluster.get("paths")),
            context_paths: read_paths(cluster.get("context")),
            variables: (cluster.get("variables").entries())
                .map(|(name, value)| (name.into(), value.str_or_empty().into()))
                .collect(),
        };
        Project {
            directory: directory.into(),
            settings_path: root.get("settings").as_str().map(|path| directory.join(path)),
            exclude: read_strings("exclude"),
            sources: root.get("sources").string_items().filter_map(SourceId::parse).collect(),
            allow_remote: read_strings("allowRemote"),
            clusters: root.get("clusters").entries().map(|(name, node)| (name.into(), read_cluster(node))).collect(),
        }
    }
}

impl SourceId {
    fn parse(text: &str) -> Option<Self> {
        let [kind, namespace, name] = text.split('/').collect::<Vec<_>>().try_into().ok()?;
        let is_valid = SOURCE_KINDS.contains(&kind) && !namespace.is_empty() && !name.is_empty();
        is_valid.then(|| SourceId { kind: kind.into(), namespace: namespace.into(), name: name.into() })
    }
}

/// Formats `KIND/NAMESPACE/NAME`, as in the project file. The result is not escaped.
impl fmt::Display for SourceId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}/{}", self.kind, self.namespace, self.name)
    }
}

/// Returns whether `pattern` can be an item of [`Project::exclude`].
pub fn is_valid_pattern(pattern: &str) -> bool {
    GitignoreBuilder::new("").add_line(None, pattern).is_ok()
}

/// Returns the working directory, unless `path` is a directory outside it.
fn find_default_directory(file_system: &dyn FileSystem, path: &Path) -> PathBuf {
    let is_outside = |path: &PathBuf| get_working_directory().is_none_or(|directory| !path.starts_with(directory));
    file_system
        .canonicalize(path)
        .ok()
        .filter(|path| file_system.is_directory(path) && is_outside(path))
        .unwrap_or_default()
}

/// Returns the nearest file with one of `file_names` in `path` or its ancestors. It is relative if `path` is.
fn find_nearest_file(file_system: &dyn FileSystem, path: &Path, file_names: &[&str]) -> Option<PathBuf> {
    let start = file_system.canonicalize_nearest(path)?;
    let working_directory = get_working_directory().filter(|directory| start.starts_with(directory));
    let last_directory = find_checkout_root(&start).or(working_directory).unwrap_or(&start);
    (start.ancestors().take_while(|directory| directory.starts_with(last_directory)))
        .flat_map(|directory| file_names.iter().map(|file_name| directory.join(file_name)))
        .find(|file| file_system.has_entry(file))
        .map(|file| if path.is_relative() { to_relative_path(&file) } else { file })
}

/// Reports the errors that the types in [`PROJECT_KEYS`] do not express.
fn validate_values(root: Node, report: SettingsErrorSink) {
    for source in root.get("sources").items().filter(|source| SourceId::parse(source.str_or_empty()).is_none()) {
        report(source, format!("must be KIND/NAMESPACE/NAME, where KIND is {}.", OneOf(&SOURCE_KINDS)));
    }
    for pattern in root.get("exclude").items() {
        if !is_valid_pattern(pattern.str_or_empty()) {
            report(pattern, format!("{} is not a valid gitignore pattern.", pattern.quoted()));
        }
    }
    for (_, cluster) in root.get("clusters").entries_with_nulls() {
        if !cluster.is_present() {
            report(cluster, "must have paths, context or variables.".into());
        }
        for (name, value) in cluster.get("variables").entries_with_nulls() {
            if !is_variable_name(name) {
                report(value, format!("{} is not a variable name. Use letters, digits and \"_\".", Quoted(name)));
            } else if !value.is_present() {
                report(value, "has no value. Write \"\" for an empty one.".into());
            }
        }
    }
}
