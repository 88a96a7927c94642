//! The part of a rule's definition that evaluation needs.

use crate::settings::{Level, Settings};

/// What a rule does when its condition is true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RuleAction {
    /// Reports a finding at the rule's level.
    Report,
    /// Mutates the object and reports nothing. Only the level `ignore` has an effect on it.
    Patch,
    /// Excludes something from a module's mutations. It is not configurable.
    Skip,
    /// Rejects the settings, and never reads an object. It is not configurable.
    RejectSettings,
}

/// A rule's id and default behavior. A [`Check`](super::Check) implements its condition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule<'a> {
    pub id: &'a str,
    pub action: RuleAction,
    /// The default level.
    pub level: Level,
    /// The highest level that settings can give it.
    pub max_level: Level,
    /// Whether a denial is downgraded to a warning if the old object of an UPDATE has the same violation.
    pub inheritable: bool,
}

impl<'a> Rule<'a> {
    /// Creates a rule that reports findings at `level` by default.
    pub const fn new(id: &'a str, level: Level) -> Self {
        Rule { id, action: RuleAction::Report, level, max_level: Level::Deny, inheritable: true }
    }

    /// Creates a rule with an `action` other than [`RuleAction::Report`].
    pub const fn with_action(id: &'a str, action: RuleAction) -> Self {
        let level = if matches!(action, RuleAction::RejectSettings) { Level::Deny } else { Level::Warn };
        Rule { action, ..Rule::new(id, level) }
    }

    /// Returns this rule limited to warnings, for a less severe case under the same id.
    pub const fn warn_only(self) -> Self {
        Rule { max_level: Level::Warn, ..self }
    }

    /// Returns [`warn_only`](Self::warn_only) if `condition` is true, and otherwise this rule.
    pub const fn warn_only_if(self, condition: bool) -> Self {
        if condition { self.warn_only() } else { self }
    }

    /// Returns this rule with denials that the old object of an UPDATE never downgrades.
    pub const fn non_inheritable(self) -> Self {
        Rule { inheritable: false, ..self }
    }

    /// Returns the level of this rule under `settings`, or `None` if it is ignored.
    pub fn effective_level(self, settings: &Settings) -> Option<Level> {
        settings.resolve_level(self.id, self.level).map(|level| level.min(self.max_level))
    }

    /// Returns a short label for what this rule does under the default settings.
    pub fn default_action_label(self) -> &'static str {
        match self.action {
            RuleAction::Report => self.level.as_str(),
            RuleAction::Patch => "patch",
            RuleAction::Skip => "skip",
            RuleAction::RejectSettings => "deny settings",
        }
    }
}
