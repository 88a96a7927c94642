//! The result of a check, in the form that the page renders.

mod admission_review;
mod error;
mod finding;
mod object;
mod view;

pub(crate) use view::ReportView;
