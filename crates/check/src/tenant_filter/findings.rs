//! Redacts the other tenants in the findings of a tenant's object.

use mcpg_policies::engine::builtin;
use mcpg_policies::model::namespace;
use mcpg_policies::settings::CUSTOM_PREFIX;
use mcpg_policies::{DowngradeReason, Finding};

use super::redactor::{Owner, Redactor};
use crate::object_ref::ObjectRef;
use crate::report::{LocatedFinding, ObjectReport};
use crate::snippet::Snippet;

/// The name of `object` and the paths of its fields are kept, because the tenant chose them and needs them.
pub(super) fn redact_object(object: &mut ObjectReport, redactor: &Redactor) {
    let ObjectRef { kind, namespace, name, .. } = &mut object.object_ref;
    let namespace = if *kind == namespace::RESOURCE.kind { Some(name) } else { namespace.as_mut() };
    for name in [Some(&mut object.file_name), object.cluster.as_mut(), namespace].into_iter().flatten() {
        *name = redactor.redact_name(name);
    }
    object.findings.iter_mut().for_each(|located| redact_located_finding(located, redactor));
}

fn redact_located_finding(located: &mut LocatedFinding, redactor: &Redactor) {
    // The pattern is exhaustive, so that a new field cannot be overlooked.
    let LocatedFinding { finding, location, snippet, may_need_newer_crd: _, comparison, fix } = located;
    redact_finding(finding, redactor);
    if let Some(location) = location {
        location.file = redactor.redact_name(&location.file).into();
    }
    if let Some(Snippet { before, highlighted, after }) = snippet {
        [before, highlighted, after].into_iter().for_each(|text| redactor.redact_text(text));
    }
    // A redacted replacement would be a wrong edit.
    fix.take_if(|fix| {
        let mut texts = fix.edits.iter().map(|edit| &edit.replacement).chain([&fix.title, &fix.source.name]);
        texts.any(|text| redactor.contains_alias(text, Owner::Other))
    });
    if let Some(comparison) = comparison
        && comparison.conflicts.extract_if(.., |object| redactor.contains_alias(object, Owner::Other)).count() > 0
    {
        comparison.conflicts.push("an object of another tenant".into());
    }
}

fn redact_finding(Finding { rule, message, help, downgrade_reason, .. }: &mut Finding, redactor: &Redactor) {
    // These rules quote the message of another rule, which can be a custom one.
    let quotes_other_rule = [builtin::APPLY_ORDER.id, builtin::CHANGE_BREAKS.id].contains(&rule.as_str());
    if rule.starts_with(CUSTOM_PREFIX) {
        [rule, message, help].into_iter().for_each(|text| redactor.redact_text(text));
    } else if quotes_other_rule {
        redactor.redact_text(message);
    } else {
        [message, help].into_iter().for_each(|text| redactor.redact_wording(text));
    }
    if let Some(DowngradeReason::Waived { reason, .. }) = downgrade_reason {
        redactor.redact_text(reason);
    }
}
