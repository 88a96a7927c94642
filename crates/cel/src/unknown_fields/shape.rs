//! What the analysis knows about the value of an expression.

use std::ptr;

use super::schema::{Field, FieldSchema, KindSchema};

/// The schemas that a value can have. An optional has the shape of its value.
#[derive(Clone)]
pub(super) enum Shape<'s> {
    /// The value can have any field.
    Unknown,
    /// The value has one of these schemas, or has no members, like `null` and `[]`.
    Known(Vec<Candidate<'s>>),
}

/// A part of an object, or lists of it.
#[derive(Clone)]
pub(super) struct Candidate<'s> {
    pub(super) kind: &'s str,
    /// The path of the part in the object, as in `spec.entries[]`.
    pub(super) path: String,
    pub(super) schema: &'s dyn FieldSchema,
    /// The number of lists that the expression has nested the part in.
    list_depth: usize,
}

impl<'s> Shape<'s> {
    /// The shape of a value without members.
    pub(super) const EMPTY: Self = Shape::Known(Vec::new());

    /// Returns the shape of an object that has one of `schemas`.
    pub(super) fn from_schemas(schemas: Option<Vec<KindSchema<'s>>>) -> Self {
        let to_candidate = |KindSchema { kind, schema }| Candidate { kind, path: String::new(), schema, list_depth: 0 };
        schemas.map_or(Shape::Unknown, |schemas| Shape::Known(schemas.into_iter().map(to_candidate).collect()))
    }

    /// Returns the shape of a value that has this shape or `other`.
    pub(super) fn merge(self, other: Self) -> Self {
        let (Shape::Known(mut candidates), Shape::Known(others)) = (self, other) else { return Shape::Unknown };
        for other in others {
            if !candidates.iter().any(|candidate| candidate.is_same(&other)) {
                candidates.push(other);
            }
        }
        Shape::Known(candidates)
    }

    /// Returns the shape of a list whose items have this shape.
    pub(super) fn wrap_in_list(mut self) -> Self {
        if let Shape::Known(candidates) = &mut self {
            candidates.iter_mut().for_each(|candidate| candidate.list_depth += 1);
        }
        self
    }

    /// Returns the shape of the items of a list, or of the values of a map.
    pub(super) fn select_element(&self) -> Self {
        self.select_member(|candidate| match (candidate.list_depth, candidate.schema.find_element()) {
            (0, None) => Shape::Unknown,
            (0, Some(schema)) => Candidate { path: format!("{}[]", candidate.path), schema, ..*candidate }.into(),
            (list_depth, _) => Candidate { list_depth: list_depth - 1, ..candidate.clone() }.into(),
        })
    }

    /// Returns the shape of the field `name`, which is [`EMPTY`](Self::EMPTY) if no candidate has it.
    pub(super) fn select_field(&self, name: &str) -> Self {
        self.select_member(|candidate| match (candidate.list_depth, candidate.schema.find_field(name)) {
            (0, Field::Declared(schema)) => Candidate { path: candidate.join_path(name), schema, ..*candidate }.into(),
            (0, Field::Absent) => Shape::EMPTY,
            _ => Shape::Unknown,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Shape::Known(candidates) if candidates.is_empty())
    }

    fn select_member(&self, select: impl Fn(&Candidate<'s>) -> Self) -> Self {
        let Shape::Known(candidates) = self else { return Shape::Unknown };
        candidates.iter().map(select).fold(Shape::EMPTY, Shape::merge)
    }
}

impl<'s> From<Candidate<'s>> for Shape<'s> {
    fn from(candidate: Candidate<'s>) -> Self {
        Shape::Known(vec![candidate])
    }
}

impl Candidate<'_> {
    /// Returns the path of the field `name` of this part.
    pub(super) fn join_path(&self, name: &str) -> String {
        if self.path.is_empty() { name.into() } else { format!("{}.{name}", self.path) }
    }

    fn is_same(&self, other: &Self) -> bool {
        ptr::addr_eq(self.schema, other.schema) && (self.kind, self.list_depth) == (other.kind, other.list_depth)
    }
}
