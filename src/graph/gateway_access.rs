//! The tools of one gateway, each with its callers.

use std::collections::BTreeSet;
use std::fmt;

use super::Callers;
use crate::model::tool_catalog::BUILT_IN_TOOL_PREFIX;
use crate::syntax::prefix::find_prefix_entries;

/// The tools that one row of a [`GatewayAccess`] applies to. A tool sorts before the prefixes that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ToolPattern<'a> {
    Id(&'a str),
    /// The tools with this prefix that no other row applies to. A federation does not list its tools.
    Prefix(&'a str),
}

/// The callers of the tools of a row, and the routes that list its tool.
#[derive(Clone, Debug)]
pub struct ToolAccess {
    pub callers: Callers,
    /// The `namespace/name` of each active route, sorted.
    pub routes: Vec<String>,
}

/// Who can call each tool of one gateway.
#[derive(Clone, Debug)]
pub struct GatewayAccess {
    /// Sorted by tool id.
    pub(super) tools: Vec<(String, ToolAccess)>,
    /// Sorted by tool prefix.
    pub(super) prefixes: Vec<(String, ToolAccess)>,
    /// The debug tools, which are not among the [listed rows](Self::list_rows) because every gateway has them.
    pub(super) built_in: ToolAccess,
}

/// The callers of a row in two versions of a gateway. A side is `None` if that version does not serve the tools.
#[derive(Clone, Copy, Debug)]
pub struct CallersChange<'a> {
    pub pattern: ToolPattern<'a>,
    pub before: Option<&'a Callers>,
    pub after: Option<&'a Callers>,
}

impl GatewayAccess {
    /// Returns the rows, sorted by pattern.
    pub fn list_rows(&self) -> Vec<(ToolPattern<'_>, &ToolAccess)> {
        let tools = self.tools.iter().map(|(id, access)| (ToolPattern::Id(id), access));
        let prefixes = self.prefixes.iter().map(|(prefix, access)| (ToolPattern::Prefix(prefix), access));
        let mut rows: Vec<_> = tools.chain(prefixes).collect();
        rows.sort_by_key(|&(pattern, _)| pattern);
        rows
    }

    /// Returns the row that applies to the tools of `pattern`, or `None` if the gateway does not serve them.
    pub fn find_row(&self, pattern: ToolPattern) -> Option<(ToolPattern<'_>, &ToolAccess)> {
        if let ToolPattern::Id(id) = pattern
            && let Ok(index) = self.tools.binary_search_by(|(listed_id, _)| listed_id.as_str().cmp(id))
        {
            let (id, access) = &self.tools[index];
            return Some((ToolPattern::Id(id), access));
        }
        let (ToolPattern::Id(text) | ToolPattern::Prefix(text)) = pattern;
        match find_prefix_entries(&self.prefixes, text).next() {
            Some((prefix, access)) => Some((ToolPattern::Prefix(prefix), access)),
            None => text
                .starts_with(BUILT_IN_TOOL_PREFIX)
                .then_some((ToolPattern::Prefix(BUILT_IN_TOOL_PREFIX), &self.built_in)),
        }
    }
}

impl<'a> CallersChange<'a> {
    /// Returns a change for each row of either version of a gateway whose callers differ, sorted by pattern. A version
    /// is `None` if the gateway does not exist.
    pub fn list(before: Option<&'a GatewayAccess>, after: Option<&'a GatewayAccess>) -> Vec<Self> {
        let rows = before.into_iter().chain(after).flat_map(GatewayAccess::list_rows);
        let patterns: BTreeSet<_> = rows.map(|(pattern, _)| pattern).collect();
        let to_change = |pattern| {
            let [before, after] = [before, after].map(|gateway| Some(&gateway?.find_row(pattern)?.1.callers));
            (before != after).then_some(CallersChange { pattern, before, after })
        };
        patterns.into_iter().filter_map(to_change).collect()
    }
}

impl Ord for ToolPattern<'_> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.iter_sort_key().cmp(other.iter_sort_key())
    }
}

impl PartialOrd for ToolPattern<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<'a> ToolPattern<'a> {
    /// Returns the bytes of the text. A prefix ends with a byte that is greater than any in UTF-8.
    fn iter_sort_key(self) -> impl Iterator<Item = u8> + use<'a> {
        let (ToolPattern::Id(text) | ToolPattern::Prefix(text)) = self;
        text.bytes().chain(matches!(self, ToolPattern::Prefix(_)).then_some(u8::MAX))
    }
}

/// Formats the id, or the prefix followed by `*`. The text is not sanitized.
impl fmt::Display for ToolPattern<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ToolPattern::Id(id) => formatter.write_str(id),
            ToolPattern::Prefix(prefix) => write!(formatter, "{prefix}*"),
        }
    }
}
