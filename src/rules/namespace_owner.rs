//! Whether the namespace of a request belongs to a tenant.

use crate::engine::Checker;
use crate::model::tenant;

/// Returns whether a tenant owns the namespace of the request. Returns `false` if the lookup fails.
///
/// The running check must declare [`tenant::BY_NAMESPACE`].
pub(super) fn has_owner(checker: &mut Checker) -> bool {
    checker.lookup(&tenant::BY_NAMESPACE, &[checker.namespace()]).is_some_and(|owners| !owners.is_empty())
}
