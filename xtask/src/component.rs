//! Builds the WebAssembly component.

use std::fs;
use std::path::Path;

use anyhow::Result;
use wit_component::ComponentEncoder;

use crate::wasm::{compile_packages, optimize_wasm, print_file_size};

const OUTPUT_DIRECTORY: &str = "dist/component";

pub(crate) fn build_component() -> Result<()> {
    // `wasm-opt` cannot read a component, so it runs on the core module before that is wrapped.
    let core_module = fs::read(optimize_wasm(&compile_packages(&["mcpg-component"], &[])?[0], &[])?)?;
    let component = ComponentEncoder::default().module(&core_module)?.validate(true).encode()?;
    let output_file = Path::new(OUTPUT_DIRECTORY).join("mcpg-policies.wasm");
    fs::create_dir_all(OUTPUT_DIRECTORY)?;
    fs::write(&output_file, component)?;
    print_file_size(&output_file)
}
