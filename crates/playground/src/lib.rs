//! The WebAssembly module that the playground's worker runs.
//!
//! [`Workspace`] is the only export. Each type that it takes or returns derives [`Tsify`](tsify::Tsify), so
//! wasm-bindgen generates the page's TypeScript declarations from the definitions in this crate.

mod access;
mod bindings;
mod check;
mod completion;
mod cursor;
mod deletion;
mod edit;
mod helm;
mod hover;
mod level;
mod location;
mod object_ref;
mod pane;
mod report;
mod rules;
mod tenancy;
#[cfg(test)]
mod tests;
mod waiver;
mod workspace;

pub use workspace::Workspace;
