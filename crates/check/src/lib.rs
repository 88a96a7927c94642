//! Parses manifests as kubectl does, and checks a set of them as one cluster.
//!
//! Like the core, this crate uses no I/O and no clock, so the CLI and the playground share it. A check has three steps:
//!
//! 1. Wrap each text in a [`SourceFile`].
//! 2. [`ManifestSet::parse`] parses the files, resolves each object's namespace, and applies its CRD. The result does
//!    not depend on the settings, so a large set can be parsed once and cached with [`ManifestSet::into_owned`].
//! 3. [`Linter::run`] evaluates the objects and returns a [`Report`], which has the findings with their locations, the
//!    inputs that could not be checked, and notes on what was skipped or assumed.
//!
//! ```
//! use mcpg_check::{Linter, ManifestSet, SourceFile, settings};
//! use mcpg_policies::{Policy, Timestamp, registry};
//! use mcpg_schema::CrdRegistry;
//!
//! let modules: Vec<_> = registry::leaf_modules().collect();
//! let settings_file = SourceFile::new("settings.yaml", "rules: {quota.replicas: warn}");
//! let settings = settings::parse_file(&settings_file, |value| registry::parse_settings(value, &modules)).unwrap();
//! let policy = Policy::new(modules, settings);
//!
//! let crds = CrdRegistry::built_in();
//! let cluster_files = [SourceFile::new("cluster.yaml", "
//! apiVersion: mcpg.dev/v1alpha1
//! kind: MCPGTenant
//! metadata: {name: payments}
//! spec: {namespaces: [payments], quotas: {maxReplicasPerGateway: 3}}")];
//! let stored_objects = ManifestSet::parse(&cluster_files, &crds, None);
//!
//! let files = [SourceFile::new("gateway.yaml", "
//! apiVersion: mcpg.dev/v1alpha1
//! kind: MCPGGateway
//! metadata: {name: checkout, namespace: payments}
//! spec: {image: {tag: 1.0.0}, config: {}, replicas: 5}")];
//! let manifests = ManifestSet::parse(&files, &crds, None);
//!
//! let linter = Linter { stored_objects: Some(&stored_objects), ..Linter::new(&policy, Timestamp::from_unix(0)) };
//! let report = linter.run(&manifests);
//! let (gateway, located) = report.findings().find(|(_, located)| located.finding.rule == "quota.replicas").unwrap();
//! assert_eq!(gateway.object_ref.name, "checkout");
//! assert_eq!(located.location.as_ref().unwrap().to_string(), "gateway.yaml:5:51");
//! ```
//!
//! [`policy_test`] runs test files, [`example`] resolves the example of a rule, [`snapshot`] exports a cluster, and
//! [`replay`] records a request for kwctl.
#![forbid(unsafe_code)]

mod access;
mod cluster_names;
mod cluster_tenant;
mod comparison;
mod crds;
mod declared_crds;
mod default_fields;
mod document;
mod error;
pub mod example;
mod field_mask;
mod field_source;
mod finding_counts;
mod fix;
mod fix_plan;
mod flux;
mod free_form;
mod highlight;
mod linter;
mod locate;
mod location;
mod manifest;
mod manifest_set;
mod manifest_update;
mod namespace;
mod note;
mod null_fields;
mod object_ref;
mod opaque;
mod parallel;
mod parse;
mod patch;
mod plugin_usage;
mod policy_format;
pub mod policy_test;
mod project_keys;
pub mod replay;
mod report;
mod resources;
pub mod settings;
#[cfg(feature = "cel")]
mod settings_warnings;
pub mod snapshot;
mod snapshot_format;
mod snippet;
mod source;
mod source_fix;
mod statistics;
mod substitution;
mod tenant_filter;
mod truncated_list;
mod unknown;
mod unknown_kind;
mod variable_sources;
pub mod waiver;

pub use access::{AccessChange, AccessChangeKind, AccessFilter, AccessReport, AccessRow, CallerRequirements};
pub use cluster_names::ClusterNames;
pub use cluster_tenant::ClusterTenant;
pub use comparison::{ChangeCounts, ChangeKind, Comparison, FindingCause, FindingComparison};
pub use crds::load_crds;
pub use error::{AccessGap, AccessGapCause, InputError, InputErrorKind, TestError, UnknownValue};
pub use field_source::{extract_embedded_text, locate_field, locate_object};
pub use fix_plan::{CheckOutcome, FixId, FixPlan, FixSelection, FixedFile, MAX_FIX_ROUNDS};
pub use flux::is_flux_kustomization;
pub use linter::{Change, ChangeSet, ClusterUpdate, Linter, ResultCache, TargetScope};
pub use location::SourceLocation;
pub use manifest::{Manifest, ORIGIN_ANNOTATION};
pub use manifest_set::{GIT_LFS_POINTER_PREFIX, ManifestSet};
pub use note::{Note, NoteKind, Notes};
pub use object_ref::ObjectRef;
pub use patch::PatchTarget;
pub use plugin_usage::{ClusterManifests, ObjectUse, PluginQuery, PluginUsage};
pub use policy_format::PolicyFormat;
pub use project_keys::PROJECT_KEYS;
pub use report::{ClusterResult, ExitStatus, FixCounts, LocatedFinding, ObjectReport, Report, Summary};
pub use resources::{may_need_other_resources, registered_resources};
#[cfg(feature = "cel")]
pub use settings_warnings::find_settings_warnings;
pub use snippet::Snippet;
pub use source::{Deployment, KustomizeInput, ListedResource, SourceFile, SourceOrigin};
pub use source_fix::SourceFix;
pub use statistics::{FindingCounts, Outcome, RuleStatistics, Statistics, TenantStatistics};
pub use substitution::{
    Substitution, SubstitutionError, SubstitutionErrorKind, SubstitutionResult, Variable, Variables,
};
pub use truncated_list::format_truncated_list;
pub use variable_sources::read_variables;
