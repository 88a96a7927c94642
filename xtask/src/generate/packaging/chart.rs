//! Generates the files of the Helm chart, other than its templates and values.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{chart_modules, values_schema};
use crate::generate::file::GeneratedFile;
use crate::release::VERSION;

pub(super) const CHART_DIRECTORY: &str = "charts/mcpg-policies";

pub(super) fn generate_files() -> Result<Vec<GeneratedFile>> {
    let directory = Path::new(CHART_DIRECTORY);
    let schema = serde_json::to_string_pretty(&values_schema::build_schema())?;
    Ok(vec![
        GeneratedFile::from_yaml(directory.join("Chart.yaml"), &mcpg_yaml::to_string(&build_chart_metadata())),
        GeneratedFile::from_yaml(
            directory.join("modules.yaml"),
            &mcpg_yaml::to_string(&chart_modules::build_definitions()),
        ),
        GeneratedFile::new(directory.join("values.schema.json"), schema + "\n"),
    ])
}

fn build_chart_metadata() -> Value {
    json!({
        "apiVersion": "v2",
        "name": "mcpg-policies",
        "description": "Kubewarden admission policies for multi-tenant MCPG gateway platforms, on a dedicated policy server",
        "type": "application",
        "version": VERSION,
        "appVersion": VERSION,
        "keywords": ["kubewarden", "mcpg", "multi-tenancy"],
    })
}
