//! The values that are tried in place of an unknown one, to find out whether a finding depends on it.
//!
//! A check implements several rules, and a read is recorded for all of them. A finding is kept if none of the values
//! that are most likely to resolve it does so.

use std::collections::HashSet;

use mcpg_policies::registry;
use mcpg_policies::value::{FieldPath, PathSegment, Value};

use crate::example::resolve_example;

/// Limits the number of runs of one check.
const MAX_CANDIDATE_COUNT: usize = 32;

/// Returns the values for `unknown_paths` that can resolve one of `findings` on `object`, each of which is a rule id
/// and a path. Returns `None` if there are too many to try.
pub(super) fn list_candidates(
    object: &Value,
    findings: &[(&str, &FieldPath)],
    unknown_paths: &[&FieldPath],
) -> Option<Vec<Value<'static>>> {
    let mut candidates = vec![Value::Bool(false), Value::Bool(true), Value::Int(0), Value::Int(i32::MAX.into())];
    // The rule can require that the reported value or key also occurs in the unknown field.
    for (_, path) in findings {
        candidates.extend(object.find_path(path.segments()).filter(|value| is_scalar(value)).map(Value::to_static));
        if let Some(PathSegment::Key(key)) = path.segments().last() {
            candidates.push(key.clone().into());
        }
    }
    // The unknown field can select a mode in which the reported field is valid.
    for rule_id in findings.iter().map(|(rule_id, _)| rule_id).collect::<HashSet<_>>() {
        let Some((Some(module), rule)) = registry::find_rule(rule_id) else { continue };
        let Some(example) = resolve_example(module, rule) else { continue };
        let values = unknown_paths.iter().filter_map(|path| example.valid.find_path(&to_first_items(path)));
        candidates.extend(values.filter(|value| is_scalar(value)).cloned());
    }
    let mut seen_texts = HashSet::new();
    candidates.retain(|candidate| seen_texts.insert(candidate.to_json()));
    (candidates.len() <= MAX_CANDIDATE_COUNT).then_some(candidates)
}

fn is_scalar(value: &Value) -> bool {
    matches!(value, Value::Bool(_) | Value::Int(_) | Value::String(_))
}

/// Returns the segments of `path`, with 0 for each index.
fn to_first_items(path: &FieldPath) -> Vec<PathSegment> {
    let to_first_item = |segment: &PathSegment| match segment {
        PathSegment::Index(_) => PathSegment::Index(0),
        key => key.clone(),
    };
    path.segments().iter().map(to_first_item).collect()
}
