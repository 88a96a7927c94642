//! Builds, generates and publishes the project's artifacts. The Makefile calls it.
#![cfg_attr(not(feature = "all-tasks"), allow(dead_code, reason = "the other tasks use the remaining helpers"))]

mod build;
#[cfg(feature = "all-tasks")]
mod component;
#[cfg(feature = "all-tasks")]
mod generate;
mod metadata;
mod paths;
#[cfg(feature = "all-tasks")]
mod playground;
mod process;
#[cfg(feature = "all-tasks")]
mod push;
mod release;
mod wasm;

use clap::Parser;
use mcpg_shared_features as _;

#[derive(Parser)]
enum Task {
    /// Write the annotated modules and their checksums to dist/
    Build {
        /// The modules to build [default: all]
        modules: Vec<String>,
    },
    /// Update the files that are generated from the rule and module declarations
    #[cfg(feature = "all-tasks")]
    Generate,
    /// Write the WebAssembly component to dist/component/
    #[cfg(feature = "all-tasks")]
    Component,
    /// Write the playground's WebAssembly and its JavaScript bindings
    #[cfg(feature = "all-tasks")]
    Playground,
    /// Publish the built modules to an OCI registry
    #[cfg(feature = "all-tasks")]
    Push {
        /// The registry host and path, such as registry.example.com/policies
        registry: String,
    },
}

fn main() -> anyhow::Result<()> {
    std::env::set_current_dir(paths::repository_root())?;
    match Task::parse() {
        Task::Build { modules } => build::build_modules(&modules),
        #[cfg(feature = "all-tasks")]
        Task::Generate => generate::write_stale_files(),
        #[cfg(feature = "all-tasks")]
        Task::Component => component::build_component(),
        #[cfg(feature = "all-tasks")]
        Task::Playground => playground::build_playground(),
        #[cfg(feature = "all-tasks")]
        Task::Push { registry } => push::push_modules(&registry),
    }
}
