//! Rules about the evaluation itself. They belong to no module.

use super::Applicability::{self, Safe, Unsafe};
use super::{Rule, RuleMetadata};
use crate::settings::Level;

pub const MALFORMED: Rule = Rule::new("object.malformed", Level::Deny);
pub const LOOKUP_FAILED: Rule = Rule::new("lookup.failed", Level::Deny);
// The API server converts the old object to the version of the request, so every UPDATE would inherit this denial.
pub const UNKNOWN_VERSION: Rule = Rule::new("object.unknownVersion", Level::Deny).non_inheritable();
pub const UNKNOWN_FIELD: Rule = Rule::new("schema.unknownField", Level::Deny);
pub const UNKNOWN_KIND: Rule = Rule::new("schema.unknownKind", Level::Deny).non_inheritable();
// The old object was stored after substitution, so it says nothing about the text of the manifest.
pub const FLUX_SUBSTITUTION: Rule = Rule::new("flux.substitution", Level::Deny).non_inheritable();
pub const APPLY_ORDER: Rule = Rule::new("apply.order", Level::Warn);
pub const CHANGE_BREAKS: Rule = Rule::new("change.breaks", Level::Warn);
pub const DELETES_REFERENCED: Rule = Rule::new("change.deletesReferenced", Level::Deny);
pub const REMOVES_TENANT: Rule = Rule::new("change.removesTenant", Level::Deny);

/// The rules that keep the policies failing closed. Settings may not name them.
pub const UNCONFIGURABLE_IDS: [&str; 2] = [MALFORMED.id, LOOKUP_FAILED.id];

/// Returns whether `rule_id` is one of [`UNCONFIGURABLE_IDS`].
pub fn is_unconfigurable(rule_id: &str) -> bool {
    UNCONFIGURABLE_IDS.contains(&rule_id)
}

pub const METADATA: &[RuleMetadata] = &[
    document_rule(
        MALFORMED,
        &[Safe, Unsafe],
        "A field that a rule reads has the wrong type, `spec` is missing, or the object is nested too deeply.",
        "The rules cannot evaluate a malformed object. No setting, exception or old object changes this rule.",
    ),
    document_rule(
        LOOKUP_FAILED,
        &[],
        "Objects that a rule needs could not be listed, or one of them is malformed. It denies if a rule at level \
         `deny` needed the lookup, and warns otherwise. For a built-in rule on a DELETE it always warns, \
         also if the stored object is malformed.",
        "Admitting on failure would open the tenant boundary during every outage. No setting, exception or old \
         object changes this rule. A kind whose CRD is not installed is not a failure: it has no objects.",
    ),
    document_rule(
        UNKNOWN_VERSION,
        &[Unsafe],
        "An object of a kind that has rules uses an API version that the rules do not support.",
        "Fields may have moved, so the rules would check the wrong ones. Lowering this rule admits such objects \
         unchecked.",
    ),
    document_rule(
        UNKNOWN_FIELD,
        &[Unsafe],
        "A manifest has a field that its CRD does not define. Reported by the CLI and the playground.",
        "kubectl rejects the manifest, and other clients drop the field silently, so a misspelled limit has no effect.",
    ),
    document_rule(
        UNKNOWN_KIND,
        &[Unsafe],
        "The kind or the API group of a manifest is a near miss of one that has rules. Reported by the CLI and the \
         playground.",
        "No rule runs on the manifest, and the API server rejects it.",
    ),
    document_rule(
        FLUX_SUBSTITUTION,
        &[Safe],
        "A manifest would fail the variable substitution of its Flux Kustomization, or lose text to it: it has an \
         invalid expression, an undefined variable, or an MCPG reference that is not escaped as `$${env.NAME}`. \
         Reported by the CLI.",
        "With `postBuild`, Flux reads every `${…}` as its own variable. One that it cannot substitute stops the whole \
         Kustomization, or becomes an empty string.",
    ),
    document_rule(
        APPLY_ORDER,
        &[],
        "A checked object passes in the final state, but is denied in the current state of the cluster. Reported by \
         the CLI and the playground.",
        "Flux dry-runs a whole commit against the current state, so such a change needs two commits.",
    ),
    document_rule(
        CHANGE_BREAKS,
        &[],
        "An object in the cluster passes in the current state, and would be denied once the checked files are \
         applied. Reported by the CLI and the playground.",
        "Admission does not evaluate stored objects again, so a stricter tenant leaves their violations unreported.",
    ),
    document_rule(
        DELETES_REFERENCED,
        &[],
        "A change deletes an object that another still refers to, such as the gateway of a route or the plugin of a \
         plugin set. Reported by `check --base`.",
        "Admission does not evaluate the referring object again, so it stops working without an error.",
    ),
    document_rule(
        REMOVES_TENANT,
        &[],
        "After a change, no tenant lists a namespace that had one, and it still has MCPG objects. Reported by \
         `check --base`.",
        "No allowlist or quota applies in a namespace without a tenant, so removing a tenant lifts its limits.",
    ),
];

const fn document_rule(
    rule: Rule<'static>,
    fixes: &'static [Applicability],
    description: &'static str,
    rationale: &'static str,
) -> RuleMetadata {
    RuleMetadata { rule, resources: &[], enforced_upstream: false, description, rationale, fixes, example: None }
}
