//! Deletes one line of the example platform, and shows the access that this opens.

use std::fs;

use anyhow::{Context, Result};
use mcpg_check::{AccessChange, Linter, ManifestSet, SourceFile};
use mcpg_fixtures::{AdmissionCase, load_example_platform};
use mcpg_policies::{Policy, Settings, Timestamp, registry};
use mcpg_schema::CrdRegistry;
use mcpg_testbed::list_yaml_files;
use serde_json::json;

pub(crate) const DELETED_LINE: &str = "      - id: billing.refunds\n";

/// Returns the UPDATE that deletes [`DELETED_LINE`], and the changes of access that `check --base` reports for it.
pub(crate) fn delete_route_tool() -> Result<(AdmissionCase, Vec<AccessChange>)> {
    let (mut base_sources, mut sources) = (Vec::new(), Vec::new());
    for path in list_yaml_files("examples/platform")? {
        let (name, text) = (path.display().to_string(), fs::read_to_string(&path)?);
        sources.push(SourceFile::new(&name, text.replace(DELETED_LINE, "")));
        base_sources.push(SourceFile::new(name, text));
    }
    let crds = CrdRegistry::built_in();
    let [base, manifests] = [&base_sources, &sources].map(|sources| ManifestSet::parse(sources, &crds, None));
    let policy = Policy::new(registry::leaf_modules(), Settings::default());
    let report = Linter { base: Some(&base), ..Linter::new(&policy, Timestamp::from_unix(0)) }.run(&manifests);

    let mut versions = manifests.objects().iter().zip(base.objects());
    let (route, _) =
        versions.find(|(new, old)| new.value != old.value).context("examples/platform/ lacks the line to delete")?;
    let case = AdmissionCase::from_sequence(vec![json!(route.value)], load_example_platform()?, &json!({})).remove(0);
    Ok((case, report.comparison.unwrap_or_default().access_changes))
}
