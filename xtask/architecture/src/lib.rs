//! Computes the imports between the source files of a crate, for the architecture tests in `tests/`.
//!
//! The analysis is syntactic. It sees every path in a `use` declaration, in code and in the tokens of a macro. It does
//! not see a method call, because resolving one requires type inference. Items under `#[cfg(test)]` are ignored.

mod cycles;
mod imports;
mod modules;
mod scope;

pub use cycles::{Cycle, find_cycles};
pub use imports::{CrateImports, ExternalPath, Import, SourceFile};
pub use modules::LoadError;
