//! `mcpg-policy`: evaluates MCPG manifests against the admission rules before they are merged.
//!
//! This crate contains only arguments, wording and output. `mcpg-loader` does the I/O, `mcpg-check` evaluates a set of
//! manifests, and `mcpg-policies` defines the rules.
#![forbid(unsafe_code)]

mod args;
mod audit;
mod clock;
mod commands;
mod error;
mod hint;
mod output;
mod plugin_context;
mod progress;
mod shell;

use std::process::ExitCode;

use clap::Parser;
use mcpg_check::ExitStatus;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let status = commands::Cli::parse().run().unwrap_or_else(|mut error| {
        error.errors.iter_mut().for_each(hint::add_error_hint);
        output::print_errors(&error.errors);
        ExitStatus::Incomplete
    });
    ExitCode::from(status as u8)
}
