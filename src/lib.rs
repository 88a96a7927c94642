//! Admission rules for multi-tenant MCPG gateway platforms.
//!
//! This crate is the pure core: it has no I/O, clock or host calls. A host passes in the [`Request`], the current time
//! and an [`ObjectStore`](store::ObjectStore) for lookups, and gets an [`EvaluationResult`].
//!
//! ```
//! use mcpg_policies::{Policy, Request, Settings, Timestamp, rules::quota_caps, store::InMemoryStore, value::Value};
//!
//! let tenant = Value::from_json(br#"{
//!     "apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGTenant", "metadata": {"name": "payments"},
//!     "spec": {"namespaces": ["payments"], "quotas": {"maxReplicasPerGateway": 3}}
//! }"#)?;
//! let gateway = Value::from_json(br#"{
//!     "apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGGateway",
//!     "metadata": {"name": "checkout", "namespace": "payments"}, "spec": {"replicas": 5}
//! }"#)?;
//!
//! let policy = Policy::new([&quota_caps::MODULE], Settings::default());
//! let store = InMemoryStore::new([&tenant]);
//! let result = policy.evaluate(&Request::create(&gateway), &store, Timestamp::from_unix(0));
//! assert_eq!(result.findings[0].rule, "quota.replicas");
//! # Ok::<(), serde_json::Error>(())
//! ```
//!
//! # Layers
//!
//! Each module imports only the modules above it in this table.
//!
//! | Module | Contents |
//! | --- | --- |
//! | [`syntax`] | Parsers for OCI references, quantities, names, URLs and regular expressions |
//! | [`display`] | Sanitized formatting of user input in messages |
//! | [`value`] | The JSON tree, and the cursor that rules read it with |
//! | [`store`] | Indexes, and the trait through which rules look up other objects |
//! | [`settings`] | Settings and their validation |
//! | [`engine`] | Rule and module definitions, and their evaluation |
//! | [`model`] | For each kind: field accessors, indexes and references |
//! | [`graph`] | The references between objects, and who can call a tool |
//! | [`rules`] | The rules, in one directory for each policy module |
//! | [`registry`] | The list of all policy modules, rules and settings |
#![forbid(unsafe_code)]

pub mod display;
pub mod engine;
pub mod graph;
pub mod model;
pub mod registry;
pub mod rules;
pub mod settings;
pub mod store;
pub mod syntax;
pub mod value;
pub mod violation;

pub use engine::{
    AdmissionResponse, Applicability, Checker, CustomRule, CustomRules, DowngradeReason, EvaluationResult, Finding,
    MAX_FINDINGS, MAX_OBJECT_DEPTH, MAX_PARSE_DEPTH, Module, Mutation, Policy, Request, RequestType, Rule,
};
pub use settings::{Level, Settings};
pub use store::{ApiResource, GroupVersionKind};
pub use syntax::timestamp::Timestamp;
pub use violation::Violation;
