//! The callers of a tool, as text and as JSON.

use std::collections::BTreeSet;
use std::fmt;

use mcpg_policies::display::Escaped;
use mcpg_policies::graph::{Audience, Callers};
use serde::Serialize;

/// The number of tenants that both sides of a change list in full, although they have not changed.
const MAX_UNCHANGED_TENANTS: usize = 3;

/// Displays what a caller needs beyond its audience, escaped and on one line. It is empty for an open audience.
///
/// An example is `payments, search or if identity.is_admin; scopes billing:write`.
#[derive(Clone, Copy)]
pub struct CallerRequirements<'a> {
    pub callers: &'a Callers,
    /// The other side of a change. If it shares many tenants with `callers`, those are only counted.
    pub counterpart: Option<&'a Callers>,
}

impl<'a> CallerRequirements<'a> {
    pub fn new(callers: &'a Callers) -> Self {
        CallerRequirements { callers, counterpart: None }
    }

    /// Returns the conditions as one expression, or `None` if there are none.
    pub fn join_conditions(self) -> Option<String> {
        let Callers { alternative_condition, required_conditions, .. } = self.callers;
        match Vec::from_iter(alternative_condition.iter().chain(required_conditions))[..] {
            [] => None,
            [condition] => Some(condition.clone()),
            ref conditions => {
                Some(Vec::from_iter(conditions.iter().map(|condition| format!("({condition})"))).join(" && "))
            }
        }
    }

    fn format_tenants(self) -> String {
        let tenants = &self.callers.tenants;
        let changed_tenants =
            self.counterpart.map_or_else(|| tenants.clone(), |counterpart| tenants - &counterpart.tenants);
        match tenants.len() - changed_tenants.len() {
            ..=MAX_UNCHANGED_TENANTS => format_list(tenants),
            unchanged_count if changed_tenants.is_empty() => format!("{unchanged_count} unchanged"),
            unchanged_count => format!("{} and {unchanged_count} unchanged", format_list(&changed_tenants)),
        }
    }
}

impl fmt::Display for CallerRequirements<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Callers {
            audience,
            requires_verification,
            tenants,
            alternative_condition,
            required_conditions,
            required_scopes,
        } = self.callers;
        let format_condition =
            |condition: &String| format!("if {}", Escaped(&Vec::from_iter(condition.split_whitespace()).join(" ")));
        let mut parts = Vec::new();
        match alternative_condition {
            Some(condition) => parts.push(format!("{} or {}", self.format_tenants(), format_condition(condition))),
            None => parts.extend((!tenants.is_empty()).then(|| self.format_tenants())),
        }
        parts.extend(required_conditions.iter().map(format_condition));
        parts.extend((!required_scopes.is_empty()).then(|| format!("scopes {}", format_list(required_scopes))));
        parts.extend(
            (*audience == Audience::Conditional && !requires_verification).then(|| "unverified callers too".into()),
        );
        formatter.write_str(&parts.join("; "))
    }
}

fn format_list(items: &BTreeSet<String>) -> String {
    Vec::from_iter(items.iter().map(|item| Escaped(item).to_string())).join(", ")
}

/// The JSON form of [`Callers`].
#[derive(Serialize)]
pub(super) struct JsonCallers<'a> {
    audience: &'static str,
    tenants: &'a BTreeSet<String>,
    condition: Option<String>,
    scopes: &'a BTreeSet<String>,
    verified: bool,
}

impl<'a> From<&'a Callers> for JsonCallers<'a> {
    fn from(callers: &'a Callers) -> Self {
        JsonCallers {
            audience: callers.audience.as_str(),
            tenants: &callers.tenants,
            condition: CallerRequirements::new(callers).join_conditions(),
            scopes: &callers.required_scopes,
            verified: callers.requires_verification,
        }
    }
}

/// Serializes a field of type [`Callers`].
pub(super) fn serialize_callers<S: serde::Serializer>(callers: &Callers, serializer: S) -> Result<S::Ok, S::Error> {
    JsonCallers::from(callers).serialize(serializer)
}
