//! The documentation of a rule.

use super::{Applicability, Rule};
use crate::store::ApiResource;

/// What the rule reference, `explain` and the playground show for a rule.
pub struct RuleMetadata {
    pub rule: Rule<'static>,
    /// The resources that it evaluates. Empty for a rule that applies to any resource.
    pub resources: &'static [&'static ApiResource],
    /// Whether the upstream operator's own validation enforces it too. Exceptions do not affect that validation.
    pub enforced_upstream: bool,
    /// The condition that it reports, as a sentence in Markdown.
    pub description: &'static str,
    /// The consequence that it prevents.
    pub rationale: &'static str,
    /// The applicabilities that the fixes of its findings can have. Empty if no finding has a fix.
    pub fixes: &'static [Applicability],
    /// `None` for a rule about the evaluation or the settings, which no single manifest can show.
    pub example: Option<ExampleSpec>,
}

impl RuleMetadata {
    /// Returns `safe`, `unsafe` or `safe or unsafe`, or `None` if the rule has no fix.
    pub fn fix_label(&self) -> Option<&'static str> {
        match self.fixes {
            [] => None,
            [applicability] => Some(applicability.as_str()),
            _ => Some("safe or unsafe"),
        }
    }
}

/// An object that violates a rule and one that does not, in YAML.
///
/// `invalid`, `valid` and `old_object` are JSON merge patches. They apply to the first object of the rule's first
/// resource in the module's [`fixtures`](super::ModuleMetadata::fixtures), or to the first fixture if the rule has no
/// resource. The other fixtures are the cluster state. For a [`RuleAction::Patch`](super::RuleAction::Patch), `invalid`
/// is mutated and `valid` is not.
pub struct ExampleSpec {
    /// A function, because some invalid objects are too large to write as a literal.
    pub invalid: fn() -> String,
    pub valid: &'static str,
    /// Additional cluster objects. Each replaces the fixture with the same kind, namespace and name.
    pub cluster: Option<&'static str>,
    /// The stored object, which makes the example an UPDATE.
    pub old_object: Option<&'static str>,
    pub settings: Option<&'static str>,
}
