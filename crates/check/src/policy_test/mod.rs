//! Policy tests: admission requests, each with the rules that it is expected to violate.
//!
//! ```
//! use mcpg_check::policy_test::{TestFile, TestRunner};
//! use mcpg_check::{ManifestSet, SourceFile};
//! use mcpg_policies::{Policy, Settings, Timestamp, registry};
//! use mcpg_schema::CrdRegistry;
//!
//! let file = TestFile::parse(SourceFile::new("gateway.test.yaml", "
//! cases:
//!   - name: a gateway needs a spec
//!     object: {apiVersion: mcpg.dev/v1alpha1, kind: MCPGGateway, metadata: {name: checkout}}
//!     expect: {denied: [object.malformed]}")).unwrap();
//! let runner = TestRunner {
//!     policy: &Policy::new(registry::leaf_modules(), Settings::default()),
//!     crds: &CrdRegistry::built_in(),
//!     context: &ManifestSet::default(),
//!     object_files: &Default::default(),
//!     now: Timestamp::from_unix(0),
//! };
//! assert!(runner.run(&file).unwrap().cases[0].is_passed());
//! ```

mod file;
mod objects;
mod report;
mod runner;

pub use file::{FileReference, TEST_FILE_KEYS, TestFile};
pub use report::{CaseResult, Mismatch, SuiteResult, TestReport, TestSummary, UntestedRules};
pub use runner::TestRunner;
