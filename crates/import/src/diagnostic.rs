//! The errors and the warnings of an import. Their messages are sanitized, and name no option of a user interface.

use std::collections::HashSet;
use std::fmt;

use mcpg_check::{InputError, InputErrorKind, SourceLocation, format_truncated_list};
use mcpg_policies::display::{DidYouMean, Quoted, Sanitized};
use mcpg_policies::value::FieldPath;
use mcpg_schema::SchemaErrorKind;
use mcpg_yaml::ParseErrorKind;

/// The maximum size of the imported policies as JSON. It is the API server's limit for a request.
pub const MAX_SETTINGS_BYTES: usize = 3 << 20;

/// An error or a warning, with the field that causes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic<K> {
    pub kind: K,
    /// The sanitized kind and name of the object. `None` if the cause is not in an object.
    pub object: Option<String>,
    /// The path in the document. It is empty if the cause is the entire document.
    pub path: FieldPath,
    /// The primary location comes first. Empty if the cause has no position in a file.
    pub locations: Vec<SourceLocation>,
}

/// Why the input cannot be converted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ImportError {
    /// A document cannot be parsed, or an object is declared twice.
    #[error(transparent)]
    Input(InputErrorKind),
    #[error("the input has no ValidatingAdmissionPolicy, and no policy or settings for Kubewarden's cel-policy")]
    NoPolicies,
    #[error("this document is neither an object with an apiVersion and a kind, nor cel-policy settings")]
    UnrecognizedDocument,
    /// The object is a policy of another engine, or has a misspelled type.
    #[error(
        "{} in {} cannot be imported. Only a ValidatingAdmissionPolicy and its bindings in \
         admissionregistration.k8s.io, and Kubewarden's cel-policy, can",
        Quoted(kind),
        Quoted(api_version)
    )]
    UnsupportedKind { api_version: String, kind: String },
    /// A Kubewarden policy runs the module with this URL.
    #[error("the module {} is not cel-policy, so it has no expressions to import", Quoted(.0))]
    UnsupportedModule(String),
    /// A field is invalid, or has an expression that custom rules cannot run. Contains the message of the settings.
    #[error("{0}")]
    InvalidField(String),
    #[error(
        "the input has no ValidatingAdmissionPolicy {}.{}",
        Quoted(name),
        DidYouMean(name, similar_name.as_deref().as_slice())
    )]
    MissingPolicy { name: String, similar_name: Option<String> },
    #[error("must have either a name or a selector")]
    InvalidParamRef,
    /// Contains a sanitized description of the objects that were searched for.
    #[error("the input has no {0}. Add it, because the settings contain a copy of the parameters")]
    MissingParams(String),
    /// A policy has no binding, and the input has this number of objects of its parameter kind.
    #[error("the input has {0} objects of this kind, and no binding that selects one. Add a binding with a paramRef")]
    AmbiguousParams(usize),
    #[error("a Secret cannot be a parameter object, because the settings would contain its data")]
    SecretParams,
    #[error("this parameter object is encrypted or from a snapshot, so its values are unknown")]
    UnknownParams,
    /// The API server rejects a field of a parameter object.
    #[error(transparent)]
    InvalidParams(SchemaErrorKind),
    #[error(
        "the settings up to this policy are larger than {} MiB. Import fewer policies, bindings or parameter objects",
        MAX_SETTINGS_BYTES >> 20
    )]
    SettingsTooLarge,
    #[error("the settings for this policy cannot be parsed: {0}")]
    UnreadableSettings(ParseErrorKind),
}

/// What an import assumes or leaves out.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ImportWarning {
    #[error("the input has no binding for this policy, so it is imported as bound to every request with Deny")]
    AssumedBinding,
    /// Contains the sanitized reference of the only object of the parameter kind.
    #[error("no binding selects a parameter object, so {0} is used for every request")]
    AssumedParams(String),
    #[error("no parameter object is selected, so params is null. Add the object and a paramRef, or set params")]
    NullParams,
    #[error("is not imported, because there is no paramKind")]
    UnusedParamRef,
    /// `is_denied` is the result for the other namespaces.
    #[error(
        "has no namespace, so each namespace has its own parameters. The input has those of {}, and a request in \
         another namespace or in none is {}",
        format_names(namespaces),
        if *is_denied { "denied" } else { "allowed" }
    )]
    PerNamespaceParams { namespaces: Vec<String>, is_denied: bool },
    /// A parameter object has no namespace, and is assumed to be in this one.
    #[error("has no namespace, and is assumed to be in {}", Quoted(.0))]
    AssumedNamespace(String),
    /// A namespaced parameter object or an AdmissionPolicy has no namespace.
    #[error("has no namespace, so it applies to every namespace")]
    AppliesToAllNamespaces,
    #[error("is imported as a warning, which clients see, because custom rules have no level that only logs")]
    AuditAsWarning,
    #[error("has no effect in any validation, because every denial has the same status")]
    IgnoredReason,
    /// A field of a Kubewarden policy that configures the policy server or the webhook.
    #[error("is not imported, because it configures Kubewarden and not the validations")]
    IgnoredField,
    #[error("is imported as Fail, because cel-policy ignores only missing parameters, and denies on any other error")]
    CelPolicyFailurePolicy,
    #[error(
        "custom rules follow Kubernetes, not cel-policy: an integer is not a double, and oldObject is null on CREATE"
    )]
    CelPolicySemantics,
    #[error("these settings select no resources, so they match every CREATE and UPDATE. Narrow matchConstraints")]
    AssumedResources,
    /// A file that was found in a directory has `validations`.
    #[error("this file is not imported, because it has no object. If it has cel-policy settings, name the file")]
    SkippedSettings,
    /// Contains the sanitized references of the objects.
    #[error("not imported, because no policy uses them as parameters: {}", format_names(.0))]
    UnusedObjects(Vec<String>),
}

/// Formats `object: path: message`, without the parts that are absent.
impl<K: fmt::Display> fmt::Display for Diagnostic<K> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(object) = &self.object {
            write!(formatter, "{object}: ")?;
        }
        if !self.path.segments().is_empty() {
            write!(formatter, "{}: ", self.path)?;
        }
        write!(formatter, "{}", self.kind)
    }
}

impl<K> Diagnostic<K> {
    /// Creates a diagnostic on the entire input.
    pub(crate) fn new(kind: K) -> Self {
        Diagnostic { kind, object: None, path: FieldPath::default(), locations: Vec::new() }
    }
}

impl From<InputError> for Diagnostic<ImportError> {
    fn from(error: InputError) -> Self {
        Diagnostic { locations: error.locations, ..Diagnostic::new(ImportError::Input(error.kind)) }
    }
}

/// The errors and the warnings that an import has found.
#[derive(Default)]
pub(crate) struct Diagnostics {
    pub(crate) errors: Vec<Diagnostic<ImportError>>,
    pub(crate) warnings: Vec<Diagnostic<ImportWarning>>,
}

impl Diagnostics {
    /// Returns the warnings, or the errors if there are any.
    pub(crate) fn finish(self) -> Result<Vec<Diagnostic<ImportWarning>>, Vec<Diagnostic<ImportError>>> {
        if self.errors.is_empty() { Ok(sort_unique(self.warnings)) } else { Err(sort_unique(self.errors)) }
    }
}

/// Sorts `diagnostics` by location, and removes the duplicates that a policy with several bindings causes.
fn sort_unique<K: fmt::Display>(mut diagnostics: Vec<Diagnostic<K>>) -> Vec<Diagnostic<K>> {
    diagnostics.sort_by(|left, right| left.locations.cmp(&right.locations));
    let mut seen = HashSet::new();
    diagnostics.retain(|diagnostic| {
        seen.insert((diagnostic.to_string(), diagnostic.locations.first().map(SourceLocation::to_string)))
    });
    diagnostics
}

/// Formats the first of `names`, and the number of the others.
fn format_names(names: &[String]) -> String {
    const MAX_LISTED_NAMES: usize = 5;
    format_truncated_list(names.iter().map(|name| Sanitized(name)), MAX_LISTED_NAMES)
}
