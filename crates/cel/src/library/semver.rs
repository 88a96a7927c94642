//! Kubernetes' library for semantic versions.

use std::cmp::Ordering;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::types::{CelBool, Kind, Type};
use cel::common::value::CowVal;
use mcpg_policies::display::Quoted;
use semver::Version;

use super::function::FunctionBody::Metered;
use super::function::{FunctionSpec, global, method};
use crate::budget;
use crate::values::{self, Args, EvalResult, impl_opaque_val};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    global("isSemver", 1..=2, Metered(|args| values::wrap_boolean(parse_arguments(&args)?.is_some()))),
    global("semver", 1..=2, Metered(to_semver)),
    method("major", 0..=0, Metered(|args| get_component(args, |version| version.major))),
    method("minor", 0..=0, Metered(|args| get_component(args, |version| version.minor))),
    method("patch", 0..=0, Metered(|args| get_component(args, |version| version.patch))),
];

/// A version, which is copied in constant time.
#[derive(Clone, Debug)]
pub(super) struct CelSemver(Arc<Version>);

impl_opaque_val!(CelSemver: Type::simple_type(Kind::Opaque, "kubernetes.Semver"));

impl CelSemver {
    /// Compares by precedence, which ignores build metadata.
    pub(super) fn compare(&self, other: &Self) -> Result<Ordering, ExecutionError> {
        budget::charge((self.0.pre.len() + other.0.pre.len()) / 4).map(|()| self.0.cmp_precedence(&other.0))
    }
}

impl PartialEq for CelSemver {
    fn eq(&self, other: &Self) -> bool {
        // If the cost limit is exceeded, `CostBudget::run` discards the result.
        self.compare(other).is_ok_and(Ordering::is_eq)
    }
}

/// Parses the string `args[0]`, after normalizing it if the optional `args[1]` is true. Returns `None` if it is
/// invalid.
fn parse_arguments(args: &Args) -> Result<Option<Version>, ExecutionError> {
    let text = values::read_for_parsing(&*args[0])?;
    let normalize_flag = args.get(1).map(|flag| values::downcast::<CelBool>(&**flag, "bool")).transpose()?;
    let version = match normalize_flag.is_some_and(|flag| *flag.inner()) {
        true => Version::parse(&normalize_version(text)),
        false => Version::parse(text),
    };
    // Kubernetes limits a numeric identifier of a pre-release to 64 bits.
    let overflows = |identifier: &str| {
        !identifier.is_empty() && identifier.bytes().all(|b| b.is_ascii_digit()) && identifier.parse::<u64>().is_err()
    };
    Ok(version.ok().filter(|version| !version.pre.split('.').any(overflows)))
}

/// Removes the prefix `v` and leading zeros, and adds a missing minor or patch number: `v01.2` becomes `1.2.0`.
fn normalize_version(text: &str) -> String {
    let mut parts: Vec<_> = text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trim_leading_zeros).collect();
    parts.resize(3, "0".into());
    parts.join(".")
}

fn trim_leading_zeros(part: &str) -> String {
    let trimmed = part.trim_start_matches('0');
    match part.len() {
        ..=1 => part.into(),
        _ if trimmed.starts_with(|c: char| c.is_ascii_digit()) => trimmed.into(),
        _ => format!("0{trimmed}"),
    }
}

fn to_semver<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let text = Quoted(values::as_str(&*args[0])?);
    let version = parse_arguments(&args)?
        .ok_or_else(|| values::custom_error(format!("{text} is not a semantic version, such as 1.2.3")))?;
    Ok(CowVal::owned(CelSemver(version.into())))
}

fn get_component<'b, 'v>(args: Args<'b, 'v>, accessor: fn(&Version) -> u64) -> EvalResult<'b, 'v> {
    // As in Kubernetes, a number above the range of `int` wraps around.
    values::wrap_int(accessor(&values::downcast::<CelSemver>(&*args[0], "semver")?.0).cast_signed())
}
