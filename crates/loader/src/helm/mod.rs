//! Renders the Helm charts of this repository as Flux's helm-controller does. Nothing is fetched.

mod chart;
mod command;
mod error;
mod kinds;
mod post_render;
mod release;
mod target_path;
mod values;
mod variable_tokens;

pub(crate) use chart::read_chart_templates;
pub use error::{HelmError, HelmErrorKind};
pub(crate) use release::{HelmRelease, RenderedRelease};
