//! The rules that apply only to Azure's FluxConfiguration.

use crate::engine::{Checker, Correction, Fix, define_rules};
use crate::model::flux_source::{AZURE, AZURE_SOURCE_FIELDS, FluxSource, GIT};
use crate::report;
use crate::value::Node;

define_rules! {
    check check_source_kind for [AZURE] {
        Deny SOURCE_KIND_MATCHES = "azure.sourceKind.matchesBlock" {
            enforced_upstream: false,
            description: "`sourceKind` is set, and the source field for that kind is absent.",
            rationale: "The object is admitted, and Azure then has no source to create.",
            fixes: [Unsafe],
            invalid: "spec: {sourceKind: Bucket}",
            valid: "spec: {sourceKind: GitRepository}",
        }
    }
    check check_references for [AZURE] {
        Warn REFERENCES_COMPLETE = "azure.references.complete" {
            enforced_upstream: false,
            description: "`dependsOn` names no key of `kustomizations`, or a Git `commit` has no `branch`.",
            rationale: "The Kustomization would wait indefinitely for its dependency. Azure, unlike Flux, documents \
                        that a commit requires its branch.",
            invalid: "spec: {kustomizations: {apps: {dependsOn: [infra]}}}",
            valid: "spec: {kustomizations: {apps: {dependsOn: [infrastructure]}}}",
        }
    }
}

fn check_source_kind(checker: &mut Checker, configuration: Node) {
    let field = configuration.get("spec.sourceKind");
    if let Some((kind, source_path)) = AZURE_SOURCE_FIELDS.into_iter().find(|(kind, _)| *kind == field.str_or_empty())
        && !configuration.get(source_path).is_present()
    {
        report!(
            checker,
            SOURCE_KIND_MATCHES,
            field,
            "is {kind}, but there is no {source_path}",
            "Add that field, or set sourceKind to the kind of the existing source.",
            fix = use_existing_source_kind(configuration, field)
        );
    }
}

/// Returns the fix that sets `field` to the kind of the only source in `configuration`.
fn use_existing_source_kind(configuration: Node, field: Node) -> Option<Fix> {
    let mut sources = AZURE_SOURCE_FIELDS.into_iter().filter(|(_, path)| configuration.get(path).is_present());
    let (kind, _) = sources.next().filter(|_| sources.next().is_none())?;
    Some(Fix::new_unsafe(Correction::set(field, kind)))
}

fn check_references(checker: &mut Checker, configuration: Node) {
    let kustomizations = configuration.get("spec.kustomizations");
    for dependency in kustomizations.entries().flat_map(|(_, kustomization)| kustomization.get("dependsOn").items()) {
        if dependency.as_str().is_some_and(|key| !kustomizations.get_key(key).is_present()) {
            let key = dependency.quoted();
            report!(
                checker,
                REFERENCES_COMPLETE,
                dependency,
                "this configuration has no kustomization {key}",
                "Use a key of spec.kustomizations."
            );
        }
    }

    if let Some(reference) = FluxSource::find_by_resource(&GIT, checker, configuration).map(FluxSource::reference)
        && !reference.get("commit").is_blank()
        && reference.get("branch").is_blank()
    {
        report!(
            checker,
            REFERENCES_COMPLETE,
            reference.get("commit"),
            "Azure accepts a commit only together with its branch",
            "Set branch to one that contains the commit."
        );
    }
}
