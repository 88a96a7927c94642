//! Tests the import analysis on small crates with known imports.
#![cfg(test)]

use std::fs;

use mcpg_architecture::{CrateImports, LoadError, find_cycles};

/// Loads a crate that consists of `files`, given as paths and contents.
fn load_crate(files: &[(&str, &str)]) -> Result<CrateImports, LoadError> {
    let directory = tempfile::tempdir().unwrap();
    for (path, source) in files {
        let path = directory.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, source).unwrap();
    }
    CrateImports::load(&directory.path().join("lib.rs"))
}

/// Returns the edges of every cycle, without the example imports.
fn find_cycle_edges(files: &[(&str, &str)]) -> Vec<String> {
    let report: String = find_cycles(&load_crate(files).unwrap()).iter().map(ToString::to_string).collect();
    report.lines().filter(|line| line.contains(" -> ")).map(String::from).collect()
}

#[test]
fn cycle_lists_each_import_with_reexports_resolved() {
    let imports = load_crate(&[
        ("lib.rs", "mod a; mod b; mod c; pub use c::C as Renamed;"),
        ("a.rs", "use crate::b::B; pub struct A;"),
        ("b.rs", "use crate::Renamed; pub struct B;"),
        ("c.rs", "pub struct C(super::a::A);"),
    ]);
    let cycles: Vec<_> = find_cycles(&imports.unwrap()).iter().map(ToString::to_string).collect();

    let expected = "\
crate::a -> crate::b
    a.rs imports `crate::b::B` from b.rs
crate::b -> crate::c
    b.rs imports `crate::Renamed` from c.rs
crate::c -> crate::a
    c.rs imports `super::a::A` from a.rs
";
    assert_eq!(cycles, [expected]);
}

#[test]
fn cycle_is_found_for_every_form_of_reference() {
    for source in [
        "use crate::{a::{self}}; fn f() { a::A::new(); }",
        "use crate::a::*;",
        "use crate::A;",
        "fn f() { use crate::a::A; }",
        "fn f(_: Vec<crate::a::A>) {}",
        "fn f() { println!(\"{}\", [crate::a::GENERATED]); }",
        "macro_rules! m { () => { $crate::a::A } }",
        "use crate::exported;",
        "exported!();",
        "mod inline { use super::super::a::A; }",
    ] {
        let edges = find_cycle_edges(&[
            ("lib.rs", "#[macro_use] mod a; mod b; pub use a::*;"),
            ("a.rs", "use crate::b::B; pub struct A; #[macro_export] macro_rules! exported { () => {} }"),
            ("b.rs", &format!("pub struct B; {source}")),
        ]);
        assert_eq!(edges, ["crate::a -> crate::b", "crate::b -> crate::a"], "{source}");
    }
}

#[test]
fn cycle_is_found_between_directories_without_file_cycle() {
    let edges = find_cycle_edges(&[
        ("lib.rs", "mod a; mod b;"),
        ("a/mod.rs", "pub mod high; pub mod low;"),
        ("a/high.rs", "use crate::b::B;"),
        ("a/low.rs", "pub struct Low;"),
        ("b.rs", "pub struct B; mod child;"),
        ("b/child.rs", "use crate::a::low::Low;"),
    ]);
    assert_eq!(edges, ["crate::a -> crate::b", "crate::b -> crate::a"]);
}

#[test]
fn cycle_is_found_between_parent_and_child() {
    let edges = find_cycle_edges(&[
        ("lib.rs", "#[path = \"other.rs\"] mod child; pub use child::Child; pub struct Parent;"),
        ("other.rs", "pub struct Child(super::Parent);"),
    ]);
    assert_eq!(edges, ["crate -> crate::child", "crate::child -> crate"]);
}

#[test]
fn reexport_by_parent_is_not_cycle() {
    let edges = find_cycle_edges(&[
        ("lib.rs", "mod a; mod run; pub use a::A; pub use run::run;"),
        ("a.rs", "use crate::run; pub struct A;"),
        ("run.rs", "use regex::regex; pub fn run() {}"),
    ]);
    assert_eq!(edges, [""; 0]);
}

#[test]
fn cfg_test_items_are_ignored() {
    let edges = find_cycle_edges(&[
        ("lib.rs", "mod a; mod b;"),
        ("a.rs", "use crate::b::B; pub struct A;"),
        ("b.rs", "pub struct B; #[cfg(test)] use crate::a::A; #[cfg(test)] mod tests { use crate::a::A; }"),
    ]);
    assert_eq!(edges, [""; 0]);
}

#[test]
fn external_paths_have_aliases_expanded() {
    let imports = load_crate(&[("lib.rs", "use std::time as t; fn f() { t::Instant::now(); }")]).unwrap();
    let items: Vec<_> = imports.external.iter().map(|path| path.item.as_str()).collect();
    assert_eq!(items, ["std::time", "std::time::Instant::now"]);
}

#[test]
fn load_fails_on_missing_or_invalid_file() {
    assert!(matches!(load_crate(&[("lib.rs", "mod missing;")]), Err(LoadError::Read(..))));
    assert!(matches!(load_crate(&[("lib.rs", "fn {")]), Err(LoadError::Parse(..))));
}
