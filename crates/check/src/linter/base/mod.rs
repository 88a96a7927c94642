//! Evaluates manifests as a change to a base: an earlier version of the same files.
//!
//! Both versions are applied to the same context, which gives the states before and after the change.

mod attribution;
mod conflicts;
mod deletions;
mod dependents;
mod exposure;
mod lookup_log;
mod pairing;
mod result;
mod summary;
mod unlisted;
mod update;
mod writes;

pub(super) use pairing::BaseDiff;
pub(super) use summary::summarize_changes;
pub use update::ClusterUpdate;

use super::change_set::ChangeSet;
use super::evaluator::{ChangeEvaluator, ObjectResult};
use crate::comparison::ChangeKind;
use crate::parallel;

/// Returns the result of each of the [entries](BaseDiff::iter_entries) of `diff`.
pub(super) fn evaluate_diff<'a>(
    evaluator: &ChangeEvaluator<'a>,
    change_set: &'a ChangeSet<'a>,
    diff: &'a BaseDiff<'a>,
) -> Vec<ObjectResult<'static, 'a>> {
    let mut results = parallel::map(diff.iter_entries(change_set).collect(), |entry| match entry.kind {
        ChangeKind::Deleted => deletions::evaluate_deletion(evaluator, diff, change_set, entry),
        _ => writes::evaluate_write(evaluator, diff, entry),
    });
    if diff.is_deployed {
        exposure::add_combined_exposures(evaluator, change_set, &mut results);
        exposure::remove_exposures_of_inactive_routes(&mut results);
        dependents::add_dependent_findings(evaluator, change_set, &mut results);
    }
    conflicts::name_conflicts(evaluator, &mut results);
    attribution::remove_mirrored_denials(evaluator, change_set, &mut results);
    results.into_iter().map(Into::into).collect()
}
