//! A measured time, the time of its baseline, and the goal for their ratio.

use std::time::Duration;

use super::format::format_ratio;

/// One row of the goals table.
pub(crate) struct Comparison {
    pub(crate) workload: String,
    pub(crate) baseline: &'static str,
    /// The duration of the subject, then that of the baseline.
    pub(crate) durations: [Duration; 2],
    pub(crate) threshold: Threshold,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Threshold {
    /// The subject takes at most this multiple of the baseline's time.
    MaxSlowdown(f64),
    /// The baseline takes at least this multiple of the subject's time.
    MinSpeedup(f64),
}

/// The threshold for a subject whose input is ten times as large as that of the baseline.
pub(crate) const LINEAR_GROWTH: Threshold = Threshold::MaxSlowdown(13.0);

impl Comparison {
    /// Returns the comparison with the highest slowdown, or `None` if `comparisons` is empty.
    pub(crate) fn find_worst(comparisons: Vec<Comparison>) -> Option<Comparison> {
        comparisons.into_iter().max_by(|left, right| left.compute_slowdown().total_cmp(&right.compute_slowdown()))
    }

    pub(super) fn is_met(&self) -> bool {
        match self.threshold {
            Threshold::MaxSlowdown(max) => self.compute_slowdown() <= max,
            Threshold::MinSpeedup(min) => self.compute_slowdown().recip() >= min,
        }
    }

    /// Returns the goal and the measured ratio.
    pub(super) fn format_cells(&self) -> [String; 2] {
        let [subject, baseline] = self.durations;
        match self.threshold {
            Threshold::MaxSlowdown(max) => [format!("at most {max}x"), format_ratio(subject, baseline)],
            Threshold::MinSpeedup(min) => {
                [format!("{min}x faster"), format!("{} faster", format_ratio(baseline, subject))]
            }
        }
    }

    fn compute_slowdown(&self) -> f64 {
        let [subject, baseline] = self.durations;
        subject.div_duration_f64(baseline)
    }
}
