//! Collects the findings and mutations of one evaluation phase.

use super::{EvaluationResult, Finding, Mutation};
use crate::settings::Level;
use crate::violation::Baseline;

/// The default number of findings of each level in a result. Further findings are only counted, which bounds memory.
pub const MAX_FINDINGS: usize = 1000;

pub(super) struct FindingCollector {
    /// The number of denials that a baseline could downgrade. Set in the initial phase.
    pub(super) inheritable_denial_count: usize,
    /// The violations of those denials. Set in the phase that collects a baseline.
    pub(super) baseline: Baseline,
    pub(super) mutations: Vec<Mutation>,
    pub(super) audit_annotations: Vec<(String, String)>,
    finding_limit: usize,
    denials: BoundedFindings,
    warnings: BoundedFindings,
}

#[derive(Default)]
struct BoundedFindings {
    findings: Vec<Finding>,
    omitted_count: usize,
}

impl FindingCollector {
    /// Creates a collector that keeps up to `finding_limit` findings of each level.
    pub(super) fn new(finding_limit: usize) -> Self {
        FindingCollector {
            inheritable_denial_count: 0,
            baseline: Baseline::default(),
            mutations: Vec::new(),
            audit_annotations: Vec::new(),
            finding_limit,
            denials: BoundedFindings::default(),
            warnings: BoundedFindings::default(),
        }
    }

    /// Adds a finding at `level`, and returns it. `build_finding` is not called once the limit is reached.
    pub(super) fn add(&mut self, level: Level, build_finding: &mut dyn FnMut() -> Finding) -> Option<&mut Finding> {
        let finding_limit = self.finding_limit;
        let bounded = self.select_findings(level);
        if bounded.findings.len() < finding_limit {
            Some(bounded.findings.push_mut(build_finding()))
        } else {
            bounded.omitted_count += 1;
            None
        }
    }

    /// Adds a `finding` that several checks can report, such as a failed lookup. The limit does not apply.
    pub(super) fn add_unique(&mut self, finding: Finding) {
        let findings = &mut self.select_findings(finding.level).findings;
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }

    pub(super) fn into_result(self) -> EvaluationResult {
        let FindingCollector { denials, warnings, mutations, audit_annotations, .. } = self;
        let mutations = if denials.findings.is_empty() { mutations } else { Vec::new() };
        let mut findings = Vec::new();
        for mut level_findings in [denials.findings, warnings.findings] {
            level_findings.sort_unstable();
            findings.append(&mut level_findings);
        }
        EvaluationResult {
            findings,
            omitted_denial_count: denials.omitted_count,
            omitted_warning_count: warnings.omitted_count,
            mutations,
            audit_annotations,
        }
    }

    fn select_findings(&mut self, level: Level) -> &mut BoundedFindings {
        match level {
            Level::Deny => &mut self.denials,
            Level::Warn => &mut self.warnings,
        }
    }
}
