//! Random cases for property tests: the rule examples, merged with each other and randomly edited.

use mcpg_fixtures::{AdmissionCase, RuleExample, rule_examples};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// A property fails if `prop_assume!` rejects more than this many cases for each one that is required.
const MAX_REJECTS_PER_CASE: u32 = 20;

/// Whether an edit may change the JSON type of a field, and so violate the schema.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FieldTypes {
    Preserved,
    Arbitrary,
}

/// Returns a configuration that runs the same cases every time. Rejected cases do not count toward `case_count`.
pub(crate) fn seeded_config(case_count: u32) -> ProptestConfig {
    ProptestConfig {
        cases: case_count,
        max_global_rejects: case_count * MAX_REJECTS_PER_CASE,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Generates a case from any rule example, together with the name of the example's module.
pub(crate) fn arbitrary_case(field_types: FieldTypes) -> impl Strategy<Value = (&'static str, AdmissionCase)> {
    arbitrary_case_from(|_| true, field_types)
}

/// Like [`arbitrary_case`], but only from the examples for which `is_selected` returns `true`.
pub(crate) fn arbitrary_case_from(
    is_selected: fn(&RuleExample) -> bool,
    field_types: FieldTypes,
) -> impl Strategy<Value = (&'static str, AdmissionCase)> {
    let examples: Vec<_> = small_examples().filter(|example| is_selected(example)).collect();
    let edits = || vec(arbitrary_edit(), 0..4);
    let indexed_edits = vec((any::<Index>(), arbitrary_edit()), 0..3);
    (any::<Index>(), edits(), option::of(edits()), indexed_edits).prop_map(
        move |(example_index, object_edits, old_object_edits, other_object_edits)| {
            let example = *example_index.get(&examples);
            let apply_edits = |mut object: Value, edits: &[RandomEdit]| {
                edits.iter().for_each(|edit| edit.apply(&mut object, field_types));
                object
            };
            let mut case = example.invalid.clone();
            let old_object = case.old_object.take().unwrap_or_else(|| case.object.clone());
            case.old_object = old_object_edits.map(|edits| apply_edits(old_object, &edits));
            case.object = apply_edits(case.object, &object_edits);
            if !case.other_objects.is_empty() {
                for (object_index, edit) in other_object_edits {
                    edit.apply(object_index.get_mut(&mut case.other_objects), field_types);
                }
            }
            (example.module, case)
        },
    )
}

/// All rule examples except the oversized revocation list.
fn small_examples() -> impl Iterator<Item = &'static RuleExample> {
    rule_examples().iter().filter(|example| example.metadata.rule.id != "revocationList.size")
}

#[derive(Clone, Copy, Debug)]
enum EditKind {
    /// Merges in the `spec` of another example of the same kind.
    Merge,
    /// Replaces the field with a value of any type.
    ChangeType,
    /// Appends a copy of the first item to an array.
    DuplicateItem,
    /// Replaces a scalar, or removes the last item of an array. It is the fallback if another kind cannot apply.
    ChangeValue,
}

/// One edit of the `spec` of an object.
#[derive(Clone, Debug)]
struct RandomEdit {
    kind: EditKind,
    /// Selects the field.
    pointer_index: Index,
    /// Selects the new value, or the object to merge.
    value_index: Index,
}

fn arbitrary_edit() -> impl Strategy<Value = RandomEdit> {
    use EditKind::{ChangeType, ChangeValue, DuplicateItem, Merge};

    let kind = select(&[Merge, Merge, ChangeType, DuplicateItem, ChangeValue, ChangeValue]);
    (kind, any::<Index>(), any::<Index>()).prop_map(|(kind, pointer_index, value_index)| RandomEdit {
        kind,
        pointer_index,
        value_index,
    })
}

impl RandomEdit {
    fn apply(&self, object: &mut Value, field_types: FieldTypes) {
        let example_objects = small_examples().map(|example| &example.invalid.object);
        let same_kind_objects: Vec<_> = example_objects.filter(|other| other["kind"] == object["kind"]).collect();
        let Some(spec) = object.get_mut("spec") else { return };
        let mut pointers = Vec::new();
        collect_pointers(spec, String::new(), &mut pointers);
        let field = spec.pointer_mut(self.pointer_index.get::<String>(&pointers)).expect("the pointer is from `spec`");
        let select_value = |values: Value| self.value_index.get(values.as_array().expect("an array")).clone();
        match (self.kind, field) {
            (EditKind::Merge, _) if !same_kind_objects.is_empty() => {
                deep_merge(spec, &self.value_index.get(&same_kind_objects)["spec"])
            }
            (EditKind::ChangeType, field) if field_types == FieldTypes::Arbitrary => {
                *field = select_value(json!([null, true, -1, 1.5, 1e300, "text", [], [null], [[7]], {}, {"a": {}}]));
            }
            (EditKind::DuplicateItem, Value::Array(items)) => items.extend(items.first().cloned()),
            (_, field @ Value::String(_)) => {
                *field =
                    select_value(json!(["", " ", "*", "payments", "shared", "A.b", "a/b:c@d", "é\n\"\\", "^a|b$"]));
            }
            (_, field @ Value::Number(_)) => *field = select_value(json!([0, 1, 2, 4, 7, 255])),
            (_, Value::Bool(value)) => *value = !*value,
            (_, Value::Array(items)) => _ = items.pop(),
            _ => {}
        }
    }
}

/// Appends to `pointers` the JSON pointer of `value`, which is `pointer`, and of everything inside it.
fn collect_pointers(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    for (key, field) in value.as_object().into_iter().flatten() {
        collect_pointers(field, format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), pointers);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        collect_pointers(item, format!("{pointer}/{index}"), pointers);
    }
    pointers.push(pointer);
}

/// Copies the fields of `source` that `target` lacks, and concatenates the arrays that both have.
fn deep_merge(target: &mut Value, source: &Value) {
    match (target, source) {
        (Value::Object(fields), Value::Object(source_fields)) => {
            for (key, source_field) in source_fields {
                deep_merge(fields.entry(key).or_insert(Value::Null), source_field);
            }
        }
        (Value::Array(items), Value::Array(source_items)) => items.extend(source_items.iter().cloned()),
        (target @ Value::Null, _) => *target = source.clone(),
        _ => {}
    }
}
