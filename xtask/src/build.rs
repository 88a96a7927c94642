//! Builds the Kubewarden modules into `dist/`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mcpg_policies::engine::ModuleMetadata;
use mcpg_policies::registry;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use wasm_encoder::{CustomSection, Section};

use crate::metadata::build_embedded_metadata;
use crate::wasm::{compile_packages, optimize_wasm, print_file_size};

/// Compiles, optimizes and annotates the modules in `names`, or all modules if `names` is empty.
pub(crate) fn build_modules(names: &[String]) -> Result<()> {
    let find_module = |name: &String| registry::find_module(name).with_context(|| format!("unknown module `{name}`"));
    let modules = match names {
        [] => registry::MODULES.to_vec(),
        names => names.iter().map(find_module).collect::<Result<_>>()?,
    };

    let names: Vec<_> = modules.iter().map(|metadata| metadata.module.name).collect();
    let files = compile_packages(&names, &[])?;
    fs::create_dir_all("dist")?;
    modules
        .par_iter()
        .zip(files)
        .try_for_each(|(metadata, file)| write_annotated(metadata, &optimize_wasm(&file, &[])?))?;
    names.iter().try_for_each(|name| print_file_size(&output_path(name)))?;
    write_checksums()
}

/// Copies `file` to `dist/` with the custom section that `kwctl annotate` would add, which policy-server requires.
fn write_annotated(metadata: &ModuleMetadata, file: &Path) -> Result<()> {
    let mut wasm = fs::read(file)?;
    let data = serde_json::to_vec(&build_embedded_metadata(metadata))?;
    CustomSection { name: "io.kubewarden.metadata".into(), data: data.into() }.append_to(&mut wasm);
    Ok(fs::write(output_path(metadata.module.name), wasm)?)
}

/// Writes `dist/SHA256SUMS` for every module in `dist/`, including those from earlier builds.
fn write_checksums() -> Result<()> {
    let mut checksums = String::new();
    let names = registry::MODULES.iter().map(|metadata| metadata.module.name);
    for name in names.filter(|name| output_path(name).exists()) {
        Sha256::digest(fs::read(output_path(name))?).iter().try_for_each(|byte| write!(checksums, "{byte:02x}"))?;
        writeln!(checksums, "  {name}.wasm")?;
    }
    Ok(fs::write("dist/SHA256SUMS", checksums)?)
}

fn output_path(module_name: &str) -> PathBuf {
    format!("dist/{module_name}.wasm").into()
}
