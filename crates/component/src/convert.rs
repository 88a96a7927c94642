//! Conversions from the core's types to the types of the WIT interface.

use mcpg_policies::settings::{InvalidSetting, SettingsError};
use mcpg_policies::{ApiResource, DowngradeReason, EvaluationResult, Finding, Level, Module};

use crate::bindings::wit;
use crate::selection::SelectionError;

impl From<&'static Module> for wit::Module {
    fn from(module: &'static Module) -> Self {
        wit::Module {
            name: module.name.into(),
            mutating: module.mutating,
            judges: module.target_resources().into_iter().map(wit::Kind::from).collect(),
            looks_up: module.lookup_resources().into_iter().map(wit::Kind::from).collect(),
        }
    }
}

impl From<&ApiResource> for wit::Kind {
    fn from(resource: &ApiResource) -> Self {
        let versions = resource.versions.iter().map(|&version| version.into()).collect();
        wit::Kind { group: resource.group.into(), versions, name: resource.kind.into() }
    }
}

/// Leaves `patch` empty, because computing it requires the object.
impl From<EvaluationResult> for wit::Verdict {
    fn from(result: EvaluationResult) -> Self {
        let to_u32 = |count: usize| count.try_into().unwrap_or(u32::MAX);
        wit::Verdict {
            admitted: result.is_admitted(),
            omitted_denials: to_u32(result.omitted_denial_count),
            omitted_warnings: to_u32(result.omitted_warning_count),
            findings: result.findings.into_iter().map(wit::Finding::from).collect(),
            patch: None,
        }
    }
}

impl From<Finding> for wit::Finding {
    fn from(finding: Finding) -> Self {
        wit::Finding {
            line: finding.to_string(),
            rule: finding.rule,
            level: match finding.level {
                Level::Warn => wit::Level::Warn,
                Level::Deny => wit::Level::Deny,
            },
            path: finding.path.to_string(),
            message: finding.message,
            help: finding.help,
            excuse: finding.downgrade_reason.map(|downgrade_reason| match downgrade_reason {
                DowngradeReason::Waived { reason, .. } => wit::Excuse::Waived(reason),
                DowngradeReason::Inherited => wit::Excuse::Inherited,
            }),
        }
    }
}

impl From<SelectionError> for wit::Error {
    fn from(error: SelectionError) -> Self {
        wit::Error::InvalidModules(error.to_string())
    }
}

impl From<SettingsError> for wit::Error {
    fn from(SettingsError(invalid_settings): SettingsError) -> Self {
        let to_problem = |InvalidSetting { path, message }| wit::Problem {
            path: if path.segments().is_empty() { String::new() } else { path.to_string() },
            message,
        };
        wit::Error::InvalidSettings(invalid_settings.into_iter().map(to_problem).collect())
    }
}
