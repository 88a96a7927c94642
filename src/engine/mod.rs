//! Rule definitions, and the evaluation that all rules share: levels, exceptions, UPDATE baselines and failing closed.
//!
//! A definition has two parts. [`Rule`], [`Check`] and [`Module`] are executed. [`RuleMetadata`] and
//! [`ModuleMetadata`] are documentation, from which the rule reference, the Kubewarden metadata and the chart are
//! generated. The executed part never refers to the documentation, so a WebAssembly module does not link it.

mod admission;
pub mod builtin;
mod change_scope;
mod check;
mod checker;
mod collector;
mod evaluator;
mod finding;
mod fix;
mod macros;
mod metadata_size;
mod module;
mod policy;
mod request;
mod response;
mod result;
mod rule;
mod rule_metadata;
mod severity;
mod structure;
mod trigger;

pub use admission::pluralize_kind;
pub use check::Check;
pub use checker::{Checker, CustomRule, CustomRules};
pub use collector::MAX_FINDINGS;
pub use finding::{DowngradeReason, Finding};
pub use fix::{Applicability, Correction, CorrectionKind, Fix, HAS_FIXES, Scalar};
pub(crate) use macros::{collect_rules, const_for, define_rules};
pub use metadata_size::{LAST_APPLIED_ANNOTATION, METADATA_GROWTH_THRESHOLD, measure_metadata};
pub use module::{Module, ModuleMetadata};
pub use policy::Policy;
pub use request::{Request, RequestType};
pub use response::AdmissionResponse;
pub use result::{EvaluationResult, Mutation};
pub use rule::{Rule, RuleAction};
pub use rule_metadata::{ExampleSpec, RuleMetadata};
pub use structure::{MAX_OBJECT_DEPTH, MAX_PARSE_DEPTH};
pub use trigger::Trigger;

pub use crate::violation::Violation;
