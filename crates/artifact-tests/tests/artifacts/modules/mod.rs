//! The built modules, in a host that behaves as Kubewarden does.

mod examples;
mod invalid_input;
mod kwctl;
mod limits;
mod lookups;
mod packaging;
mod properties;
mod responses;
mod support;
