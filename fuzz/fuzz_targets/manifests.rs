//! Checks arbitrary text as manifests, which covers the YAML parser, lists, schemas, every rule, locations and
//! snippets.
//!
//! The check must not panic, and its report must contain no control character.
#![no_main]

use std::sync::LazyLock;

use mcpg_check::{Linter, ManifestSet, SourceFile, SourceOrigin};
use mcpg_policies::{Policy, Settings, Timestamp, registry};
use mcpg_schema::CrdRegistry;

static CRDS: LazyLock<CrdRegistry> = LazyLock::new(CrdRegistry::built_in);
static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::new(registry::leaf_modules(), Settings::default()));

libfuzzer_sys::fuzz_target!(|input: &str| {
    // The text after the first document end marker provides the stored objects.
    let (checked_text, stored_text) = input.split_once("\n...\n").unwrap_or((input, ""));
    let sources =
        [checked_text, stored_text].map(|text| [SourceFile::new("a.yaml", text).with_origin(SourceOrigin::Discovered)]);
    let [manifests, stored_objects] = sources.each_ref().map(|sources| ManifestSet::parse(sources, &CRDS, None));
    let linter = Linter { stored_objects: Some(&stored_objects), ..Linter::new(&POLICY, Timestamp::from_unix(0)) };
    let report = linter.run(&manifests);

    for (_, located) in report.findings() {
        let snippet_parts =
            located.snippet.iter().flat_map(|snippet| [&snippet.before, &snippet.highlighted, &snippet.after]);
        assert!(snippet_parts.chain([&located.finding.to_string()]).all(|text| !text.contains(char::is_control)));
    }
    assert!(report.errors.iter().all(|error| !error.format_message().contains(char::is_control)));
});
