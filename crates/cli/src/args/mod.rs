//! The groups of arguments that several subcommands share. Each group loads the input that it describes.

mod cluster;
mod context;
mod crds;
mod fix;
mod guards;
mod input;
mod settings;

pub(crate) use cluster::ClusterArgs;
pub(crate) use context::{ContextArgs, SourcesByCluster};
pub(crate) use crds::CrdArgs;
pub(crate) use fix::FixArgs;
pub(crate) use guards::GuardArgs;
pub(crate) use input::InputArgs;
pub(crate) use settings::SettingsArgs;
