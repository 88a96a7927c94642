//! The `html` format: one self-contained page. Its template, which escapes every value, is `templates/report.html`.

mod exceptions;
mod findings;
mod page;

pub(super) use page::write_report;
