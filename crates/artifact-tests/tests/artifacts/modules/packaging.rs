//! The size, metadata and checksum of each module in `dist/`.

use std::fs;
use std::process::Command;

use anyhow::Result;
use mcpg_fixtures::read_yaml_document;
use mcpg_test_host::{MockCluster, WasmPolicy};
use mcpg_testbed::{repository_path, run_command};

use super::support::module_names;

#[test]
fn each_module_is_within_size_limit() -> Result<()> {
    for name in module_names() {
        let limit_kb = match name {
            "custom-rules" => 2000,
            "mcpg-all" => 1200,
            // These link the Unicode tables, to validate regular expressions.
            "plugin-trust" | "flux-sources" => 800,
            "route-acceptance" => 340,
            _ => 320,
        };
        let size = fs::metadata(repository_path(format!("dist/{name}.wasm")))?.len();
        assert!(size <= limit_kb * 1000, "{name} is {size} bytes, over its limit of {limit_kb} KB");
    }
    Ok(())
}

#[test]
fn each_module_embeds_metadata_and_reports_protocol_v1() -> Result<()> {
    for name in module_names() {
        let policy = WasmPolicy::load(name)?;
        let mut expected = read_yaml_document(&repository_path(format!("policies/{name}/metadata.yml")))?;
        expected["protocolVersion"] = "v1".into();
        assert_eq!(*policy.metadata, expected);
        assert_eq!(policy.call("protocol_version", b"", &MockCluster::default())?, br#""v1""#);
    }
    Ok(())
}

#[test]
fn each_module_matches_its_checksum() -> Result<()> {
    let mut sha256sum = Command::new("sha256sum");
    sha256sum.args(["--check", "SHA256SUMS"]).current_dir(repository_path("dist"));
    let output = run_command(sha256sum.env("LC_ALL", "C"), "")?.expect_success()?;
    for name in module_names() {
        assert!(output.lines().any(|line| line == format!("{name}.wasm: OK")), "{name}: {output}");
    }
    Ok(())
}

#[test]
fn each_module_omits_local_paths() -> Result<()> {
    let checkout_path = format!("{}/", repository_path("").canonicalize()?.display());
    for name in module_names() {
        let content = String::from_utf8_lossy_owned(fs::read(repository_path(format!("dist/{name}.wasm")))?);
        assert!(!content.contains(&checkout_path) && !content.contains("/.cargo/"), "{name}");
    }
    Ok(())
}
