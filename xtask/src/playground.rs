//! Builds the playground's two WebAssembly modules, with their JavaScript bindings, into `playground/wasm/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use wasm_bindgen_cli_support::Bindgen;

use crate::wasm::{compile_packages, is_stale, optimize_wasm};

const PACKAGE: &str = "mcpg-playground";
const OUTPUT_DIRECTORY: &str = "playground/wasm";

/// The name of each build, and the Cargo features that it enables.
const BUILDS: [(&str, &[&str]); 2] = [("builtin", &[]), ("cel", &["cel"])];

/// Functions that are not inlined into their only caller compress better, which shortens the download.
const OPTIMIZER_FLAGS: [&str; 1] = ["--one-caller-inline-max-function-size=0"];

pub(crate) fn build_playground() -> Result<()> {
    fs::create_dir_all(OUTPUT_DIRECTORY)?;
    // Cargo writes both builds to the same file, so each must be processed before the next is compiled.
    let modules: Vec<_> = BUILDS
        .into_iter()
        .map(|(name, features)| generate_bindings(name, &compile_packages(&[PACKAGE], features)?[0]))
        .collect::<Result<_>>()?;
    BUILDS.par_iter().zip(modules).try_for_each(|((name, _), module)| {
        let output_directory = Path::new(OUTPUT_DIRECTORY);
        fs::copy(optimize_wasm(&module, &OPTIMIZER_FLAGS)?, output_directory.join(format_module_file_name(name)))?;
        for file_name in [format!("{name}.js"), format!("{name}.d.ts")] {
            fs::copy(module.with_file_name(&file_name), output_directory.join(file_name))?;
        }
        Ok(())
    })
}

/// Runs wasm-bindgen on `input` unless its output is up to date, and returns the processed module. The bindings of the
/// build `name` are in the same directory.
fn generate_bindings(name: &str, input: &Path) -> Result<PathBuf> {
    let staging_directory = input.with_extension("bindgen");
    let module = staging_directory.join(format_module_file_name(name));
    if is_stale(&module, input) {
        let mut bindgen = Bindgen::new();
        bindgen.input_path(input).out_name(name).web(true)?.typescript(true).omit_default_module_path(false);
        bindgen.generate(&staging_directory)?;
    }
    Ok(module)
}

/// Returns the file name from which wasm-bindgen's bindings load the build `name`.
fn format_module_file_name(name: &str) -> String {
    format!("{name}_bg.wasm")
}
