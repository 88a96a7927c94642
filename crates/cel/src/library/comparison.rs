//! The comparison methods, which quantities and semantic versions both have.

use std::cmp::Ordering;

use cel::ExecutionError;

use super::function::FunctionBody::Metered;
use super::function::{FunctionSpec, method};
use super::quantity;
use super::semver::CelSemver;
use crate::values::{Args, downcast, wrap_boolean, wrap_int};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    method("compareTo", 1..=1, Metered(|args| wrap_int(compare_operands(&args)? as i64))),
    method("isGreaterThan", 1..=1, Metered(|args| wrap_boolean(compare_operands(&args)?.is_gt()))),
    method("isLessThan", 1..=1, Metered(|args| wrap_boolean(compare_operands(&args)?.is_lt()))),
];

fn compare_operands(args: &Args) -> Result<Ordering, ExecutionError> {
    match args[0].downcast_ref::<CelSemver>() {
        Some(version) => version.compare(downcast(&*args[1], "semver")?),
        None => quantity::compare_quantities(args),
    }
}
