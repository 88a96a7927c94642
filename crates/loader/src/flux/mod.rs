//! Determines what Flux deploys from a repository to each of its clusters.
//!
//! `roots` finds the directories at which a cluster can start, `finder` loads them, and `selection` decides which are
//! clusters. A `traversal` follows the Flux objects of one root: `index` holds those that it has found, and `source`
//! resolves their sources, with `generator` for ArtifactGenerators. `plan` and `kustomization` select what a
//! Kustomization deploys, and `release` renders a HelmRelease. `deployment` stores the results, `post_build` applies
//! variables to them, and `visited` detects cycles.

mod cluster;
mod deployment;
mod finder;
mod generator;
mod index;
mod kustomization;
mod plan;
mod post_build;
mod release;
mod roots;
mod selection;
mod source;
mod traversal;
mod undeployed;
mod visited;

pub use cluster::{Cluster, Clusters};
pub(crate) use finder::ClusterFinder;
