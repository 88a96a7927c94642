//! Properties of completion and hover on arbitrary and on truncated texts.

use std::ops::Range;

use mcpg_ide::{Document, DocumentKind};
use mcpg_schema::CrdRegistry;
use mcpg_yaml::SpannedValue;
use proptest::test_runner::{Config, RngSeed};
use proptest::{prop_assert, proptest};

#[test]
fn ranges_contain_cursor_on_one_line_for_any_text() {
    const TEXT: &str =
        r#"(kind: MCPGGateway\n|spec|rules|é|: |:|- |-|\n|\n  |\t|\r| |"|'|\\|\[|\]|\{|\}|,|#|&|\||---){0,14}"#;
    let config = Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let crds = CrdRegistry::built_in();
    proptest!(config, |(text in TEXT, is_settings: bool)| {
        let kind = if is_settings { DocumentKind::Settings } else { DocumentKind::Manifests };
        let document = Document::new(&text, kind, &crds);
        // This includes offsets inside a character and after the end.
        for offset in 0..text.len() + 2 {
            let completion_range = document.complete(offset).map(|list| list.range);
            for range in completion_range.into_iter().chain(document.hover(offset).map(|hover| hover.range)) {
                prop_assert!((range.start..=range.end).contains(&text.floor_char_boundary(offset)));
                prop_assert!(!text[range].contains('\n'));
            }
        }
    });
}

#[test]
fn every_key_of_example_is_completed_while_it_is_typed() {
    fn collect_keys<'a>(value: &'a SpannedValue<'a>, keys: &mut Vec<Range<usize>>) {
        keys.extend(value.key_span.clone());
        value.fields().chain(value.items()).for_each(|child| collect_keys(child, keys));
    }

    let (text, crds) = (include_str!("../../../../examples/platform/payments.yaml"), CrdRegistry::built_in());
    let mut keys = Vec::new();
    SpannedValue::parse_documents(text, 0..text.len()).iter().for_each(|root| collect_keys(root, &mut keys));
    // The keys of maps and of free-form fields have no hover.
    keys.retain(|key| Document::new(text, DocumentKind::Manifests, &crds).hover(key.start).is_some());
    assert!(keys.len() > 30, "only {} keys are explained", keys.len());
    for key in keys {
        let typed_text = &text[..key.start + 1];
        let list = Document::new(typed_text, DocumentKind::Manifests, &crds).complete(typed_text.len()).unwrap();
        assert_eq!(list.range, key.start..typed_text.len());
        assert!(list.items.iter().any(|item| item.label == text[key.clone()]), "{typed_text}");
    }
}
