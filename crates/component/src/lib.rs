//! All modules as one WebAssembly component, with the interface in `wit/policies.wit`.

mod bindings;
mod component;
mod convert;
mod selection;

pub use component::Component;
