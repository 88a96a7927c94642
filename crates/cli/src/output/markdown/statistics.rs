//! Tables of the number of findings.

use mcpg_check::{RuleStatistics, Statistics, TenantStatistics};

use super::section::{Section, Visibility};
use super::syntax::{format_code, format_table_header, format_table_row};
use crate::output::statistics::{NO_TENANT_LABEL, describe_rule, format_counts};

/// Returns the table by tenant and the table by rule.
pub(super) fn build_statistics_sections(statistics: Statistics, visibility: Visibility) -> [Section; 2] {
    let format_tenant = |TenantStatistics { tenant, object_count, counts }| {
        let [denials, warnings, waived] = format_counts(counts);
        let name = tenant.map_or(NO_TENANT_LABEL.into(), format_code);
        format_table_row(&[name, denials, warnings, waived, object_count.to_string()])
    };
    let format_rule = |RuleStatistics { rule, counts, fixable_count }| {
        let [denials, warnings, waived] = format_counts(counts);
        format_table_row(&[
            format_code(rule),
            denials,
            warnings,
            waived,
            fixable_count.to_string(),
            describe_rule(rule).into(),
        ])
    };
    [
        Section {
            header: format_table_header(&["Tenant", "Denials", "Warnings", "Waived", "Objects"]),
            ..Section::new("Tenants", visibility, statistics.tenants.into_iter().map(format_tenant))
        },
        Section {
            header: format_table_header(&["Rule", "Denials", "Warnings", "Waived", "Fixable", "Reported if"]),
            ..Section::new("Rules", visibility, statistics.rules.into_iter().map(format_rule))
        },
    ]
}
