//! The fixes of each rule, and what its metadata says about them.

use std::collections::BTreeSet;

use mcpg_policies::registry;

use crate::samples::{SAMPLES, Sample};

#[test]
fn metadata_declares_exactly_the_fixes_that_samples_have() {
    let findings = SAMPLES.iter().flat_map(|sample| sample.cluster.list_findings(&sample.object.to_json()));
    let offered: BTreeSet<_> =
        findings.filter_map(|located| Some((located.finding.rule, located.fix?.applicability))).collect();
    let declared: BTreeSet<_> = registry::rules()
        .flat_map(|(_, metadata)| metadata.fixes.iter().map(|&applicability| (metadata.rule.id.into(), applicability)))
        .collect();
    assert_eq!((&offered - &declared, &declared - &offered), Default::default(), "(undeclared, without a sample)");
}

#[test]
fn fixes_of_samples_match_snapshot() {
    let format_sample = |Sample { rule_id, object, cluster }: &Sample| {
        let fixes = cluster.list_fixes(&object.to_json());
        fixes.iter().fold(format!("{rule_id}\n"), |lines, fix| lines + "  " + fix + "\n")
    };
    insta::assert_snapshot!(SAMPLES.iter().map(format_sample).collect::<String>());
}
