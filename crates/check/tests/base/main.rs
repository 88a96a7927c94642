//! Properties of the comparison with a base, on random platforms.

mod platform;
mod properties;
mod reference;
