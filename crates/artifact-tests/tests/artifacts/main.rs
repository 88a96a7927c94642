//! Integration tests of the files in `dist/`, which `make build component` writes.
//!
//! They are one test binary, so that each module is compiled once.
#![cfg(test)]

mod arbitrary;
mod build_reuse;
mod cel;
mod cli;
mod cli_parity;
mod component;
mod modules;
mod waive;
