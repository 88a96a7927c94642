//! The variable substitution that a Flux Kustomization with `postBuild` applies to its objects.

mod error;
mod expansion;
mod glob;
mod object;
mod scalar;
mod template;
#[cfg(test)]
mod tests;
mod variables;

pub use error::{SubstitutionError, SubstitutionErrorKind};
pub use object::SubstitutionResult;
pub(crate) use template::find_unescaped_references;
pub use variables::{Substitution, Variable, Variables};
