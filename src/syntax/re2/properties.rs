//! The properties of a pattern, computed from those of its subexpressions.

use super::error::Re2Error;

/// Go's limit on the product of nested repetition counts.
const MAX_REPEAT_COUNT: u32 = 1000;

/// The properties of a pattern or a subexpression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PatternProperties {
    /// Whether it matches the empty string.
    pub matches_empty: bool,
    /// The largest product of nested repetition counts in it.
    repeat_count: u32,
}

impl PatternProperties {
    /// An empty subexpression, or an assertion that holds in the empty string.
    pub(super) const EMPTY: Self = Self { matches_empty: true, repeat_count: 1 };
    /// An atom that does not match the empty string.
    pub(super) const NON_EMPTY: Self = Self { matches_empty: false, repeat_count: 1 };

    /// Returns the properties of `self` followed by `next`.
    pub(super) fn concat(self, next: Self) -> Self {
        Self {
            matches_empty: self.matches_empty && next.matches_empty,
            repeat_count: self.repeat_count.max(next.repeat_count),
        }
    }

    /// Returns the properties of `self|other`.
    pub(super) fn alternate(self, other: Self) -> Self {
        Self {
            matches_empty: self.matches_empty || other.matches_empty,
            repeat_count: self.repeat_count.max(other.repeat_count),
        }
    }

    /// Returns the properties of `self{min,max}`. A `max` of `None` is unbounded.
    pub(super) fn repeat(self, min: u32, max: Option<u32>) -> Result<Self, Re2Error> {
        let repeat_count = if max == Some(0) { 1 } else { self.repeat_count.saturating_mul(max.unwrap_or(min).max(1)) };
        match max {
            Some(max) if max < min => Err(Re2Error::InvalidRepetitionRange),
            _ if repeat_count > MAX_REPEAT_COUNT => Err(Re2Error::RepeatCountTooLarge),
            _ => Ok(Self { matches_empty: self.matches_empty || min == 0, repeat_count }),
        }
    }
}
