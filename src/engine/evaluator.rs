//! Runs the checks of one request, in up to three phases.

use super::change_scope::{ChangeScope, ConfiguredCheck};
use super::checker::{EvaluationContext, EvaluationPhase};
use super::collector::FindingCollector;
use super::structure::{UNKNOWN_VERSION_CHECK, find_structural_error};
use super::{Checker, EvaluationResult, Request};
use crate::value::CursorState;
use crate::violation::Fingerprint;

/// The checks that apply to one request, with their inputs.
pub(super) struct Evaluator<'a> {
    pub(super) context: EvaluationContext<'a>,
    pub(super) checks: Vec<ConfiguredCheck>,
    pub(super) change_scope: ChangeScope,
    pub(super) finding_limit: usize,
}

impl Evaluator<'_> {
    /// Evaluates the object, unless its version is unsupported or its structure is malformed.
    pub(super) fn evaluate(mut self) -> EvaluationResult {
        let EvaluationContext { request, resource, .. } = &mut self.context;
        if resource.is_some_and(|resource| !resource.versions.contains(&request.gvk.version)) {
            self.checks.retain(|configured| configured.check.resources.is_empty());
            self.checks.push(ConfiguredCheck {
                check: &UNKNOWN_VERSION_CHECK,
                is_mutating: false,
                reads_labels: false,
            });
        } else if let Some(malformed) = find_structural_error(request.object, *resource) {
            return malformed.into();
        }
        if resource.is_some_and(|resource| !resource.namespaced) {
            request.namespace = None;
        }
        self.run_checks()
    }

    /// Runs the checks. If an UPDATE has denials, downgrades those that its old object has too.
    ///
    /// Only the checks that denied are run on the old object, so an admitted request computes no violation.
    fn run_checks(&self) -> EvaluationResult {
        let (collector, denying_checks) = self.run_phase(&self.context, &self.checks, EvaluationPhase::Initial);
        match self.context.request.old_object {
            Some(object) if !denying_checks.is_empty() => {
                let old_context =
                    EvaluationContext { request: Request { object, ..self.context.request }, ..self.context };
                let (collector, _) = self.run_phase(&old_context, &denying_checks, EvaluationPhase::CollectBaseline);
                let phase = EvaluationPhase::ApplyBaseline(&collector.baseline);
                self.run_phase(&self.context, &self.checks, phase).0.into_result()
            }
            _ => collector.into_result(),
        }
    }

    /// Runs `checks` on the object of `context`. In the initial phase, also returns those with an inheritable denial.
    fn run_phase(
        &self,
        context: &EvaluationContext,
        checks: &[ConfiguredCheck],
        phase: EvaluationPhase,
    ) -> (FindingCollector, Vec<ConfiguredCheck>) {
        let finding_limit = if matches!(phase, EvaluationPhase::CollectBaseline) { 0 } else { self.finding_limit };
        let mut collector = FindingCollector::new(finding_limit);
        let mut denying_checks = Vec::new();
        for configured @ &ConfiguredCheck { check, is_mutating, .. } in checks {
            let cursor_state = CursorState::default();
            let previous_denial_count = collector.inheritable_denial_count;
            let mut checker = Checker {
                context,
                phase: if self.change_scope.affects(configured) { phase } else { EvaluationPhase::InheritAll },
                trigger: check.trigger,
                rules: check.rules,
                indexes: check.indexes,
                is_mutating,
                violation_scope: Fingerprint::default(),
                collector: &mut collector,
            };
            (check.run)(&mut checker, cursor_state.root(context.request.object));
            for mismatch in cursor_state.take_type_mismatches() {
                collector.add_unique(mismatch.into());
            }
            if collector.inheritable_denial_count > previous_denial_count {
                denying_checks.push(*configured);
            }
        }
        (collector, denying_checks)
    }
}
