//! The `markdown` formats, in the dialect of GitHub and GitLab.

mod access;
mod report;
mod section;
mod statistics;
mod syntax;

pub(super) use access::write_access_report;
pub(super) use report::{write_report, write_statistics};
