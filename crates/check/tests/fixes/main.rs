//! The fixes of findings: which rules have one, where none is offered, and what applying one changes.

mod declarations;
mod plan;
mod properties;
mod rules;
mod samples;
mod style;
mod support;
