//! The groups of measurements. Each produces one table of the performance page.

mod access;
mod bundle;
mod cli;
mod component;
mod load;
mod modules;
mod noisy_neighbor;
mod parameters;
mod rego;
mod server;
mod worst_case;

use anyhow::Result;

use crate::report::ResultTable;

pub(crate) struct Group {
    /// The value of `ONLY=` that selects the group, and its marker in `docs/performance.md`.
    pub(crate) name: &'static str,
    pub(crate) run: fn() -> Result<ResultTable>,
    /// Whether the group runs only if the filter is its full name. Such a group takes minutes, and has no goal.
    is_opt_in: bool,
}

pub(crate) const GROUPS: &[Group] = &[
    Group::new("server", server::run),
    Group::new("rego", rego::run),
    Group::new("bundle", bundle::run),
    Group::new("modules", modules::run),
    Group::new("worst-case", worst_case::run),
    Group::new("noisy-neighbor", noisy_neighbor::run),
    Group::new("component", component::run),
    Group::new("cli-opa", cli::compare_with_opa),
    Group::new("cli-growth", cli::measure_growth),
    Group::new("cli-access", access::run),
    Group::new("load", load::run).opt_in(),
];

impl Group {
    const fn new(name: &'static str, run: fn() -> Result<ResultTable>) -> Self {
        Group { name, run, is_opt_in: false }
    }

    const fn opt_in(self) -> Self {
        Group { is_opt_in: true, ..self }
    }

    pub(crate) fn matches(&self, filter: Option<&str>) -> bool {
        if self.is_opt_in { filter == Some(self.name) } else { filter.is_none_or(|filter| self.name.contains(filter)) }
    }
}
