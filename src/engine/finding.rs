//! One reported violation.

use std::fmt;

use super::{Correction, CorrectionKind, Fix, Rule, builtin};
use crate::display::Sanitized;
use crate::settings::Level;
use crate::value::{ExpectedType, FieldPath, TypeMismatch, ValueType};
use crate::violation::Violation;

/// A violation of a rule, as it is reported to the user. Findings sort by path first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Finding {
    pub path: FieldPath,
    /// The rule's id.
    pub rule: String,
    pub level: Level,
    /// What is wrong with the field at `path`.
    pub message: String,
    /// How to correct it.
    pub help: String,
    /// Set if this warning would otherwise be a denial.
    pub downgrade_reason: Option<DowngradeReason>,
    /// What an exception for this finding is bound to. Set only by a policy that
    /// [records violations](super::Policy::with_recorded_violations), and only if an exception can waive the finding.
    pub violation: Option<Box<Violation>>,
    /// The changes that the rule proposes. They are not verified.
    #[cfg(feature = "fixes")]
    pub fix: Option<Box<Fix>>,
}

/// Why a denial is reported as a warning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DowngradeReason {
    /// An exception in the settings matches. `until` is its time of expiry.
    Waived { reason: String, until: Option<String> },
    /// The old object of an UPDATE has the same violation.
    Inherited,
}

impl Finding {
    /// Creates a finding at the default level of `rule`.
    pub fn new(rule: Rule, path: FieldPath, message: impl Into<String>, help: impl Into<String>) -> Self {
        Finding {
            path,
            rule: rule.id.into(),
            level: rule.level,
            message: message.into(),
            help: help.into(),
            downgrade_reason: None,
            violation: None,
            #[cfg(feature = "fixes")]
            fix: None,
        }
    }

    /// Sets the fix to the result of `build_fix`. Without the feature `fixes`, `build_fix` is neither called nor linked.
    pub fn attach_fix<F: Into<Option<Fix>>>(&mut self, build_fix: impl FnOnce() -> F) {
        cfg_select! {
            feature = "fixes" => self.fix = build_fix().into().map(Box::new),
            _ => drop(build_fix),
        }
    }

    pub fn is_denial(&self) -> bool {
        self.level == Level::Deny
    }

    /// Returns `help`, followed by the downgrade reason if there is one.
    pub fn format_help(&self) -> String {
        match &self.downgrade_reason {
            Some(reason) => format!("{} {reason}", self.help).trim_start().into(),
            None => self.help.clone(),
        }
    }
}

impl From<TypeMismatch> for Finding {
    fn from(mismatch: TypeMismatch) -> Self {
        let help = match (mismatch.expected, mismatch.actual) {
            (_, None) => "Add it.",
            (ExpectedType::String, Some(ValueType::Bool | ValueType::Integer | ValueType::Float)) => {
                "Put the value in quotes."
            }
            (ExpectedType::Integer | ExpectedType::Bool, Some(ValueType::String)) => {
                "Correct the value, and write it without quotes."
            }
            _ => "Correct the value.",
        };
        let message = mismatch.to_string();
        let mut finding = Finding::new(builtin::MALFORMED, mismatch.path.clone(), message, help);
        finding.attach_fix(|| correct_quotes(mismatch));
        finding
    }
}

/// Returns the fix for a `mismatch` that can be due to missing or surplus quotes.
fn correct_quotes(TypeMismatch { path, expected, actual }: TypeMismatch) -> Option<Fix> {
    use {ExpectedType as Expected, ValueType as Actual};
    let kind = match (expected, actual?) {
        (Expected::String | Expected::IntOrString, Actual::Bool | Actual::Integer | Actual::Float) => {
            CorrectionKind::Quote
        }
        (Expected::Bool | Expected::Integer | Expected::Number, Actual::String) => CorrectionKind::Unquote,
        _ => return None,
    };
    Some(Fix::new_safe(Correction { path, kind }))
}

/// Formats one line: `[rule.id] spec.field: message. Help.`
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Finding { rule, path, message, .. } = self;
        write!(f, "[{rule}] {path}: {message}{}", get_missing_period(message))?;
        match self.format_help().as_str() {
            "" => Ok(()),
            help => write!(f, " {help}"),
        }
    }
}

impl fmt::Display for DowngradeReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Waived { reason, .. } => write!(f, "Waived: {}{}", Sanitized(reason), get_missing_period(reason)),
            Self::Inherited => f.write_str("Admitted only because the stored object already has this violation."),
        }
    }
}

/// Returns `"."` if `sentence` has no terminal punctuation, and otherwise `""`.
fn get_missing_period(sentence: &str) -> &'static str {
    if sentence.trim_end().ends_with(['.', '!', '?']) { "" } else { "." }
}
