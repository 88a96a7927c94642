//! A tenant's limits: its plugin matchers and its quotas.

use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::tenant::{self, Quotas};
use crate::report;
use crate::rules::field_checks::check_minimum;
use crate::value::Node;

define_rules! {
    check check_matchers for [tenant::RESOURCE] {
        Deny NON_EMPTY_MATCHER = "tenant.allowedPlugins.matcher" {
            enforced_upstream: true,
            description: "A matcher has neither a `name` nor a `registryPrefix`.",
            rationale: "The matcher allows no plugin, although it appears to allow every plugin.",
            invalid: "spec: {allowedPlugins: [{}]}",
            valid: "spec: {allowedPlugins: [{name: '*'}]}",
        }
        Warn MATCHER_PATTERN = "tenant.allowedPlugins.pattern" {
            enforced_upstream: false,
            description: "A matcher has a `*` in a longer name or in a prefix, or a prefix that does not end in `/`.",
            rationale: "Globs are not supported, so the first allows no plugin. The second allows too many: \
                        `ghcr.io/acme` also matches `ghcr.io/acme-evil`.",
            fixes: [Unsafe],
            invalid: "spec: {allowedPlugins: [{registryPrefix: ghcr.io/acme}]}",
            valid: "spec: {allowedPlugins: [{registryPrefix: ghcr.io/acme/}]}",
        }
    }
    check check_quotas for [tenant::RESOURCE] {
        Deny NON_NEGATIVE_QUOTA = "tenant.quotas.nonNegative" {
            enforced_upstream: true,
            description: "A quota is negative.",
            rationale: "A negative quota does not mean unlimited. For no limit, omit the quota.",
            fixes: [Unsafe],
            invalid: "spec: {quotas: {maxRoutes: -1}}",
            valid: "spec: {quotas: {maxRoutes: null}}",
        }
    }
}

fn check_matchers(checker: &mut Checker, tenant: Node) {
    for matcher in tenant.get("spec.allowedPlugins").items() {
        let (name, prefix) = (matcher.get("name"), matcher.get("registryPrefix"));
        if name.is_blank() && prefix.is_blank() {
            report!(
                checker,
                NON_EMPTY_MATCHER,
                matcher,
                "this matcher allows no plugin",
                "Set a name (\"*\" for any plugin) or a registryPrefix, or remove it.",
                Violation::default()
            );
        }
        if name.str_or_empty() != "*" && name.str_or_empty().contains('*') {
            let value = name.quoted();
            report!(
                checker,
                MATCHER_PATTERN,
                name,
                "{value} is matched literally",
                "List each plugin, or use a registryPrefix."
            );
        }
        let value = prefix.quoted();
        if prefix.str_or_empty().contains('*') {
            report!(
                checker,
                MATCHER_PATTERN,
                prefix,
                "{value} is matched literally",
                "Remove the \"*\", and end the prefix with a slash.",
                fix = end_with_slash(prefix)
            );
        } else if prefix.non_blank_str().is_some_and(|prefix| !prefix.ends_with('/')) {
            report!(
                checker,
                MATCHER_PATTERN,
                prefix,
                "{value} also matches longer names with the same prefix",
                "End it with a slash.",
                fix = end_with_slash(prefix)
            );
        }
    }
}

/// Returns the fix that ends `prefix` with one slash in place of any trailing `*`, unless nothing else would remain.
fn end_with_slash(prefix: Node) -> Option<Fix> {
    let stem = Some(prefix.str_or_empty().trim_end_matches(['*', '/'])).filter(|stem| !stem.is_empty())?;
    Some(Fix::new_unsafe(Correction::set(prefix, format!("{stem}/"))))
}

fn check_quotas(checker: &mut Checker, tenant: Node) {
    for field in Quotas::FIELDS {
        check_minimum(checker, NON_NEGATIVE_QUOTA, tenant.get("spec.quotas").get(field), 0);
    }
}
