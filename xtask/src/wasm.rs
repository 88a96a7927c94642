//! Compiles packages to WebAssembly, and optimizes the result.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::run_command;

/// The features that the compiler uses. `wasm-opt` cannot detect them, because stripping removes their section.
const WASM_FEATURES: [&str; 7] =
    ["simd", "bulk-memory", "sign-ext", "nontrapping-float-to-int", "mutable-globals", "multivalue", "reference-types"];

/// Compiles `packages` to WebAssembly with the Cargo `features`, and returns their files in the same order.
pub(crate) fn compile_packages(packages: &[&str], features: &[&str]) -> Result<Vec<PathBuf>> {
    let package_flags = packages.iter().flat_map(|name| ["--package", name]);
    let flags = package_flags.chain(features.iter().flat_map(|feature| ["--features", feature]));
    run_command(Command::new("scripts/wasm-cargo").args(["build", "--profile", "wasm"]).args(flags))?;
    let to_path = |name: &&str| format!("target/wasm32-unknown-unknown/wasm/{}.wasm", name.replace('-', "_")).into();
    Ok(packages.iter().map(to_path).collect())
}

/// Runs `wasm-opt` with the additional `flags` on `input` unless its output is up to date, and returns the output file.
pub(crate) fn optimize_wasm(input: &Path, flags: &[&str]) -> Result<PathBuf> {
    let output = input.with_extension("opt.wasm");
    if is_stale(&output, input) {
        let feature_flags = WASM_FEATURES.map(|feature| format!("--enable-{feature}"));
        let mut command = Command::new("wasm-opt");
        run_command(command.arg("-O2").args(flags).args(feature_flags).arg(input).arg("--output").arg(&output))?;
    }
    Ok(output)
}

/// Returns whether `output` is missing or older than `input`.
pub(crate) fn is_stale(output: &Path, input: &Path) -> bool {
    let get_modified_time = |path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    get_modified_time(output) < get_modified_time(input)
}

/// Prints the size and the path of the built `file`.
pub(crate) fn print_file_size(file: &Path) -> Result<()> {
    println!("{:>6} KB  {}", fs::metadata(file)?.len().div_ceil(1000), file.display());
    Ok(())
}
