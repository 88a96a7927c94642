//! Converts ValidatingAdmissionPolicies and Kubewarden's cel-policy to the settings of custom rules.
//!
//! Each combination of a policy, a binding and a parameter object becomes one item of the `policies` setting. What
//! cannot be converted is an [`ImportError`], and what is assumed or left out is an [`ImportWarning`]. The crate uses
//! no I/O.
//!
//! ```
//! use mcpg_check::SourceFile;
//! use mcpg_import::{ImportWarning, import_policies};
//!
//! let source = SourceFile::new("policy.yaml", "
//! apiVersion: admissionregistration.k8s.io/v1
//! kind: ValidatingAdmissionPolicy
//! metadata: {name: replica-limit}
//! spec:
//!   matchConstraints:
//!     resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
//!   validations: [{expression: object.spec.replicas <= 5}]");
//!
//! let imported = import_policies(&[source]).unwrap();
//! assert!(imported.settings.starts_with("policies:\n  - name: replica-limit\n"));
//! assert_eq!(imported.warnings[0].kind, ImportWarning::AssumedBinding);
//! ```
#![forbid(unsafe_code)]

mod converter;
mod diagnostic;
mod field;
mod input;
mod input_types;
mod item;
mod kubernetes;
mod kubewarden;
mod output;
mod params;

pub use diagnostic::{Diagnostic, ImportError, ImportWarning, MAX_SETTINGS_BYTES};
pub use input::POLICY_KINDS;
use mcpg_check::{ManifestSet, SourceFile};
use mcpg_schema::CrdRegistry;

use crate::converter::Converter;
use crate::diagnostic::Diagnostics;
use crate::input::Input;
use crate::params::ParamObjects;

/// The result of an import.
#[derive(Debug)]
pub struct ImportedSettings {
    /// A YAML document whose expressions compile.
    pub settings: String,
    /// In the order of their locations.
    pub warnings: Vec<Diagnostic<ImportWarning>>,
}

/// Converts the policies in `sources`, with the bindings and the parameter objects that they contain.
///
/// # Errors
///
/// Returns everything that cannot be converted, in the order of its locations.
pub fn import_policies(sources: &[SourceFile]) -> Result<ImportedSettings, Vec<Diagnostic<ImportError>>> {
    let object_sources: Vec<_> = sources.iter().map(input::prepare_source).collect();
    let objects = ManifestSet::parse(&object_sources, &CrdRegistry::built_in(), None);
    let untyped_documents = ManifestSet::parse_untyped(sources);

    let mut diagnostics = Diagnostics::default();
    let input = Input::classify(&objects, &untyped_documents, &mut diagnostics);
    let mut converter = Converter::new(diagnostics);
    let mut param_objects = ParamObjects::new(&input.other_objects);
    kubernetes::convert_policies(&input.policies, &input.bindings, &mut param_objects, &mut converter);
    for policy in &input.cel_policies {
        kubewarden::convert_policy(policy, &mut param_objects, &mut converter);
    }
    for (index, settings) in input.cel_policy_settings.iter().enumerate() {
        kubewarden::convert_bare_settings(index, settings, &mut param_objects, &mut converter);
    }

    let (items, mut diagnostics) = converter.finish();
    param_objects.report_unused(&mut diagnostics);
    let settings = output::write_settings(&items, &mut diagnostics);
    Ok(ImportedSettings { settings, warnings: diagnostics.finish()? })
}
