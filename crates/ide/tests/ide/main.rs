//! Tests of the editor features, through the public API.
#![cfg(test)]

mod completion;
mod hover;
mod positions;
mod properties;
mod support;
