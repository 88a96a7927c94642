//! Collects the reads of fields, and keeps those that fail for every kind.

use std::collections::HashMap;

use mcpg_policies::display::{DidYouMean, OneOf, Quoted, Sanitized};
use mcpg_policies::value::{FieldPath, Node};

use super::position::ReadId;
use super::shape::{Candidate, Shape};
use crate::compile::Location;

/// A field that an expression reads, and that none of its objects can have.
#[derive(Clone, Debug, PartialEq)]
pub struct UnknownField {
    /// The first rule that evaluates the expression.
    pub rule_id: String,
    /// The path of the expression in the settings.
    pub path: FieldPath,
    pub expression: String,
    /// The name of the field.
    pub name: String,
    /// The byte offset of `name` in `expression`. `None` if it is written with an escape sequence.
    pub offset: Option<usize>,
    /// States the position in the expression, the kinds and the field.
    pub message: String,
    /// Names a similar field. Empty if there is none.
    pub help: String,
}

/// The reads of all expressions.
#[derive(Default)]
pub(super) struct ReadLog {
    /// In the order of their first analysis. `None` if the field can exist for one of the rules that share a variable.
    reads: Vec<Option<UnknownField>>,
    indexes: HashMap<(FieldPath, ReadId), usize>,
}

impl ReadLog {
    /// Records that the rule `rule_id` reads the field of `id` from `operand`, in the expression at `node`. Returns the
    /// shape of the field.
    pub(super) fn record_read<'s>(&mut self, rule_id: &str, node: Node, id: ReadId, operand: &Shape<'s>) -> Shape<'s> {
        let field = operand.select_field(&id.name);
        if operand.is_empty() {
            return field;
        }
        let index = *self.indexes.entry((node.path(), id)).or_insert_with_key(|(_, id)| {
            self.reads.push(match operand {
                Shape::Known(candidates) if field.is_empty() => Some(UnknownField::new(rule_id, node, id, candidates)),
                _ => None,
            });
            self.reads.len() - 1
        });
        if !field.is_empty() {
            self.reads[index] = None;
        }
        field
    }

    pub(super) fn into_unknown_fields(self) -> Vec<UnknownField> {
        self.reads.into_iter().flatten().collect()
    }
}

impl UnknownField {
    /// Describes the read `id` in the expression at `node`. None of `parents`, which is not empty, has the field.
    fn new(rule_id: &str, node: Node, id: &ReadId, parents: &[Candidate]) -> Self {
        let (expression, name) = (node.str_or_empty(), id.name.as_str());
        let offset = id.find_offset(expression);
        let location = Location::from_offset(expression, offset.unwrap_or_default());
        let mut kinds: Vec<_> = parents.iter().map(|parent| parent.kind).collect();
        kinds.sort_unstable();
        kinds.dedup();
        let (field_path, kinds) = (parents[0].join_path(name), OneOf(&kinds).to_string());
        let known_names: Vec<_> = parents.iter().flat_map(|parent| parent.schema.list_field_names()).collect();
        UnknownField {
            rule_id: rule_id.into(),
            path: node.path(),
            expression: expression.into(),
            name: name.into(),
            offset,
            message: format!("{location}: there is no field {} in {}", Quoted(&field_path), Sanitized(&kinds)),
            help: DidYouMean(name, &known_names).to_string().trim_start().into(),
        }
    }
}
