//! The context that a check receives: the request, the settings, lookups and reporting.

use std::fmt::Arguments;
use std::sync::Arc;

use super::collector::FindingCollector;
use super::severity::{ExceptionLookup, LazyViolation};
use super::{Finding, Mutation, Request, Rule, Trigger, builtin};
use crate::display::Sanitized;
use crate::settings::{ExceptionTarget, Level, Settings};
use crate::store::{
    ApiResource, ErasedIndex, GroupVersionKind, Index, IndexBucket, LookupError, LookupResult, ObjectStore, Projection,
};
use crate::syntax::timestamp::Timestamp;
use crate::value::{CursorState, FieldPath, Node, PathSegment, Value};
use crate::violation::{Baseline, Fingerprint, StableHash, Violation};

/// Reports that `$node` violates `$rule`. `$message` states the cause and `$help` the correction. Both are format
/// strings.
///
/// Two optional arguments follow: the [`Violation`], which defaults to [`Violation::from_node`], and `fix = …` with a
/// [`Fix`](super::Fix) or an `Option` of one. Each argument is evaluated only if it is needed. The modules never evaluate
/// a fix, so it must not read a field in a way that can record a new type mismatch.
#[macro_export]
macro_rules! report {
    ($checker:expr, $rule:expr, $node:expr, $message:literal, $help:literal $(, fix = $fix:expr)? $(,)?) => {{
        let node = $node;
        $crate::report!($checker, $rule, node, $message, $help, $crate::engine::Violation::from_node(node) $(, fix = $fix)?)
    }};
    ($checker:expr, $rule:expr, $node:expr, $message:literal, $help:literal, $violation:expr $(,)?) => {
        _ = $checker.report($rule, $node, format_args!($message), format_args!($help), &|| $violation)
    };
    ($checker:expr, $rule:expr, $node:expr, $message:literal, $help:literal, $violation:expr, fix = $fix:expr $(,)?) => {{
        let finding = $checker.report($rule, $node, format_args!($message), format_args!($help), &|| $violation);
        if let Some(finding) = finding {
            finding.attach_fix(|| $fix);
        }
    }};
}

/// User-defined rules, compiled from the settings. They are implemented outside the core.
///
/// The `trigger` of a check selects its rules: [`Trigger::PolicyMatch`] those in `policies`, and any other the
/// top-level validations.
pub trait CustomRules: Send + Sync {
    /// Evaluates the rules of `trigger` on the request of `checker`, and reports their violations to it.
    fn check(&self, trigger: Trigger, checker: &mut Checker);

    /// Returns whether the resource rules of a policy match `request`.
    fn matches_request(&self, request: &Request) -> bool;

    /// Returns whether a rule names the kind of `gvk`, or looks it up if it is Namespace. A validation without a list
    /// of kinds does not count. `resource_name` is the plural of the kind, if that is known.
    fn matches_kind(&self, gvk: &GroupVersionKind, resource_name: Option<&str>) -> bool;

    /// Returns the id of every validation, in the order of the settings.
    fn list_rule_ids(&self) -> Vec<&str>;

    /// Returns the rules of `trigger` that can evaluate the object of `request`.
    fn list_rules(&self, trigger: Trigger, request: &Request) -> Vec<CustomRule<'_>>;

    /// Returns whether any rule can look up `resource`.
    fn looks_up(&self, resource: &ApiResource) -> bool;
}

/// One user-defined rule.
pub struct CustomRule<'a> {
    pub rule: Rule<'a>,
    /// The resources that it can look up.
    pub lookup_resources: Vec<&'static ApiResource>,
}

/// The inputs that all checks of one evaluation share.
#[derive(Clone, Copy)]
pub(super) struct EvaluationContext<'a> {
    pub(super) request: Request<'a>,
    pub(super) resource: Option<&'static ApiResource>,
    pub(super) settings: &'a Settings,
    pub(super) custom_rules: Option<&'a dyn CustomRules>,
    /// If set, every other rule counts as disabled.
    pub(super) selected_rule_id: Option<&'a str>,
    pub(super) store: &'a dyn ObjectStore,
    pub(super) now: Timestamp,
    pub(super) records_violations: bool,
}

/// What a run of a check does with its denials.
#[derive(Clone, Copy)]
pub(super) enum EvaluationPhase<'a> {
    /// Reports them, and counts the inheritable ones. No violation is computed.
    Initial,
    /// Adds the inheritable ones to a new baseline.
    CollectBaseline,
    /// Reports them, and downgrades those that this baseline covers.
    ApplyBaseline(&'a Baseline),
    /// Downgrades all of them, because the request does not change the fields that the check reads.
    InheritAll,
}

/// The first argument of every check.
pub struct Checker<'a> {
    pub(super) context: &'a EvaluationContext<'a>,
    pub(super) phase: EvaluationPhase<'a>,
    /// The trigger of the running check.
    pub(super) trigger: Trigger,
    /// The rules of the running check.
    pub(super) rules: &'static [Rule<'static>],
    /// The indexes that the running check declares.
    pub(super) indexes: &'static [&'static ErasedIndex],
    pub(super) is_mutating: bool,
    pub(super) violation_scope: Fingerprint,
    pub(super) collector: &'a mut FindingCollector,
}

impl<'a> Checker<'a> {
    pub fn request(&self) -> &'a Request<'a> {
        &self.context.request
    }

    /// Returns the resource of the object, or `None` if no built-in rule of the policy names it.
    pub fn resource(&self) -> Option<&'static ApiResource> {
        self.context.resource
    }

    /// Returns the namespace of the object, or `""` if it has none.
    pub fn namespace(&self) -> &'a str {
        self.request().namespace.unwrap_or_default()
    }

    pub fn settings(&self) -> &'a Settings {
        self.context.settings
    }

    /// Evaluates the custom rules that belong to the running check.
    pub fn run_custom_rules(&mut self) {
        if let Some(rules) = self.context.custom_rules {
            rules.check(self.trigger, self);
        }
    }

    /// Calls `read` with the old object, if the request is an UPDATE. A field of the wrong type reads as absent and is
    /// not reported, because the request replaces it.
    pub fn read_old_object(&mut self, read: impl FnOnce(&mut Self, Node)) {
        if let Some(old_object) = self.request().old_object {
            read(self, CursorState::default().root(old_object));
        }
    }

    /// Returns `false` if the settings ignore `rule`.
    pub fn is_rule_enabled(&self, rule: Rule) -> bool {
        self.context.selected_rule_id.is_none_or(|id| id == rule.id) && rule.effective_level(self.settings()).is_some()
    }

    /// Returns whether a violation of `rule` would deny the object `name` of `resource` in `namespace`, given the levels
    /// and the exceptions in the settings. An exception that is bound to one violation does not count.
    pub fn would_deny(&self, rule: Rule, resource: &ApiResource, namespace: &str, name: &str) -> bool {
        let target = ExceptionTarget { rule_id: rule.id, kind: resource.kind, namespace: Some(namespace), name };
        let mut exceptions = self.settings().exceptions().iter_matching(target);
        rule.effective_level(self.settings()) == Some(Level::Deny)
            && exceptions.all(|exception| exception.violation.is_some() || exception.is_expired(self.context.now))
    }

    /// Calls [`lookup_for_rules`](Self::lookup_for_rules) with all rules of the running check.
    pub fn lookup<P: Projection>(&mut self, index: &'static Index<P>, key: &[&str]) -> Option<LookupResult<P>> {
        self.lookup_for_rules(self.rules, index, key)
    }

    /// Returns the objects that have `key` in `index`, for the `rules` that depend on them.
    ///
    /// Returns `None` if all of `rules` are ignored, or if the lookup fails. A failure is reported as `lookup.failed`
    /// at the highest level of `rules`, or as a warning in a check with [`Trigger::Deletion`], so the check only has to
    /// skip those rules.
    pub fn lookup_for_rules<P: Projection>(
        &mut self,
        rules: &[Rule],
        index: &'static Index<P>,
        key: &[&str],
    ) -> Option<LookupResult<P>> {
        let (request, resource) = (self.request(), index.erased().resource);
        let level = self.find_max_level(rules)?;
        let bucket = self.query_store(level, index.erased(), key)?;
        let subject = resource.matches(&request.gvk).then(|| (self.namespace(), request.name));
        let result = LookupResult::new(bucket, subject);
        if result.is_none() {
            self.report_malformed_match(level, resource);
        }
        result
    }

    /// Reports `lookup.failed` because `rule` depends on a malformed object of `resource` that a successful lookup
    /// refers to.
    pub fn report_malformed_dependency(&mut self, rule: Rule, resource: &ApiResource) {
        if let Some(level) = rule.effective_level(self.settings()) {
            self.report_malformed_match(level, resource);
        }
    }

    /// Adds `finding`, which states why `rules` were not evaluated, at their highest level.
    pub fn report_unchecked_rules(&mut self, rules: &[Rule], finding: Finding) {
        if let Some(level) = self.find_max_level(rules) {
            self.collector.add_unique(Finding { level, ..finding });
        }
    }

    /// Adds an audit annotation to the result. The distinct values of one `key` are joined with commas.
    pub fn add_audit_annotation(&mut self, key: &str, value: String) {
        match self.collector.audit_annotations.iter_mut().find(|(existing_key, _)| existing_key == key) {
            Some((_, existing)) if *existing == value => {}
            Some((_, existing)) => existing.extend([", ", &value]),
            None => self.collector.audit_annotations.push((key.into(), value)),
        }
    }

    /// Adds `values` to the identity of every violation that the running check reports after this call.
    pub fn set_violation_scope(&mut self, values: impl StableHash) {
        let EvaluationContext { settings, request, records_violations, .. } = self.context;
        if matches!(self.phase, EvaluationPhase::CollectBaseline | EvaluationPhase::ApplyBaseline(_))
            || *records_violations
            || settings.exceptions().has_bound_exception(request.namespace, request.name)
        {
            self.violation_scope = Fingerprint::new(values);
        }
    }

    /// Reports that `node` violates `rule`, and returns the finding if one is added. Call it through [`report!`].
    pub fn report(
        &mut self,
        rule: Rule,
        node: Node,
        message: Arguments,
        help: Arguments,
        build_violation: &dyn Fn() -> Violation,
    ) -> Option<&mut Finding> {
        // The type mismatch is the cause, and is reported as `object.malformed`.
        if node.has_type_mismatch() {
            return None;
        }
        let EvaluationContext { settings, request, now, records_violations, .. } = *self.context;
        let level = rule.effective_level(settings)?;
        let scope = self.violation_scope;
        let build_scoped_violation = || build_violation().with_values((rule.id, scope));
        let violation = &LazyViolation::new(&build_scoped_violation);
        let lookup = ExceptionLookup::new(settings, rule, &request, now, violation);
        let severity = lookup.resolve_severity(level, &mut || self.process_denial(rule, violation));
        self.collector.add(severity.level(), &mut || {
            let finding = Finding::new(rule, node.path(), message.to_string(), help.to_string());
            lookup.complete_finding(finding, severity, records_violations)
        })
    }

    /// Sets the field `node` to `value`, if the module is mutating and `rule` is enabled.
    pub fn set_field(&mut self, rule: Rule, node: Node, value: Value<'static>) {
        if self.is_mutating && self.is_rule_enabled(rule) {
            self.collector.mutations.push(Mutation { path: node.path(), value });
        }
    }

    /// Like [`set_field`](Self::set_field), for the entry `key` of `map`. `key` need not live as long as the object.
    pub fn set_map_entry(&mut self, rule: Rule, map: Node, key: &str, value: Value<'static>) {
        if self.is_mutating && self.is_rule_enabled(rule) {
            let path = map.path().segments().iter().cloned().chain([PathSegment::Key(key.into())]).collect();
            self.collector.mutations.push(Mutation { path, value });
        }
    }

    /// Handles a denial as the current phase requires, and returns whether it is inherited.
    fn process_denial(&mut self, rule: Rule, violation: &LazyViolation) -> bool {
        match self.phase {
            EvaluationPhase::InheritAll => return true,
            _ if !rule.inheritable => {}
            EvaluationPhase::Initial => self.collector.inheritable_denial_count += 1,
            EvaluationPhase::CollectBaseline => self.collector.baseline.add(Violation::clone(violation)),
            EvaluationPhase::ApplyBaseline(baseline) => return baseline.covers(violation),
        }
        false
    }

    /// Returns the highest effective level of `rules`, or `None` if all are ignored.
    fn find_max_level(&self, rules: &[Rule]) -> Option<Level> {
        rules.iter().filter_map(|rule| rule.effective_level(self.settings())).max()
    }

    fn query_store(&mut self, level: Level, index: &'static ErasedIndex, key: &[&str]) -> Option<Arc<IndexBucket>> {
        let kind = index.resource.kind;
        debug_assert!(self.indexes.contains(&index), "the check does not declare the {kind} index that it reads");
        let LookupError(cause) = match self.context.store.lookup(index, key) {
            Ok(bucket) => return Some(bucket),
            Err(error) => error,
        };
        let (cause, api_version) = (Sanitized(&cause), index.resource.api_version());
        let message = format!("{kind} objects could not be listed, so this object was not fully checked ({cause})");
        let help = format!(
            "Try again. If it persists, ask the platform team to check that the policy's contextAwareResources include \
             {api_version} {kind}, and that the policy server may list it."
        );
        self.report_lookup_failure(level, message, help);
        None
    }

    fn report_malformed_match(&mut self, level: Level, resource: &ApiResource) {
        let kind = resource.kind;
        let message = format!("a stored {kind} that this object depends on has a field of the wrong type");
        let help = format!("Ask the platform team to find that {kind} with an audit and repair it.");
        self.report_lookup_failure(level, message, help);
    }

    fn report_lookup_failure(&mut self, level: Level, message: String, help: String) {
        let level = if self.trigger == Trigger::Deletion { Level::Warn } else { level };
        let finding = Finding::new(builtin::LOOKUP_FAILED, FieldPath::from_dotted("spec"), message, help);
        self.collector.add_unique(Finding { level, ..finding });
    }
}
