//! `--rule` and `--tenant`.

use std::collections::HashSet;

use clap::Args;
use mcpg_check::{InputError, InputErrorKind, Report};
use mcpg_policies::display::{DidYouMean, Quoted};
use mcpg_policies::model::{namespace, tenant};
use mcpg_policies::settings::Exception;
use mcpg_policies::{Policy, registry};

use crate::error::{CliError, Result};

#[derive(Args)]
pub(super) struct SelectionArgs {
    /// Only add and remove the exceptions of this rule. Can be repeated
    #[arg(long = "rule", value_name = "ID", value_delimiter = ',')]
    rule_ids: Vec<String>,
    /// Only add and remove the exceptions for the objects of this MCPGTenant
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
}

/// The selected rules and objects of one report.
pub(super) struct Selection<'a> {
    rule_ids: &'a [String],
    /// The name of the selected tenant, and its namespaces.
    tenant: Option<(&'a str, HashSet<&'a str>)>,
}

impl SelectionArgs {
    /// Fails if `policy` has no such rule, or its `report` no such tenant.
    pub(super) fn resolve<'a>(&'a self, policy: &Policy, report: &Report<'a>) -> Result<Selection<'a>> {
        let mut known_ids = policy.custom_rules().map(|rules| rules.list_rule_ids()).unwrap_or_default();
        known_ids.extend(registry::RULE_IDS);
        if let Some(id) = self.rule_ids.iter().find(|id| !known_ids.contains(&id.as_str())) {
            return Err(CliError::new(format!("there is no rule {}.{}", Quoted(id), DidYouMean(id, &known_ids))));
        }
        let tenant = self.tenant.as_deref().map(|name| find_namespaces(report, name).map(|found| (name, found)));
        Ok(Selection { rule_ids: &self.rule_ids, tenant: tenant.transpose()? })
    }
}

impl Selection<'_> {
    /// Returns whether the rule `rule_id` and the object `name` of `kind` in `namespace` are selected.
    pub(super) fn contains(&self, rule_id: &str, kind: &str, namespace: Option<&str>, name: &str) -> bool {
        (self.rule_ids.is_empty() || self.rule_ids.iter().any(|id| id == rule_id))
            && self.tenant.as_ref().is_none_or(|(tenant_name, namespaces)| match namespace {
                Some(namespace) => namespaces.contains(namespace),
                None if kind == namespace::RESOURCE.kind => namespaces.contains(name),
                None => kind == tenant::RESOURCE.kind && name == *tenant_name,
            })
    }

    pub(super) fn contains_exception(&self, Exception { rule_id, kind, namespace, name, .. }: &Exception) -> bool {
        let [kind, name] = [kind, name].map(|field| field.as_deref().unwrap_or_default());
        self.contains(rule_id, kind, namespace.as_deref(), name)
    }
}

/// Returns the namespaces of the tenant `name` in all clusters of `report`.
fn find_namespaces<'a>(report: &Report<'a>, name: &str) -> Result<HashSet<&'a str>> {
    let mut versions = report.tenants.iter().filter(|tenant| tenant.name == name).peekable();
    if versions.peek().is_none() {
        let known_names = report.tenants.iter().map(|tenant| tenant.name.into()).collect();
        return Err(InputError::new(InputErrorKind::UnknownTenant { name: name.into(), known_names }).into());
    }
    Ok(versions.flat_map(|tenant| tenant.namespaces.iter().copied()).collect())
}
