//! Writes exceptions for the denials of a report into the settings, and removes those that are no longer needed.
//!
//! The report must be that of a policy [`with_recorded_violations`](mcpg_policies::Policy::with_recorded_violations).
//!
//! ```
//! use mcpg_check::waiver::{self, WaiverTerms};
//! use mcpg_check::{Linter, ManifestSet, SourceFile};
//! use mcpg_policies::{Policy, Settings, Timestamp, registry};
//! use mcpg_schema::CrdRegistry;
//!
//! let policy = Policy::new(registry::leaf_modules(), Settings::default()).with_recorded_violations();
//! let files = [SourceFile::new("list.yaml", "
//! apiVersion: mcpg.dev/v1alpha1
//! kind: MCPGRevocationList
//! metadata: {name: cluster-default}
//! spec: {version: 2}")];
//! let manifests = ManifestSet::parse(&files, &CrdRegistry::built_in(), None);
//! let report = Linter::new(&policy, Timestamp::from_unix(0)).run(&manifests);
//!
//! let waivers = waiver::collect_waivers(report.findings());
//! let terms = WaiverTerms { reason: "trial", until: "2027-03-01T00:00:00Z" };
//! let text = waiver::add_exceptions(&SourceFile::new("settings.yaml", "# reviewed\n"), &waivers, terms).unwrap();
//! assert!(text.starts_with("# reviewed\nexceptions:\n  - rule: revocationList.version\n"));
//! ```

mod collect;
mod obsolete;
mod settings_edit;

pub use collect::{Waiver, collect_waivers};
pub use obsolete::{Coverage, ExceptionStatus, classify_exceptions};
pub use settings_edit::{UnsupportedLayoutError, WaiverTerms, add_exceptions, remove_exceptions};
