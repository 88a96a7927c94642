//! Serializes values as YAML that kubectl parses back to the same values.

use mcpg_policies::value::{Map, Value};
use serde::{Serialize, Serializer};
use serde_saphyr::{FlowSeq, FoldStr};

/// The key order and the notation of a document.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The keys that are written first in every mapping. The other keys follow in alphabetical order.
    pub leading_keys: &'static [&'static str],
    /// The keys whose lists of strings are written on one line.
    pub flow_keys: &'static [&'static str],
    /// The number of characters after which a string without inner line breaks is folded, if YAML can fold it.
    pub fold_width: usize,
}

impl Layout {
    /// The keys that identify an object come first.
    pub const MANIFEST: Layout = Layout {
        leading_keys: &["apiVersion", "kind", "id", "name", "namespace", "metadata"],
        flow_keys: &[],
        fold_width: usize::MAX,
    };

    /// Returns the fields of `map` in the order in which they are written.
    pub(crate) fn sort_fields<'m, 'a>(&self, map: &'m Map<'a>) -> Vec<(&'m str, &'m Value<'a>)> {
        let mut fields: Vec<_> = map.iter().collect();
        let find_rank = |key| self.leading_keys.iter().position(|leading_key| *leading_key == key);
        fields.sort_by_key(|(key, _)| find_rank(*key).unwrap_or(usize::MAX));
        fields
    }
}

/// Serializes `value` as one document, without a `---` marker.
///
/// # Panics
///
/// Panics if JSON cannot represent `value`, such as a map whose keys are lists, or if it exceeds the nesting limit.
pub fn to_string(value: &(impl Serialize + ?Sized)) -> String {
    let json = serde_json::to_vec(value).expect("`value` is representable as JSON");
    to_string_with_layout(&Value::from_json(&json).expect("`value` is within the nesting limit"), &Layout::MANIFEST)
}

/// Serializes `value` as one document in `layout`, without a `---` marker.
pub fn to_string_with_layout(value: &Value, layout: &Layout) -> String {
    let options = serde_saphyr::ser_options! {
        compact_list_indent: false,
        folded_wrap_chars: layout.fold_width,
        // A shorter `FoldStr` would be written as a plain scalar, without its line break.
        min_fold_chars: 0,
    };
    serde_saphyr::to_string_with_options(&FormattedValue { value, key: None, layout }, options)
        .expect("YAML can represent every JSON value")
}

struct FormattedValue<'a> {
    value: &'a Value<'a>,
    /// `None` for a list item or a document.
    key: Option<&'a str>,
    layout: &'a Layout,
}

impl Serialize for FormattedValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let layout @ Layout { flow_keys, fold_width, .. } = self.layout;
        match self.value {
            Value::List(items)
                if self.key.is_some_and(|key| flow_keys.contains(&key))
                    && items.iter().all(|item| matches!(item, Value::String(_))) =>
            {
                FlowSeq(items).serialize(serializer)
            }
            Value::List(items) => {
                serializer.collect_seq(items.iter().map(|value| FormattedValue { value, key: None, layout }))
            }
            Value::Map(map) => {
                let format_field = |(key, value)| (key, FormattedValue { value, key: Some(key), layout });
                serializer.collect_map(layout.sort_fields(map).into_iter().map(format_field))
            }
            // The serializer folds only a string that needs no quotes. `FoldStr` appends the line break.
            Value::String(text)
                if let Some(line) = text.strip_suffix('\n')
                    && line.len() > *fold_width
                    && line == line.trim()
                    && line.bytes().all(|byte| matches!(byte, b' '..=b'~')) =>
            {
                FoldStr(line).serialize(serializer)
            }
            scalar => scalar.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::parse_documents;

    /// Short strings of the characters that YAML gives a meaning to.
    const SYNTAX_CHARACTERS_PATTERN: &str =
        "[-+0-9_.exobyn~<:#&*!|>'\"%@`,\\[\\]{} \t\r\né\u{85}\u{2028}\u{feff}\u{1b}]{0,6}";

    const NARROW_LAYOUT: Layout = Layout { leading_keys: &["text"], flow_keys: &["list"], fold_width: 3 };

    #[test]
    fn layout_selects_flow_lists_and_folds_long_lines() {
        let object = Value::from_json(br#"{"list": ["", "*", "a"], "other": ["a"], "text": "!a bc\n"}"#).unwrap();
        let expected = "text: >\n  !a\n  bc\nlist: [\"\", \"*\", a]\nother:\n  - a\n";
        assert_eq!(to_string_with_layout(&object, &NARROW_LAYOUT), expected);
    }

    #[test]
    fn output_has_leading_keys_first_and_quotes_ambiguous_scalars() {
        let object = json!({"data": {"on": ["no", "010", {}]}, "metadata": {"labels": {}, "name": "a"}, "kind": "K"});
        let expected =
            "kind: K\nmetadata:\n  name: a\n  labels: {}\ndata:\n  \"on\":\n    - \"no\"\n    - \"010\"\n    - {}\n";
        assert_eq!(to_string(&object), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn any_string_round_trips(text in SYNTAX_CHARACTERS_PATTERN) {
            let object = json!({"list": [&text], &text: {"value": &text}}).to_string();
            let object = Value::from_json(object.as_bytes()).unwrap();
            let yaml = to_string(&object);
            prop_assert_eq!(parse_documents(&yaml), Ok(vec![object]), "{}", yaml);
        }

        #[test]
        fn any_string_round_trips_in_narrow_layout(
            words in prop::collection::vec(prop_oneof![SYNTAX_CHARACTERS_PATTERN, "[a-z:#' ]{0,4}"], 1..5),
        ) {
            let text = words.join(" ");
            let object = json!([{"list": [&text], "text": &text, "line": format!("{text}\n")}]).to_string();
            let object = Value::from_json(object.as_bytes()).unwrap();
            let yaml = to_string_with_layout(&object, &NARROW_LAYOUT);
            prop_assert_eq!(parse_documents(&yaml), Ok(vec![object]), "{}", yaml);
        }
    }
}
