//! All the I/O that a check needs: files, Git, Flux, kustomize, Helm, kubectl and downloads.
//!
//! The crate turns paths, URLs and clusters into [`SourceFile`](mcpg_check::SourceFile)s, which `mcpg-check` parses and
//! evaluates. It prints nothing. It reports long operations to a [`Progress`], and failures as typed errors. In the
//! `Display` output of an error, user input is escaped and passwords are redacted.
//!
//! | Operation | Entry point |
//! | --- | --- |
//! | Load paths with their project file, settings, context and base, and check them | [`Inputs::load`], [`Pipeline`] |
//! | Check again after an edit, with unsaved text | [`Overlay`], [`LoadCache`], [`CheckCache`], [`ReadLog`] |
//! | Find clusters, and load what Flux deploys to each | [`collect_clusters`], [`collect_context`] |
//! | Render and read the manifests under some paths, without following Flux | [`collect_sources`] |
//! | Read the project file | [`Project`] |
//! | List the objects of a cluster, or send it dry runs | [`ClusterClient`] |
//! | Add CRDs from a path, a URL or a cluster | [`load_crds`], [`load_cluster_crds`] |
//! | Find and read policy tests | [`load_tests`] |
//! | Read or hash one file | [`read_source`], [`compute_sha256`] |
//! | Write files | [`LockedFile`], [`write_fixed_file`], [`write_files`] |
//!
//! ```
//! use mcpg_loader::{LoadOptions, NoProgress, Project, collect_clusters};
//!
//! let directory = tempfile::tempdir()?;
//! std::fs::write(directory.path().join("namespace.yaml"), "{apiVersion: v1, kind: Namespace}")?;
//!
//! let project = Project::default();
//! let result = collect_clusters(&[directory.path().into()], &[], LoadOptions::new(&project, &NoProgress));
//! let collected = &result.clusters[0].collected;
//! assert!(collected.errors.is_empty());
//! assert!(collected.sources[0].name.ends_with("/namespace.yaml"));
//! # std::io::Result::Ok(())
//! ```
#![forbid(unsafe_code)]

mod artifact;
mod base;
mod build;
mod cache;
mod cluster;
mod collect;
mod crds;
mod discovery;
mod dry_run;
mod editable;
mod error;
mod file_system;
mod flux;
mod git;
mod helm;
mod inputs;
mod interrupt;
mod kubectl;
mod kustomize;
mod load;
mod load_cache;
mod options;
mod output_directory;
mod overlay;
mod path;
mod pipeline;
mod progress;
mod project;
mod read;
mod read_log;
mod redact;
mod repository;
mod sources;
mod staging;
mod test_files;
mod workspace;
mod write;

pub use artifact::PathError;
pub use base::{BaseError, UnknownRevisionCause};
pub use cluster::{ClusterClient, ClusterError, ListTarget};
pub use collect::{Context, collect_clusters, collect_context, collect_sources};
pub use crds::{CrdLoadError, load_cluster_crds, load_crds};
pub use dry_run::ResourceAccess;
pub use error::{FileError, FileOperation};
pub use file_system::is_source_at;
pub use flux::{Cluster, Clusters};
pub use git::GitError;
pub use helm::{HelmError, HelmErrorKind};
pub use inputs::{InputLoadError, InputOptions, Inputs, Target};
pub use kubectl::{DryRunDecision, DryRunResponse, KubectlError};
pub use kustomize::{GraphError, GraphErrorKind, KUSTOMIZE_ARGUMENTS, KustomizationError, RenderError};
pub use load_cache::LoadCache;
pub use options::{LoadOptions, RenderMode};
pub use output_directory::{WriteError, write_files};
pub use overlay::{Overlay, resolve_path};
pub use path::{display_path, is_stdin};
pub use pipeline::{CheckCache, CheckOptions, ErrorConverter, ParsedTarget, Pipeline};
pub use progress::{NoProgress, Progress, Task, TaskProgress};
pub use project::{ClusterConfig, PROJECT_FILE_NAMES, Project, ProjectError, SourceId, is_valid_pattern};
pub use read::{HashedFile, compute_sha256, read_source};
pub use read_log::ReadLog;
pub use sources::{CollectError, CollectedSources, FluxError};
pub use test_files::{TestInputs, TestLoadError, is_test_file, load_tests};
pub use write::{LockedFile, create_file, write_fixed_file};
