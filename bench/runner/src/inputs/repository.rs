//! Writes a generated platform as files, for the CLI and for `opa eval`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::platform::{PlatformGenerator, format_tenant_name};

const LIST_HEADER: &str = "apiVersion: v1\nkind: List\n";

/// One tenant in this many violates rules, so that there are findings to compare, locate and print.
const VIOLATION_INTERVAL: usize = 100;

/// The same objects in three layouts.
pub(crate) struct Repository {
    pub(crate) yaml_list: PathBuf,
    pub(crate) json_list: PathBuf,
    /// Contains a `List` for each tenant, because OPA reads only one document from a file.
    pub(crate) directory: PathBuf,
}

impl Repository {
    pub(crate) fn write(root: &Path, platform: PlatformGenerator) -> Result<Self> {
        let [yaml_list, json_list, directory] = ["list.yaml", "list.json", "teams"].map(|name| root.join(name));
        let (mut yaml_items, mut json_items) = (String::new(), Vec::new());
        for (index, mut objects) in platform.generate_objects_by_owner().enumerate() {
            if index % VIOLATION_INTERVAL == 2 {
                inject_violations(&mut objects, index - 1);
            }
            let list = mcpg_yaml::to_string(&json!({"items": objects}));
            fs::create_dir_all(directory.join(index.to_string()))?;
            fs::write(directory.join(format!("{index}/objects.yaml")), [LIST_HEADER, &list].concat())?;
            yaml_items += list.trim_start_matches("items:\n");
            json_items.extend(objects.iter().map(Value::to_string));
        }
        fs::write(&yaml_list, format!("{LIST_HEADER}items:\n{yaml_items}"))?;
        fs::write(&json_list, format!(r#"{{"apiVersion":"v1","kind":"List","items":[{}]}}"#, json_items.join(",\n")))?;
        Ok(Repository { yaml_list, json_list, directory })
    }
}

/// Makes a tenant's `objects` violate rules of the three core modules that evaluate them.
fn inject_violations(objects: &mut [Value], tenant_index: usize) {
    let [tenant, gateway, _, first_route, second_route] = objects else { return };
    let other_tenant = format_tenant_name(tenant_index - 1);
    tenant["spec"]["allowedPlugins"] = json!([{"name": "filter-0"}]);
    gateway["spec"]["replicas"] = 5.into();
    first_route["spec"]["match"]["tools"][0]["id"] = format!("billing.{other_tenant}.invoices_0").into();
    second_route["spec"]["attributes"]["tenant"] = other_tenant.into();
}
