//! The findings and the errors of a check, in one form that borrows nothing.

use std::path::{Path, PathBuf};

use mcpg_check::{
    ClusterNames, InputError, InputErrorKind, LocatedFinding, Report, SourceFix, SourceLocation, UnknownValue,
};
use mcpg_loader::{
    CollectError, GraphError, GraphErrorKind, InputLoadError, KustomizationError, ProjectError, RenderError,
    display_path, resolve_path,
};
use mcpg_policies::Level;
use mcpg_yaml::{Position, YamlError};

const FILE_START: Position = Position { line: 1, column: 1 };

/// A finding, or an error at one of its locations.
#[derive(Clone, Debug)]
pub(crate) struct ReportItem {
    pub(crate) kind: ItemKind,
    pub(crate) message: String,
    /// The resolved path of the file of `location`.
    pub(crate) path: Option<PathBuf>,
    pub(crate) location: Option<SourceLocation>,
    /// The other locations of an error.
    pub(crate) related_locations: Vec<SourceLocation>,
}

#[derive(Clone, Debug)]
pub(crate) enum ItemKind {
    Finding { rule: String, level: Level, fix: Option<Box<SourceFix>> },
    Error(InputErrorKind),
}

impl ReportItem {
    /// Returns the findings, the warnings on the settings and the errors of `report`.
    pub(crate) fn from_report(report: &Report) -> Vec<Self> {
        let findings = report.group_findings().into_iter().map(|(object, located, clusters)| {
            // The location can be that of a patch or a variable, which several objects share.
            let is_in_own_file = located.location.as_ref().is_some_and(|location| location.file == object.file_name);
            let subject = match clusters[..] {
                [] if is_in_own_file => String::new(),
                [] => format!("In {}", object.object_ref),
                _ => format!("In {} of {}", object.object_ref, ClusterNames(&clusters)),
            };
            Self::from_finding(located, &subject)
        });
        let settings_warnings = report.settings_warnings.iter().map(|located| Self::from_finding(located, ""));
        findings.chain(settings_warnings).chain(report.errors.iter().flat_map(Self::from_error)).collect()
    }

    /// Returns an item for each location of `error`, or one without a location.
    pub(crate) fn from_error(error: &InputError) -> Vec<Self> {
        let message = InputError { hint: find_hint(&error.kind), ..error.clone() }.format_message();
        let clusters =
            if error.clusters.is_empty() { String::new() } else { format!("In {}", ClusterNames(&error.clusters)) };
        let build_item = |location: Option<&SourceLocation>| Self {
            related_locations: error.locations.iter().filter(|&other| Some(other) != location).cloned().collect(),
            ..Self::new(ItemKind::Error(error.kind.clone()), &[&message, &clusters], location)
        };
        match &error.locations[..] {
            [] => vec![build_item(None)],
            locations => locations.iter().map(Some).map(build_item).collect(),
        }
    }

    pub(crate) fn is_in_file(&self, path: &Path) -> bool {
        self.path.as_deref() == Some(path)
    }

    /// Returns the rule id of a finding.
    pub(crate) fn rule(&self) -> Option<&str> {
        if let ItemKind::Finding { rule, .. } = &self.kind { Some(rule) } else { None }
    }

    pub(crate) fn fix(&self) -> Option<&SourceFix> {
        if let ItemKind::Finding { fix, .. } = &self.kind { fix.as_deref() } else { None }
    }

    fn from_finding(LocatedFinding { finding, location, fix, .. }: &LocatedFinding, subject: &str) -> Self {
        let kind = ItemKind::Finding { rule: finding.rule.clone(), level: finding.level, fix: fix.clone() };
        let summary = format!("{}: {}", finding.path, finding.message);
        Self::new(kind, &[&summary, &finding.format_help(), subject], location.as_ref())
    }

    /// The message consists of those of `lines` that are not empty.
    fn new(kind: ItemKind, lines: &[&str], location: Option<&SourceLocation>) -> Self {
        Self {
            kind,
            message: lines.iter().copied().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"),
            path: location.map(resolve_file),
            location: location.cloned(),
            related_locations: Vec::new(),
        }
    }
}

/// Returns the resolved path of the file of `location`.
pub(crate) fn resolve_file(location: &SourceLocation) -> PathBuf {
    resolve_path(Path::new(&location.file))
}

pub(crate) fn convert_load_error(error: &InputLoadError) -> InputError {
    match error {
        InputLoadError::Project(ProjectError::Invalid(error)) | InputLoadError::InvalidSettings(error) => error.clone(),
        InputLoadError::Project(ProjectError::MistakenName(file)) => {
            InputError::other(error.to_string()).with_locations(locate_file_start(file))
        }
        InputLoadError::Context(error) => convert_collect_error(error),
        InputLoadError::Project(ProjectError::File(_))
        | InputLoadError::SettingsFile(_)
        | InputLoadError::Base(_)
        | InputLoadError::Cluster(_) => InputError::other(error.to_string()),
    }
}

/// Converts `error`. If it is about a whole file, it is located at the start of that.
pub(crate) fn convert_collect_error(error: &CollectError) -> InputError {
    let (advice, locations) = match error {
        CollectError::Syntax(error) | CollectError::Project(ProjectError::Invalid(error)) => return error.clone(),
        CollectError::Render {
            kustomization,
            cause: RenderError::Graph(GraphError { included_file, kind }),
            deployer,
        } => {
            let file = included_file.as_ref().map_or(kustomization.as_path(), Path::new);
            if let GraphErrorKind::Unreadable(KustomizationError::Syntax(error)) = kind {
                return convert_syntax_error(file, error);
            }
            ("", [locate_file_start(file), deployer.clone()])
        }
        CollectError::Render { kustomization, deployer, .. } => {
            ("", [locate_file_start(kustomization), deployer.clone()])
        }
        CollectError::RemoteResource { kustomization, .. } => (
            ". Copy it into the repository, or add a prefix of it to allowRemote in .mcpg-policy.yaml",
            [locate_file_start(kustomization), None],
        ),
        CollectError::HelmChart { chart_root } => (
            ". To check only the other files, add the chart to exclude in .mcpg-policy.yaml",
            [locate_file_start(&chart_root.join("Chart.yaml")), None],
        ),
        CollectError::Helm(error) => ("", [locate_file_start(&error.chart_root.join("Chart.yaml")), None]),
        CollectError::Flux { location, .. } => ("", [location.clone(), None]),
        CollectError::File(_) | CollectError::Project(_) | CollectError::UnknownCluster { .. } => ("", [None, None]),
    };
    InputError::other(format!("{error}{advice}")).with_locations(locations.into_iter().flatten())
}

/// Converts `error`, which occurred in `file`.
pub(crate) fn convert_syntax_error(file: &Path, YamlError { kind, position }: &YamlError) -> InputError {
    let location = SourceLocation { file: display_path(file), start: *position, end: *position };
    InputError::new(InputErrorKind::Parse(kind.clone())).with_locations([location])
}

/// Returns `None` if `path` is not a file, such as the directory for which Flux generates a kustomization.
fn locate_file_start(path: &Path) -> Option<SourceLocation> {
    path.is_file().then(|| SourceLocation { file: display_path(path), start: FILE_START, end: FILE_START })
}

/// Returns how to resolve an error of `kind` in an editor, which has the project file and no flags.
fn find_hint(kind: &InputErrorKind) -> Option<&'static str> {
    match kind {
        InputErrorKind::MissingNamespace { .. } => Some("Set metadata.namespace"),
        InputErrorKind::NoTenants | InputErrorKind::AbsentNamespace { .. } => {
            Some("List the platform's manifests or a snapshot under clusters.NAME.context in .mcpg-policy.yaml")
        }
        InputErrorKind::UnknownValue { value: UnknownValue::Variable(_), .. } => {
            Some("Define it for Flux, or under clusters.NAME.variables in .mcpg-policy.yaml")
        }
        InputErrorKind::PolicyAsSettings(_) => Some("Convert it with `mcpg-policy import`"),
        _ => None,
    }
}
