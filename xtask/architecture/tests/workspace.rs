//! The architecture rules of this workspace. `docs/architecture.md` gives the reason for each.
#![cfg(test)]

use std::path::Path;

use cargo_metadata::MetadataCommand;
use mcpg_architecture::{CrateImports, SourceFile, find_cycles};

/// The top-level modules of the core. Each may import only those before it.
const CORE_LAYERS: [&str; 11] =
    ["syntax", "display", "value", "violation", "store", "settings", "engine", "model", "graph", "rules", "registry"];

/// The directories of the crates that run unchanged in a Wasm module or a browser.
const PURE_CRATES: [&str; 7] =
    [".", "crates/cel", "crates/check", "crates/ide", "crates/import", "crates/schema", "crates/yaml"];

/// The modules and items that do I/O or read a clock. The IP address types are available from `core::net`.
const IMPURE_PATHS: [&str; 8] = [
    "std::env",
    "std::fs",
    "std::net",
    "std::process",
    "std::time::Instant",
    "std::time::SystemTime",
    "chrono::Local",
    "chrono::Utc::now",
];

/// The modules and items that can write a file, or contact a cluster or another host.
const NETWORK_AND_WRITE_PATHS: [&str; 10] = [
    "std::fs",
    "std::net",
    "std::process",
    "lsp_server::Connection",
    "mcpg_loader::ClusterClient",
    "mcpg_loader::LockedFile",
    "mcpg_loader::create_file",
    "mcpg_loader::load_crds",
    "mcpg_loader::write_files",
    "mcpg_loader::write_fixed_file",
];

#[test]
fn crates_have_no_import_cycles() {
    let metadata = MetadataCommand::new().no_deps().exec().unwrap();
    let mut errors = Vec::new();
    for target in metadata.packages.iter().flat_map(|package| &package.targets) {
        let imports = CrateImports::load(target.src_path.as_std_path()).unwrap();
        let root_file = target.src_path.strip_prefix(&metadata.workspace_root).unwrap();
        errors.extend(find_cycles(&imports).iter().map(|cycle| format!("import cycle in {root_file}:\n{cycle}")));
    }
    assert_no_errors(&errors);
}

#[test]
fn core_modules_import_only_lower_layers() {
    let mut errors = Vec::new();
    for import in &load_library(".").internal {
        // `lib.rs` is above every layer.
        let get_layer = |file: &SourceFile| {
            let Some(name) = file.module.first() else { return CORE_LAYERS.len() };
            let layer = CORE_LAYERS.iter().position(|layer| layer == name);
            layer.unwrap_or_else(|| panic!("the core's module `{name}` is missing from CORE_LAYERS"))
        };
        if get_layer(&import.importer) < get_layer(&import.definer) {
            errors.push(format!("{import}, which is in a higher layer"));
        }
    }
    assert_no_errors(&errors);
}

#[test]
fn pure_crates_use_no_io_or_clock() {
    assert_no_errors(&PURE_CRATES.map(|directory| find_forbidden_uses(directory, &IMPURE_PATHS)).concat());
}

#[test]
fn language_server_uses_no_network_or_file_writes() {
    assert_no_errors(&find_forbidden_uses("crates/lsp", &NETWORK_AND_WRITE_PATHS));
}

/// Returns an error for each item at or below one of `forbidden_paths` that the library in `directory` uses.
fn find_forbidden_uses(directory: &str, forbidden_paths: &[&str]) -> Vec<String> {
    let is_forbidden =
        |item: &str| forbidden_paths.iter().any(|path| format!("{item}::").starts_with(&format!("{path}::")));
    let imports = load_library(directory);
    let uses = imports.external.iter().filter(|path| is_forbidden(&path.item));
    uses.map(|path| format!("{directory}/src/{} uses `{}`", path.importer.path.display(), path.item)).collect()
}

/// Loads the library in `directory`, which is relative to the workspace root.
fn load_library(directory: &str) -> CrateImports {
    let root_file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(directory).join("src/lib.rs");
    CrateImports::load(&root_file).unwrap()
}

#[track_caller]
fn assert_no_errors(errors: &[String]) {
    assert!(errors.is_empty(), "\n{}", errors.join("\n"));
}
