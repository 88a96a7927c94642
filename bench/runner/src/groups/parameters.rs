//! The parameters that several groups share.

/// The number of tenants, or the number of items in an object.
pub(super) const SIZES: [usize; 3] = [10, 1_000, 10_000];

/// The one of [`SIZES`] at which the goals are measured.
pub(super) const GOAL_SIZE: usize = SIZES[1];

/// The modules whose rules the Rego baseline implements.
pub(super) const CORE_MODULES: [&str; 4] = ["tenant-allowlist", "route-acceptance", "quota-caps", "revocation-format"];
