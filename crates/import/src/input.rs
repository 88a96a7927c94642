//! Classifies the documents of the input.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use mcpg_check::{
    InputError, InputErrorKind, ManifestSet, ObjectRef, PolicyFormat, SourceFile, SourceOrigin, Substitution,
};
use mcpg_policies::GroupVersionKind;
use mcpg_policies::display::find_near_miss;

use crate::diagnostic::{Diagnostic, Diagnostics, ImportError, ImportWarning};
use crate::field::Field;

/// The kinds that define or bind a policy that can be imported.
pub const POLICY_KINDS: [&str; 4] =
    ["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "AdmissionPolicy", "ClusterAdmissionPolicy"];

/// The documents of the input, each in source order.
#[derive(Default)]
pub(crate) struct Input<'a> {
    pub(crate) policies: Vec<Field<'a>>,
    pub(crate) bindings: Vec<Field<'a>>,
    pub(crate) cel_policies: Vec<Field<'a>>,
    pub(crate) cel_policy_settings: Vec<Field<'a>>,
    /// The objects that can be parameters.
    pub(crate) other_objects: Vec<Field<'a>>,
}

impl<'a> Input<'a> {
    /// Classifies `objects` and `untyped_documents`, and reports those that cannot be imported.
    pub(crate) fn classify(
        objects: &'a ManifestSet<'a>,
        untyped_documents: &'a ManifestSet<'a>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let mut input = Input::default();
        diagnostics.errors.extend(objects.errors.iter().cloned().map(Diagnostic::from));
        for object in objects.objects() {
            match objects.get_strict_error(object) {
                Some(error) => diagnostics.errors.push(error.into()),
                None => input.add_object(Field::root(objects, object), diagnostics),
            }
        }
        for document in untyped_documents.objects() {
            let root = Field::root(untyped_documents, document);
            let is_discovered = matches!(untyped_documents.get_source(document).origin, SourceOrigin::Discovered);
            match (root.get("validations").is_present(), is_discovered) {
                (true, false) => {
                    diagnostics.errors.extend(untyped_documents.get_strict_error(document).map(Diagnostic::from));
                    input.cel_policy_settings.push(root);
                }
                (true, true) => diagnostics.warnings.push(root.build_diagnostic(ImportWarning::SkippedSettings)),
                (false, false) => diagnostics.errors.push(root.build_diagnostic(ImportError::UnrecognizedDocument)),
                (false, true) => {}
            }
        }

        let mut policy_lists = [&mut input.policies, &mut input.bindings, &mut input.cel_policies];
        policy_lists.iter_mut().for_each(|objects| remove_duplicates(objects, diagnostics));
        let has_policies = policy_lists.iter().any(|objects| !objects.is_empty());
        if !has_policies && input.cel_policy_settings.is_empty() && diagnostics.errors.is_empty() {
            diagnostics.errors.push(Diagnostic::new(ImportError::NoPolicies));
        }
        input
    }

    fn add_object(&mut self, object: Field<'a>, diagnostics: &mut Diagnostics) {
        let gvk = object.document.gvk();
        let module = object.get("spec.module");
        match PolicyFormat::detect(&object.document.value) {
            Some(PolicyFormat::ValidatingAdmissionPolicy) => self.policies.push(object),
            Some(PolicyFormat::ValidatingAdmissionPolicyBinding) => self.bindings.push(object),
            Some(PolicyFormat::CelPolicy) => self.cel_policies.push(object),
            Some(PolicyFormat::CelPolicySettings) => self.cel_policy_settings.push(object),
            None if !is_policy_kind(&gvk) => self.other_objects.push(object),
            None if let (Some(url), "policies.kubewarden.io") = (module.as_str(), gvk.group)
                && POLICY_KINDS.contains(&gvk.kind) =>
            {
                diagnostics.errors.push(module.build_diagnostic(ImportError::UnsupportedModule(url.into())));
            }
            None => {
                let api_version = object.get("apiVersion").as_str().unwrap_or_default().into();
                let error = ImportError::UnsupportedKind { api_version, kind: gvk.kind.into() };
                diagnostics.errors.push(object.build_diagnostic(error));
            }
        }
    }
}

/// Returns a copy of `source` in which `${…}` is literal text, and in which a policy that cannot be parsed is an error
/// and not a template to skip.
pub(crate) fn prepare_source(source: &SourceFile) -> SourceFile {
    let source = source.clone().with_substitution(Arc::new(Substitution::disabled()));
    if matches!(source.origin, SourceOrigin::Discovered) && source.text().lines().any(declares_policy_kind) {
        source.with_origin(SourceOrigin::Explicit)
    } else {
        source
    }
}

fn declares_policy_kind(line: &str) -> bool {
    line.trim_start().starts_with("kind:") && POLICY_KINDS.iter().any(|kind| line.contains(kind))
}

/// Returns whether `gvk` is the type of an admission policy of any common engine, or a misspelling of one.
fn is_policy_kind(gvk: &GroupVersionKind) -> bool {
    match gvk.group {
        "admissionregistration.k8s.io" => !gvk.kind.ends_with("WebhookConfiguration"),
        "policies.kubewarden.io" => gvk.kind != "PolicyServer",
        "kyverno.io" | "policies.kyverno.io" | "constraints.gatekeeper.sh" | "templates.gatekeeper.sh" => true,
        _ => find_near_miss(gvk.kind, POLICY_KINDS).is_some(),
    }
}

/// Keeps the first of the `objects` that have the same reference, and reports the others unless they are equal to it.
pub(crate) fn remove_duplicates(objects: &mut Vec<Field>, diagnostics: &mut Diagnostics) {
    let mut objects_by_reference = HashMap::new();
    objects.retain(|object| match objects_by_reference.entry(object.document.object_ref()) {
        Entry::Vacant(entry) => {
            entry.insert(object.clone());
            true
        }
        Entry::Occupied(entry) => {
            if entry.get().value != object.value {
                let ObjectRef { kind, namespace, name, .. } = *entry.key();
                let namespace = namespace.map(String::from);
                let kind = InputErrorKind::DuplicateObject { kind: kind.into(), namespace, name: name.into() };
                let locations = [object, entry.get()].map(|object| object.get("metadata.name").locate());
                diagnostics.errors.push(InputError::new(kind).with_locations(locations.into_iter().flatten()).into());
            }
            false
        }
    });
}
