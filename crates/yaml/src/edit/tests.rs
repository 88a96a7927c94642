use mcpg_policies::value::{FieldPath, PathSegment, Value};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::EditOperation::{Append, Remove, RemoveItems, Rename, Set, Splice};
use super::*;
use crate::{parse_documents, to_string};

fn parse_json(json: &str) -> Value<'_> {
    Value::from_json(json.as_bytes()).unwrap()
}

/// Builds an edit at `dotted_path`, in which a number is a list index.
fn build_edit<'a>(dotted_path: &str, operation: EditOperation<'a>) -> FieldEdit<'a> {
    let to_segment = |key: &str| key.parse().map_or_else(|_| PathSegment::Key(key.into()), PathSegment::Index);
    FieldEdit { path: dotted_path.split('.').map(to_segment).collect(), operation }
}

fn edit_text(text: &str, edit: FieldEdit) -> Option<String> {
    EditableDocument::parse(text, 0..text.len()).unwrap().apply_edit(edit)
}

/// Asserts that `operation` at `dotted_path` turns each input into its expected text, with either line ending.
#[track_caller]
fn assert_edits(dotted_path: &str, operation: &EditOperation, cases: &[(&str, &str)]) {
    for (input, expected) in cases {
        for line_ending in ["\n", "\r\n"] {
            let build_text = |body: &str| format!("# é\n{body}").replace('\n', line_ending);
            let edited = edit_text(&build_text(input), build_edit(dotted_path, operation.clone()));
            assert_eq!(edited, Some(build_text(expected)), "{input}");
        }
    }
}

#[test]
fn set_keeps_quotes_and_comments() {
    let cases = [
        ("a: x  # c\nb: 1", "a: it's  # c\nb: 1"),
        ("a: \"x\"  # c\nb: 1", "a: \"it's\"  # c\nb: 1"),
        ("a: 'x' # c\n", "a: 'it''s' # c\n"),
        ("a: # c\nb: 1", "a: it's # c\nb: 1"),
        ("a: ~\n", "a: it's\n"),
        ("a:\n  x # c\n", "a:\n  it's # c\n"),
        ("a: >-\n  x\n\n# c\nb: 1", "a: it's\n\n# c\nb: 1"),
        ("a:\n- x\n# c\nb: 1", "a: it's\n# c\nb: 1"),
        ("a: [x] # c", "a: it's # c"),
        ("{a: x , b: 1}", "{a: it's , b: 1}"),
        (r#"{"a": 1}"#, r#"{"a": "it's"}"#),
    ];
    assert_edits("a", &Set("it's".into()), &cases);
}

#[test]
fn set_adds_and_removes_quotes_when_type_changes() {
    assert_edits("a", &Set("1.10".into()), &[("a: 1.10", "a: \"1.10\"")]);
    assert_edits("a", &Set(Value::Int(3)), &[("a: \"3\"", "a: 3")]);
    assert_edits("a", &Set("x,y".into()), &[("{a: 1}", "{a: \"x,y\"}")]);
}

#[test]
fn set_creates_missing_parents_in_style_of_document() {
    let cases = [
        ("", "a:\n  b: 1\n"),
        ("---\n", "---\na:\n  b: 1\n"),
        ("{}\n", "a:\n  b: 1\n"),
        ("x: 1", "x: 1\na:\n  b: 1\n"),
        ("a: {} # c\nx: 1", "a: # c\n  b: 1\nx: 1"),
        ("a:\nx: 1", "a:\n  b: 1\nx: 1"),
        ("a:\n    c: |\n      # text\n\n# next\nx: 1", "a:\n    c: |\n      # text\n    b: 1\n\n# next\nx: 1"),
        ("a: {c: 2}", "a: {c: 2, b: 1}"),
        ("{\n\t\"x\": 1\n}", "{\n\t\"x\": 1,\n\t\"a\": {\"b\": 1}\n}"),
    ];
    assert_edits("a.b", &Set(Value::Int(1)), &cases);
}

#[test]
fn append_inserts_before_trailing_comment() {
    let cases = [
        ("a:\n- x # why\n\n# next\nb: 1\n", "a:\n- x # why\n- k: 1\n  l: 2\n\n# next\nb: 1\n"),
        ("a:\n  - &my-item\n    x: 1", "a:\n  - &my-item\n    x: 1\n  - k: 1\n    l: 2\n"),
        ("a:\n- [x]\n", "a:\n- [x]\n- k: 1\n  l: 2\n"),
        ("a: [] # none\n", "a: # none\n  - k: 1\n    l: 2\n"),
        ("b: 1\n", "b: 1\na:\n  - k: 1\n    l: 2\n"),
        ("a: [x]", "a: [x, {k: 1, l: 2}]"),
        (r#"{"a": []}"#, r#"{"a": [{"k": 1, "l": 2}]}"#),
    ];
    assert_edits("a", &Append(vec![parse_json(r#"{"k": 1, "l": 2}"#)]), &cases);
}

#[test]
fn splice_changes_only_substring() {
    let cases = [("a: é-é # é", "a: é-x # é"), ("a: 'é-é'", "a: 'é-x'"), ("a: |\n  é\n  é\n", "a: |\n  é\n  x\n")];
    assert_edits("a", &Splice(3..5, "x".into()), &cases);
    assert_eq!(edit_text(r#"a: "\u00e9-é""#, build_edit("a", Splice(0..2, "x".into()))), None);
}

#[test]
fn rename_changes_only_key() {
    assert_edits("a", &Rename("b".into()), &[("a:  1 # c", "b:  1 # c"), (r#"{"a":1}"#, r#"{"b":1}"#)]);
    assert_eq!(edit_text("a: 1\nb: 2", build_edit("a", Rename("b".into()))), None);
}

#[test]
fn remove_keeps_comments_between_entries() {
    let cases = [
        ("l:\n- x: 1\n  # c\n  a:\n    - 1\n  # d\n  z: 2\n", "l:\n- x: 1\n  # c\n  # d\n  z: 2\n"),
        ("l:\n- a: 1\n  z: 2\n", "l:\n- z: 2\n"),
        ("l:\n- a: 1\n- 2", "l:\n- {}\n- 2"),
        ("l: [{a: 1, z: 2}]", "l: [{z: 2}]"),
        ("l: [{z: 2, a: 1}]", "l: [{z: 2}]"),
    ];
    assert_edits("l.0.a", &Remove, &cases);
    let cases = [
        ("a:\n  - 0\n  # c\n  - 1\n  - k: 2\n    l: 2\n  - 3\nb: 1", "a:\n  # c\n  - 1\nb: 1"),
        ("a: [0, 1, 2, 3]", "a: [1]"),
    ];
    assert_edits("a", &RemoveItems(vec![0, 2, 3]), &cases);
    assert_edits("a", &RemoveItems(vec![0, 1]), &[("a: # c\n- 0\n# d\n- 1\nb: 1", "a: [] # c\n# d\nb: 1")]);
}

#[test]
fn shared_value_has_no_edit() {
    let text = "a: &a {k: 1}\nb: *a\nc: {<<: *a}\nd: 1";
    let edits = ["a.k", "b.k", "c.k", "b.l", "d"].map(|path| build_edit(path, Set(Value::Int(2))));
    let text_edits = EditableDocument::parse(text, 0..text.len()).unwrap().plan_edits(&edits);
    assert_eq!(text_edits, [None, None, None, None, Some(TextEdit::new(text.len() - 1..text.len(), "2"))]);
}

#[test]
fn every_edit_is_planned_when_there_are_more_edits_than_verifications() {
    let text = format!("a:\n{}", "- X\n".repeat(1000));
    let edits: Vec<_> = (0..1000).map(|index| build_edit(&format!("a.{index}"), Set("x".into()))).collect();
    let text_edits = EditableDocument::parse(&text, 0..text.len()).unwrap().plan_edits(&edits);
    assert_eq!(apply_edits(&text, text_edits.iter().flatten()), Some(text.to_lowercase()));
}

fn generate_value() -> impl Strategy<Value = Value<'static>> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<i8>().prop_map(|number| Value::Int(number.into())),
        "[a-cé1 :#,'\"\\[{-]{0,4}".prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::List),
            prop::collection::vec(("[a-d]", inner), 0..3).prop_map(|fields| Value::Map(fields.into_iter().collect())),
        ]
    })
}

/// Returns the path of every descendant of `value`.
fn list_paths(value: &Value) -> Vec<FieldPath> {
    let fields = value.as_map().into_iter().flat_map(|map| map.iter());
    let items = value.as_list().unwrap_or_default().iter().enumerate();
    fields
        .map(|(key, field)| (PathSegment::Key(key.into()), field))
        .chain(items.map(|(index, item)| (PathSegment::Index(index), item)))
        .flat_map(|(segment, child)| {
            list_paths(child).into_iter().chain([FieldPath::default()]).map(move |path| path.prepend(segment.clone()))
        })
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), cases: 1500, failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn applicable_edit_is_planned_in_any_style(
        value in generate_value(),
        new_value in generate_value(),
        path_index: Index,
        operation_index in 0..4_usize,
        style_index in 0..4_usize,
    ) {
        let mut root = Value::Map([("a", value), ("z", Value::Int(1))].into_iter().collect());
        let text = [
            to_string(&root),
            to_string(&root).replace('\n', " # comment\r\n"),
            root.to_json(),
            serde_json::to_string_pretty(&root).unwrap(),
        ][style_index].clone();
        let operation =
            [Set(new_value.clone()), Append(vec![new_value]), Rename("e".into()), Remove][operation_index].clone();
        let edit = FieldEdit { path: path_index.get(&list_paths(&root)).clone(), operation };
        let expected = edit.apply_to(&mut root).map(|()| vec![root]);
        let edited = edit_text(&text, edit.clone());
        prop_assert_eq!(edited.as_deref().map(|text| parse_documents(text).unwrap()), expected, "{:?}\n{}", edit, text);
    }
}
