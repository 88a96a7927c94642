//! Notes on the inputs that a check skipped, or checked only with an assumption.
//!
//! Content that may be deployed but could not be checked is never omitted from a report. It is either an
//! error, or a note whose kind [is unchecked](NoteKind::is_unchecked), which a strict check reports as an error too.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use mcpg_policies::display::Sanitized;
use serde::{Serialize, Serializer};

const MAX_EXAMPLE_COUNT: usize = 5;

/// Why inputs were skipped, or checked only in part. The variant names are the `topic` values of the JSON report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum NoteKind {
    /// An object has no namespace, and was checked in the default one.
    AssumedNamespace,
    /// A rule needs the value of a Flux variable that is not available.
    Placeholder,
    /// A rule needs a value that SOPS has encrypted.
    Encrypted,
    /// A file is a template that declares a kind that the rules use.
    Template,
    /// A Flux Kustomization has `spec.patches`.
    FluxPatches,
    /// A Flux Kustomization has `spec.components`.
    FluxComponents,
    /// An object has the kind or the group of an MCPG resource, but is not one.
    UnknownKind,
    /// A pattern, a validation rule or a whole version of a CRD could not be applied.
    Schema,
    /// A snapshot is among the checked files. It can only supply stored objects.
    Snapshot,
    /// A path cannot be checked until it is rendered.
    NotRendered,
    /// An object was checked without any tenant.
    NoTenants,
    /// A cluster of the context deploys checked files, which were checked without the changes that Flux makes to them.
    DeployedByContext,
    /// A Flux Kustomization deploys from another repository or registry.
    ForeignSource,
    /// A HelmRelease installs a chart from another repository or registry.
    RemoteChart,
    /// A kustomization references a URL that the project allows.
    RemoteResource,
    /// A kustomization or an ignore file leaves a file out of every cluster.
    NotDeployed,
    /// No cluster deploys an object, which was checked with the clusters as its context.
    Undeployed,
    /// Several Kustomizations or HelmReleases deploy different versions of an object, each of which was checked.
    Conflicting,
    /// A kustomization that no cluster deploys could not be rendered.
    UndeployedNotRendered,
    /// No rule applies to the kind of the object of a test case.
    UnmatchedCase,
    /// An exclude pattern matches a file.
    Excluded,
    /// The settings file or the project file differs from that of the base.
    ChangedConfiguration,
    /// The base has an error, so none of its violations is inherited, and a deletion can go unnoticed.
    BaseError,
    /// Only the base has a cluster.
    RemovedCluster,
    /// The base has no object for a cluster or for the checked paths.
    EmptyBase,
    /// A change removes an object from a kustomization, and leaves its file.
    Unlisted,
    /// A new gateway opens a tool to more callers than the deleted gateway that it replaces.
    ReplacedGateway,
    /// The audience of a gateway's tools depends on a value that is not available.
    UnknownAccess,
    /// A route or a server refers to a gateway that is not among the objects.
    MissingGateway,
    /// No cluster deploys a file, so it grants no access.
    NotListed,
    /// A report for one tenant omits an object that an unknown value may put into a namespace of that tenant.
    UnknownOwner,
}

impl NoteKind {
    /// Returns whether the note is about content that may be deployed, and that rules could not be run on.
    pub fn is_unchecked(self) -> bool {
        match self {
            NoteKind::Placeholder
            | NoteKind::Encrypted
            | NoteKind::Template
            | NoteKind::FluxPatches
            | NoteKind::FluxComponents
            | NoteKind::UnknownKind
            | NoteKind::Schema
            | NoteKind::NotRendered
            | NoteKind::DeployedByContext
            | NoteKind::ForeignSource
            | NoteKind::RemoteChart
            | NoteKind::RemoteResource
            | NoteKind::UndeployedNotRendered
            | NoteKind::BaseError
            | NoteKind::UnknownAccess
            | NoteKind::MissingGateway
            | NoteKind::UnknownOwner => true,
            NoteKind::AssumedNamespace
            | NoteKind::Snapshot
            | NoteKind::NoTenants
            | NoteKind::NotDeployed
            | NoteKind::Undeployed
            | NoteKind::Conflicting
            | NoteKind::UnmatchedCase
            | NoteKind::Excluded
            | NoteKind::ChangedConfiguration
            | NoteKind::RemovedCluster
            | NoteKind::EmptyBase
            | NoteKind::Unlisted
            | NoteKind::ReplacedGateway
            | NoteKind::NotListed => false,
        }
    }

    /// Returns whether a reviewer of a change must know of the note, because a pass does not cover what it is about.
    pub fn needs_review(self) -> bool {
        matches!(
            self,
            NoteKind::ChangedConfiguration
                | NoteKind::BaseError
                | NoteKind::RemovedCluster
                | NoteKind::EmptyBase
                | NoteKind::Unlisted
                | NoteKind::ReplacedGateway
                | NoteKind::UnknownAccess
                | NoteKind::MissingGateway
        )
    }

    /// Returns the singular noun for the counted inputs, and the text that follows it.
    fn message_parts(self) -> (&'static str, &'static str) {
        match self {
            NoteKind::AssumedNamespace => ("object", "with no namespace, for which one was assumed"),
            NoteKind::Placeholder => ("unknown value", "for which rules were skipped"),
            NoteKind::Encrypted => ("encrypted value", "for which rules were skipped"),
            NoteKind::Template => ("template", "with kinds that rules apply to, not rendered and skipped"),
            NoteKind::FluxPatches => ("Flux Kustomization", "with patches, which were not applied"),
            NoteKind::FluxComponents => ("Flux Kustomization", "with components, which were not applied"),
            NoteKind::UnknownKind => ("object", "skipped, whose apiVersion and kind only resemble MCPG's"),
            NoteKind::Schema => ("schema constraint", "not checked"),
            NoteKind::Snapshot => ("snapshot", "skipped"),
            NoteKind::NotRendered => ("path", "not rendered and skipped"),
            NoteKind::NoTenants => ("object", "checked without any MCPGTenant, so no tenant rule was applied"),
            NoteKind::DeployedByContext => {
                ("cluster", "of the context, whose Flux patches and variables were not applied to the checked files")
            }
            NoteKind::ForeignSource => ("Flux Kustomization", "with a source outside this repository, not checked"),
            NoteKind::RemoteChart => ("HelmRelease", "with a chart outside this repository, not rendered"),
            NoteKind::RemoteResource => ("remote resource", "allowed, but not fetched or checked"),
            NoteKind::NotDeployed => ("file", "that a kustomization or an ignore file leaves out, not checked"),
            NoteKind::UndeployedNotRendered => ("render error", "in files that no cluster deploys"),
            NoteKind::Undeployed => ("object", "that no cluster deploys, checked with the clusters as the context"),
            NoteKind::Conflicting => ("object", "that Flux deploys in several versions, which overwrite each other"),
            NoteKind::BaseError => ("error", "in the base, so no violation is inherited and deletions may be missed"),
            NoteKind::RemovedCluster => ("cluster", "that only the base has, whose deletions were not checked"),
            NoteKind::EmptyBase => ("base", "without any object, so everything counts as created"),
            NoteKind::Unlisted => {
                ("object", "removed from its kustomization but not from its file, counted as deleted")
            }
            NoteKind::ReplacedGateway => {
                ("tool", "with more callers on a new gateway than on the one that it replaces")
            }
            NoteKind::UnknownAccess => ("object", "for whose gateway the changes of access are unknown"),
            NoteKind::MissingGateway => ("gateway", "referred to but not found, so its access is unknown"),
            NoteKind::NotListed => ("file", "that no cluster deploys, not listed"),
            NoteKind::UnknownOwner => ("object", "not reported, whose tenant depends on an unknown value"),
            NoteKind::UnmatchedCase => ("case", "with a kind that no rule applies to"),
            NoteKind::Excluded => ("file", "excluded, not checked"),
            NoteKind::ChangedConfiguration => {
                ("configuration file", "changed since the base, which can relax this check")
            }
        }
    }
}

/// The inputs that one [`NoteKind`] applies to.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    #[serde(rename = "topic")]
    pub kind: NoteKind,
    pub count: usize,
    /// The sanitized names of the inputs: all of them if `kind` is unchecked, and otherwise the first five. A report for
    /// one tenant has only the names of that tenant's inputs.
    pub examples: Vec<String>,
    /// The names that are not among `examples`.
    #[serde(skip)]
    omitted_names: Vec<String>,
}

impl Note {
    /// Formats the count, and what applies to the counted inputs.
    pub fn format_summary(&self) -> String {
        let (noun, predicate) = self.kind.message_parts();
        format!("{} {noun}{} {predicate}", self.count, if self.count == 1 { "" } else { "s" })
    }

    /// Returns the sanitized name of each input that has one.
    pub(crate) fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.examples.iter().chain(&self.omitted_names).map(String::as_str)
    }
}

/// The notes of a check, with at most one of each kind.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    notes_by_kind: BTreeMap<NoteKind, Note>,
    /// Unchecked content is listed once, even if several clusters deploy it.
    unchecked_names: HashSet<(NoteKind, String)>,
}

impl Notes {
    /// Counts one input with the name `example`.
    pub fn add(&mut self, kind: NoteKind, example: impl fmt::Display) {
        self.add_sanitized(kind, Sanitized(&example.to_string()).to_string());
    }

    /// Adds the counts and examples of `others`.
    pub fn extend(&mut self, others: &Notes) {
        for other in others.iter() {
            other.iter_names().for_each(|name| self.add_sanitized(other.kind, name.into()));
            self.add_unnamed(other.kind, other.count - other.iter_names().count());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.notes_by_kind.is_empty()
    }

    /// Returns the notes in the declaration order of [`NoteKind`].
    pub fn iter(&self) -> impl Iterator<Item = &Note> {
        self.notes_by_kind.values()
    }

    /// Like [`add`](Self::add), for a name that is sanitized already and must not be truncated.
    pub(crate) fn add_sanitized(&mut self, kind: NoteKind, name: String) {
        if kind.is_unchecked() && !self.unchecked_names.insert((kind, name.clone())) {
            return;
        }
        let note = self.get_or_insert(kind);
        note.count += 1;
        let is_example = kind.is_unchecked() || note.examples.len() < MAX_EXAMPLE_COUNT;
        if is_example { &mut note.examples } else { &mut note.omitted_names }.push(name);
    }

    /// Counts `count` inputs whose names are withheld.
    pub(crate) fn add_unnamed(&mut self, kind: NoteKind, count: usize) {
        self.get_or_insert(kind).count += count;
    }

    fn get_or_insert(&mut self, kind: NoteKind) -> &mut Note {
        self.notes_by_kind.entry(kind).or_insert(Note {
            kind,
            count: 0,
            examples: Vec::new(),
            omitted_names: Vec::new(),
        })
    }
}

impl Serialize for Notes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// Formats the count and the first five examples, or all of them with `{:#}`.
impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let max_count = if formatter.alternate() { usize::MAX } else { MAX_EXAMPLE_COUNT };
        let examples = &self.examples[..self.examples.len().min(max_count)];
        if examples.is_empty() {
            return write!(formatter, "{} (not named)", self.format_summary());
        }
        write!(formatter, "{}: {}", self.format_summary(), examples.join(", "))?;
        match self.count - examples.len() {
            0 => Ok(()),
            omitted_count => write!(formatter, " and {omitted_count} more"),
        }
    }
}
