//! Reports the rules that need an unknown value: as a note, and as an error if they hold the tenant boundary.

use std::collections::{BTreeMap, BTreeSet};

use mcpg_policies::engine::builtin;

use super::probe::{Dependency, SkippedRule};
use crate::error::{InputError, InputErrorKind, UnknownValue};
use crate::location::SourceLocation;
use crate::manifest::Manifest;
use crate::note::{NoteKind, Notes};

/// Collects the skipped rules of all checked objects.
#[derive(Default)]
pub(super) struct SkippedRuleReporter<'a> {
    /// One value can stop the rules of many objects, and gets one error.
    boundary_gaps: BTreeMap<UnknownValue, BoundaryGap<'a>>,
}

/// What one unknown value leaves unchecked of the tenant boundary.
struct BoundaryGap<'a> {
    first_dependency: Dependency<'a>,
    first_object: &'a Manifest<'a>,
    object_count: usize,
    rule_ids: BTreeSet<String>,
}

impl<'a> SkippedRuleReporter<'a> {
    /// Records the `skipped_rules` of `object`, and adds them to `notes`.
    pub(super) fn add_object(
        &mut self,
        object: &'a Manifest<'a>,
        mut skipped_rules: Vec<SkippedRule<'a>>,
        notes: &mut Notes,
    ) {
        let dependencies: Vec<_> =
            Dependency::list(object).filter(|dependency| dependency.field.has_unchecked_constraint).collect();
        if !dependencies.is_empty() {
            skipped_rules.push(SkippedRule {
                id: builtin::MALFORMED.id.into(),
                holds_tenant_boundary: false,
                dependencies,
            });
        }
        let mut rules_by_value = BTreeMap::<_, (Dependency, BTreeMap<&str, bool>)>::new();
        for rule in &skipped_rules {
            for &dependency in &rule.dependencies {
                for value in list_unknown_values(dependency) {
                    let (_, rules) = rules_by_value.entry(value).or_insert((dependency, BTreeMap::new()));
                    *rules.entry(&rule.id).or_default() |= rule.holds_tenant_boundary;
                }
            }
        }

        for (value, (first_dependency, rules)) in rules_by_value {
            let kind = if first_dependency.field.is_encrypted() { NoteKind::Encrypted } else { NoteKind::Placeholder };
            let rule_list = rules.keys().copied().collect::<Vec<_>>().join(", ");
            notes.add_sanitized(kind, format!("{} ({value} is needed by {rule_list})", object.object_ref()));

            let mut boundary_rule_ids =
                rules.into_iter().filter(|&(_, holds_boundary)| holds_boundary).map(|(id, _)| id.into()).peekable();
            if boundary_rule_ids.peek().is_some() {
                let empty_gap =
                    BoundaryGap { first_dependency, first_object: object, object_count: 0, rule_ids: BTreeSet::new() };
                let gap = self.boundary_gaps.entry(value).or_insert(empty_gap);
                gap.object_count += 1;
                gap.rule_ids.extend(boundary_rule_ids);
            }
        }
    }

    /// Returns an error for each value that a rule of the tenant boundary needs, at the field that `locate` finds.
    pub(super) fn into_errors(
        self,
        locate: impl Fn(Dependency<'a>) -> Option<SourceLocation>,
    ) -> impl Iterator<Item = InputError> {
        self.boundary_gaps.into_iter().map(move |(value, gap)| {
            let kind = InputErrorKind::UnknownValue {
                value,
                rule_ids: gap.rule_ids.into_iter().collect(),
                first_object: gap.first_object.object_ref().to_string(),
                object_count: gap.object_count,
            };
            InputError::new(kind).with_locations(locate(gap.first_dependency))
        })
    }
}

fn list_unknown_values(Dependency { owner, path, field }: Dependency) -> Vec<UnknownValue> {
    match field.is_encrypted() {
        true => vec![UnknownValue::Encrypted { object: owner.object_ref().to_string(), path: path.clone() }],
        false => field.variable_names.iter().cloned().map(UnknownValue::Variable).collect(),
    }
}
