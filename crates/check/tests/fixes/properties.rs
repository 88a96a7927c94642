//! Properties of the fixes of the samples, in random notations.

use std::ops::Range;

use mcpg_check::{LocatedFinding, SourceFix};
use mcpg_policies::engine::{Correction, CorrectionKind};
use mcpg_policies::value::Value;
use mcpg_policies::{Applicability, Finding};
use mcpg_yaml::{SourceText, SpannedValue};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::samples::{SAMPLES, Sample};
use crate::style::{MARKER, generate_style};
use crate::support::{apply_fix, parse_yaml};

fn count_findings(findings: &[LocatedFinding], predicate: impl Fn(&Finding) -> bool) -> usize {
    findings.iter().filter(|located| predicate(&located.finding)).count()
}

fn parse_documents(text: &str) -> Vec<Value<'static>> {
    let source = SourceText::new(text);
    mcpg_yaml::parse_documents(source.as_str()).expect("the text is valid").iter().map(Value::to_static).collect()
}

/// Returns the range of `text` that `correction` may change: a key, a scalar, or else the collection that has the field.
fn find_editable_range(text: &str, Correction { path, kind }: &Correction) -> Range<usize> {
    let documents: Vec<_> = mcpg_yaml::split_documents(text)
        .into_iter()
        .flat_map(|range| SpannedValue::parse_documents(text, range))
        .collect();
    let mut objects =
        documents.iter().flat_map(|root| root.get("items").map_or(std::slice::from_ref(root), |list| list.items()));
    let root = objects.find(|object| object.get("metadata").is_some()).expect("only the sample has metadata");
    match (kind, root.find_path(path.segments())) {
        (CorrectionKind::Rename(_), Ok(field)) => field.key_span.clone().expect("the field has a key"),
        (CorrectionKind::Remove | CorrectionKind::RemoveDuplicate, _) => {
            let parent = root.find_path(&path.segments()[..path.segments().len() - 1]).expect("the parent exists");
            parent.key_span.as_ref().unwrap_or(&parent.span).start..parent.span.end
        }
        (_, Ok(field) | Err(field)) => field.span.clone(),
    }
}

/// Returns whether each edit of `fix` is inside the range that a correction of `finding` may change.
fn is_confined(fix: &SourceFix, finding: &Finding) -> bool {
    let corrections = finding.fix.iter().flat_map(|fix| &fix.corrections);
    let ranges: Vec<_> = corrections.map(|correction| find_editable_range(fix.source.text(), correction)).collect();
    fix.edits
        .iter()
        .all(|edit| ranges.iter().any(|range| range.start <= edit.range.start && edit.range.end <= range.end))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn fix_removes_its_finding_adds_no_denial_and_changes_only_its_field(index: Index, style in generate_style()) {
        let Sample { object, cluster, .. } = index.get(&SAMPLES);
        let text = style.format_file(object);
        let (findings, json_findings) = (cluster.list_findings(&text), cluster.list_findings(&object.to_json()));
        prop_assert_eq!(findings.len(), json_findings.len());
        for (LocatedFinding { finding, fix, .. }, json_finding) in findings.iter().zip(json_findings) {
            prop_assert_eq!(fix.is_some(), json_finding.fix.is_some(), "{}\n{}", finding, text);
            let (Some(fix), Some(json_fix)) = (fix, json_finding.fix) else { continue };
            let fixed_text = apply_fix(fix);
            let expected = style.build_documents(&parse_yaml(&apply_fix(&json_fix)));
            prop_assert_eq!(parse_documents(&fixed_text), expected);
            prop_assert!(is_confined(fix, finding), "{:?}\n{}", fix.edits, text);
            if fix.applicability == Applicability::Safe {
                prop_assert_eq!(fixed_text.matches(MARKER).count(), text.matches(MARKER).count());
            }

            let remaining = cluster.list_findings(&fixed_text);
            let has_same_rule = |other: &Finding| other.rule == finding.rule;
            prop_assert!(count_findings(&remaining, has_same_rule) < count_findings(&findings, has_same_rule));
            for LocatedFinding { finding: denial, .. } in remaining.iter().filter(|other| other.finding.is_denial()) {
                let is_like_denial = |other: &Finding| other.is_denial() && other.rule == denial.rule;
                prop_assert!(count_findings(&remaining, is_like_denial) <= count_findings(&findings, is_like_denial));
            }
        }
    }

    #[test]
    fn second_run_changes_nothing_and_notation_is_kept(index: Index, style in generate_style()) {
        let Sample { object, cluster, .. } = index.get(&SAMPLES);
        let text = style.format_file(object);
        let fixed_text = cluster.fix_text(&text);
        let expected = style.build_documents(&parse_yaml(&cluster.fix_text(&object.to_json())));
        prop_assert_eq!(parse_documents(&fixed_text), expected);
        prop_assert_ne!(&fixed_text, &text);
        prop_assert_eq!(&cluster.fix_text(&fixed_text), &fixed_text);

        let describe_notation = |text: &str| {
            let other_breaks = text.replace("\r\n", "");
            let is_json = serde_json::from_str::<serde_json::Value>(text.trim_start_matches('\u{feff}')).is_ok();
            let line_endings = [text.contains("\r\n"), other_breaks.contains('\r'), other_breaks.contains('\n')];
            (text.starts_with('\u{feff}'), line_endings, is_json)
        };
        prop_assert_eq!(describe_notation(&fixed_text), describe_notation(&text), "{:?}", fixed_text);
    }
}
