//! Applies the schemas of CRDs as the Kubernetes API server does before admission: it sets defaults, prunes unknown
//! fields, and validates the result.
//!
//! ```
//! use mcpg_schema::{CrdRegistry, SchemaErrorKind};
//!
//! let mut gateway = mcpg_yaml::parse_documents("
//! apiVersion: mcpg.dev/v1alpha1
//! kind: MCPGGateway
//! metadata: {name: checkout}
//! spec: {image: {tag: 1.0.0}, config: {}, replicsa: 2}")?.remove(0);
//!
//! let errors = CrdRegistry::built_in().apply_schema(&mut gateway, |_| false).errors;
//! assert_eq!(errors[0].path.to_string(), "spec.replicsa");
//! assert_eq!(errors[0].kind, SchemaErrorKind::UnknownField { suggestion: Some("replicas".into()) });
//! assert_eq!(gateway.get_path("spec.replicsa"), None);
//! # Ok::<(), mcpg_yaml::YamlError>(())
//! ```
//!
//! [`Crd::evaluate_rules`] then evaluates `x-kubernetes-validations`, which requires the feature `cel`. For completion,
//! the [`Schema`] of a [`CrdVersion`] lists the fields at any path, and [`Schema::to_json_schema`] exports it.
#![forbid(unsafe_code)]

mod apply;
mod built_in;
mod constraints;
mod crd;
mod error;
mod evaluate;
#[cfg(feature = "cel")]
mod field_schema;
mod json_schema;
mod metadata;
mod path_stack;
mod registry;
mod result;
mod rule;
mod schema;

pub use constraints::Constraints;
pub use crd::{Crd, CrdVersion};
pub use error::{ConstraintError, Limit, MetadataError, MetadataSyntax, SchemaError, SchemaErrorKind};
pub use registry::CrdRegistry;
pub use result::{UncheckedConstraint, UncheckedReason, ValidationResult};
pub use schema::Schema;
