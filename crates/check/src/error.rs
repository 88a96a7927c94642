//! Errors that prevent an input from being checked.

use std::collections::HashMap;
use std::fmt;

use mcpg_policies::ApiResource;
use mcpg_policies::display::{DidYouMean, Quoted, Sanitized};
use mcpg_policies::settings::InvalidSetting;
use mcpg_policies::value::FieldPath;
use mcpg_yaml::ParseErrorKind;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::cluster_names::ClusterNames;
use crate::location::SourceLocation;
use crate::note::Note;
use crate::object_ref::ObjectRef;
use crate::policy_format::PolicyFormat;
use crate::truncated_list::format_truncated_list;

/// Why an input cannot be checked.
///
/// The messages are sanitized, and mention no option of a user interface. An adapter adds those as an
/// [`InputError::hint`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum InputErrorKind {
    /// The text is not YAML or JSON that Kubernetes accepts.
    #[error(transparent)]
    Parse(ParseErrorKind),
    /// A snapshot has a format `version` that this release cannot read.
    #[error("this snapshot has version {}, which needs a newer mcpg-policy", Quoted(version))]
    UnsupportedSnapshotVersion { version: String },
    /// An item of a snapshot has a key at `path` that starts with `$`, and is not a valid marker.
    #[error("an object in this snapshot has an invalid marker at {path}. Export the snapshot again")]
    InvalidSnapshotMarker { path: FieldPath },
    /// The result depends on the values at `paths` of a stored object, which its snapshot withholds. `object` is a
    /// formatted [`ObjectRef`].
    #[error("the result depends on {} of the stored {object}, which the snapshot lacks", format_paths(paths))]
    WithheldValues { object: String, paths: Vec<FieldPath> },
    /// The result depends on the stored objects of a `kind` that the snapshot was not exported with.
    #[error("the result depends on the stored {} objects, which the snapshot lacks", Sanitized(kind))]
    KindNotInSnapshot { kind: String },
    /// A document lacks `apiVersion` or `kind`, and resembles an MCPG resource or shares its file with an object.
    #[error("this object needs both an apiVersion and a kind")]
    IncompleteType,
    /// An object lacks `expected`, which is `apiVersion` or `kind`, and its `key` is a near miss of that.
    #[error("this object has no {expected}. Rename the key {} to \"{expected}\"", Quoted(key))]
    MisspelledKey { key: String, expected: &'static str },
    /// An object has no namespace, none was passed to the parser, and its rules depend on its tenant.
    #[error("{} {} has no namespace, and its tenant's rules depend on that", Sanitized(kind), Quoted(name))]
    MissingNamespace { kind: String, name: String },
    /// Two manifests declare the same object.
    #[error(
        "{} is declared twice in one cluster. If the files are for different clusters, check them separately",
        ObjectRef { group: "", kind, namespace: namespace.as_deref(), name }
    )]
    DuplicateObject { kind: String, namespace: Option<String>, name: String },
    /// No object has a rule or a CRD, and [`Linter::allow_empty`](crate::Linter::allow_empty) is false.
    #[error("no object to check was found")]
    NoObjects,
    /// Namespaced MCPG objects pass without any tenant, and
    /// [`Linter::allow_no_tenants`](crate::Linter::allow_no_tenants) is false.
    #[error("there is no MCPGTenant, so no tenant rule was checked")]
    NoTenants,
    /// No tenant, object or setting mentions the `namespace` that was passed to the parser, and
    /// [`Linter::allow_no_tenants`](crate::Linter::allow_no_tenants) is false.
    #[error(
        "no MCPGTenant, object or platformNamespaces entry has the namespace {}, so no tenant rule was checked",
        Quoted(namespace)
    )]
    UnknownNamespace { namespace: String },
    /// A custom rule needs the Namespace `name`, which is neither a checked nor a stored object.
    #[error("a custom rule reads the Namespace {}, which is not among the objects", Quoted(name))]
    AbsentNamespace { name: String },
    /// A file that should have the current state of the cluster is empty, or has other content.
    #[error("the context file {} has no Kubernetes object", Sanitized(file_name))]
    EmptyContext { file_name: String },
    /// A stored object that a rule looks up has a near miss of a field that rules read. `object` is its reference.
    #[error(
        "{object} has the unknown field {path}, so the rules that look it up ignore it. Did you mean {}?",
        Quoted(expected_name)
    )]
    MisspelledField { object: String, path: FieldPath, expected_name: String },
    /// The `api_version` or the `kind` of a stored object is a near miss of `resource`, which rules look up.
    #[error(
        "{} has no kind {}, so no rule can look this object up. Did you mean {} in {}?",
        Quoted(api_version),
        Quoted(kind),
        Quoted(resource.kind),
        Quoted(&resource.api_version())
    )]
    MisspelledType { api_version: String, kind: String, resource: &'static ApiResource },
    /// Rules that hold the tenant boundary need an unknown `value`, for `object_count` checked objects.
    #[error(
        "{value} is unknown, so {first_object}{} could not be checked against {}",
        if *object_count > 1 { format!(" and {} more", object_count - 1) } else { String::new() },
        rule_ids.join(", ")
    )]
    UnknownValue { value: UnknownValue, rule_ids: Vec<String>, first_object: String, object_count: usize },
    /// The audience of a gateway's tools depends on a value that is not available.
    #[error("the audience of a gateway's tools depends on {0}")]
    UnknownAccess(AccessGap),
    /// Access was requested for objects without any gateway.
    #[error("there is no MCPGGateway, so no tool is listed")]
    NoGateways,
    /// Access or a report was requested for the tenant `name`, which is not among `known_names`.
    #[error(
        "there is no MCPGTenant {}.{}",
        Quoted(name),
        DidYouMean(name, &Vec::from_iter(known_names.iter().map(String::as_str)))
    )]
    UnknownTenant { name: String, known_names: Vec<String> },
    /// The CRD `name` lacks a field that validation requires.
    #[error("{}: the CRD {} needs a group, a kind and a schema for each version", Sanitized(file_name), Quoted(name))]
    InvalidCrd { file_name: String, name: String },
    /// A settings file, a project file or a test file has more than one document.
    #[error("this file must have one document, but a second starts here")]
    MultipleSettingsDocuments,
    /// A settings file has a policy in another format, which must be converted first.
    #[error("this file has {}, not the settings of mcpg-policies", .0.description())]
    PolicyAsSettings(PolicyFormat),
    /// A field of a settings file is rejected.
    #[error("{0}")]
    InvalidSetting(InvalidSetting),
    /// A case of a policy test cannot be run.
    #[error(transparent)]
    Test(#[from] TestError),
    /// A strict check has a note on unchecked content.
    #[error("a strict check fails on unchecked content: {0}")]
    Unchecked(Note),
    /// A report for one tenant has `count` errors whose text can name another tenant.
    #[error(
        "the input has {count} error{}, whose text is withheld because it can name another tenant",
        if *count == 1 { "" } else { "s" }
    )]
    Withheld { count: usize },
    /// An adapter could not use an argument or a program. Contains its sanitized message, which quotes no manifest.
    #[error("{0}")]
    Invocation(String),
    /// An adapter could not load the input. Contains its sanitized message.
    #[error("{0}")]
    Other(String),
}

/// Why a case of a policy test cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TestError {
    /// `expect` has an `id` that is neither a built-in rule nor a custom rule of the settings.
    #[error("there is no rule {}.{}", Quoted(id), DidYouMean(id, suggestion.as_deref().as_slice()))]
    UnknownRule { id: String, suggestion: Option<String> },
    /// The value of `object` or `oldObject` has this number of objects.
    #[error("a request has exactly one object, but this has {0}")]
    ObjectCount(usize),
    /// The sides of an UPDATE, each a formatted [`ObjectRef`], differ in their references.
    #[error("an UPDATE keeps the identity of an object, but object is {object} and oldObject is {old_object}")]
    DifferentObjects { object: String, old_object: String },
    /// Rules were not run, because they need the unknown values in this note.
    #[error("a test must run every rule, but this one has {0}")]
    SkippedRules(Note),
}

/// A value that is not available to a check.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnknownValue {
    /// The Flux variable with this name.
    Variable(String),
    /// A field that SOPS has encrypted. `object` is the sanitized reference of its object.
    Encrypted { object: String, path: FieldPath },
}

impl fmt::Display for UnknownValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            UnknownValue::Variable(name) => write!(formatter, "the variable {}", Sanitized(name)),
            UnknownValue::Encrypted { object, path } => write!(formatter, "the encrypted {path} of {object}"),
        }
    }
}

/// The fields of one object that an audience depends on, and that cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub struct AccessGap {
    /// A formatted [`ObjectRef`].
    pub object: String,
    pub paths: Vec<FieldPath>,
    pub cause: AccessGapCause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AccessGapCause {
    MaskedSnapshot,
    /// The value is encrypted, or needs a variable that is not available.
    UnknownValue,
    WrongType,
}

impl fmt::Display for AccessGap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let cause = match self.cause {
            AccessGapCause::MaskedSnapshot => "which the snapshot has masked",
            AccessGapCause::UnknownValue => "which is encrypted or has an unknown variable",
            AccessGapCause::WrongType => "which has the wrong type",
        };
        write!(formatter, "{} of {}, {cause}", format_paths(&self.paths), self.object)
    }
}

/// Formats the first of `paths`, and the number of the others.
fn format_paths(paths: &[FieldPath]) -> String {
    const MAX_LISTED_PATHS: usize = 3;
    format_truncated_list(paths.iter(), MAX_LISTED_PATHS)
}

/// An error that prevents an input from being checked, with its locations.
#[derive(Clone, Debug, PartialEq)]
pub struct InputError {
    pub kind: InputErrorKind,
    /// The primary location comes first. Empty if the error has no position in a file.
    pub locations: Vec<SourceLocation>,
    /// The names of the clusters that have the error.
    pub clusters: Vec<String>,
    /// A sentence on how to correct the error in a particular user interface. Only adapters set it.
    pub hint: Option<&'static str>,
}

impl InputError {
    pub fn new(kind: InputErrorKind) -> Self {
        InputError { kind, locations: Vec::new(), clusters: Vec::new(), hint: None }
    }

    /// Creates an error of an adapter, such as an I/O error. User input in `message` must be sanitized.
    pub fn other(message: impl Into<String>) -> Self {
        InputError::new(InputErrorKind::Other(message.into()))
    }

    /// Appends `locations` to those of this error.
    pub fn with_locations(mut self, locations: impl IntoIterator<Item = SourceLocation>) -> Self {
        self.locations.extend(locations);
        self
    }

    /// Returns the message of `kind`, followed by `hint`.
    pub fn format_message(&self) -> String {
        match self.hint {
            Some(hint) => format!("{}. {hint}", self.kind),
            None => self.kind.to_string(),
        }
    }
}

/// Combines the errors of several clusters, each with its name if it has one. An error that several have is kept once.
pub(crate) fn merge_errors<'a>(
    errors_by_cluster: impl IntoIterator<Item = (Option<&'a str>, Vec<InputError>)>,
) -> Vec<InputError> {
    let (mut merged, mut indexes_by_text) = (Vec::new(), HashMap::new());
    for (cluster, errors) in errors_by_cluster {
        for error in errors {
            let index = *indexes_by_text.entry(error.to_string()).or_insert_with(|| {
                merged.push(error);
                merged.len() - 1
            });
            let clusters = &mut merged[index].clusters;
            clusters.extend(cluster.filter(|&name| clusters.last().is_none_or(|last| last != name)).map(String::from));
        }
    }
    merged
}

/// Formats the message, and then each location and the clusters on their own lines.
impl fmt::Display for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.format_message())?;
        self.locations.iter().try_for_each(|location| write!(formatter, "\n  --> {location}"))?;
        if self.clusters.is_empty() {
            Ok(())
        } else {
            write!(formatter, "\n  = note: in {}", ClusterNames(&self.clusters))
        }
    }
}

impl std::error::Error for InputError {}

/// Serializes an item of `errors` in the JSON report.
impl Serialize for InputError {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("InputError", 3)?;
        fields.serialize_field("message", &self.format_message())?;
        fields.serialize_field("places", &self.locations)?;
        if !self.clusters.is_empty() {
            fields.serialize_field("clusters", &self.clusters)?;
        }
        fields.end()
    }
}
