//! CEL as Kubernetes runs it: custom rules, with the semantics of a ValidatingAdmissionPolicy, and the validation rules
//! of CRDs.
//!
//! The `cel` crate parses and interprets expressions. This crate adds what admission requires:
//!
//! - `compile` rejects invalid expressions, and instruments the others so that they charge for their work.
//! - `budget` limits the total cost.
//! - `lazy_value` exposes an object to the interpreter without copying it.
//! - `library` implements Kubernetes' functions.
//!
//! [`find_unknown_fields`] compares the fields that custom rules read with the schemas of their kinds.
#![forbid(unsafe_code)]

mod activation;
mod audit_annotation;
mod budget;
mod compile;
mod crd_rule;
mod error;
mod evaluation;
mod field_path;
mod lazy_value;
mod library;
mod match_conditions;
mod program;
mod read_fields;
mod rule_group;
mod rules;
mod type_schema;
mod unknown_fields;
mod validation;
mod values;

pub use budget::{CostBudget, EXPRESSION_COST_LIMIT, REQUEST_COST_LIMIT};
pub use compile::{function_names, limits};
pub use crd_rule::{CrdRule, RuleFailure, UnsupportedRule};
pub use rules::build_policy;
pub use type_schema::{SchemaType, TypeSchema};
pub use unknown_fields::{
    Field, FieldSchema, KindSchema, SchemaResolver, TypeSelector, UnknownField, find_unknown_fields,
};
