//! The built `custom-rules` module.

mod kubernetes;
mod limits;
mod support;
