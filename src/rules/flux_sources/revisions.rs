//! The revision that a source fetches.

use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::flux_source::{AZURE, FluxSource, GIT, OCI};
use crate::report;
use crate::syntax::oci::is_lower_hex;
use crate::value::Node;

define_rules! {
    check check_explicit_ref for [GIT, OCI, AZURE] {
        Warn EXPLICIT_REF = "source.ref.explicit" {
            enforced_upstream: false,
            description: "One field of `ref` overrides another, or an OCI source resolves to `latest`, its default. \
                          For Git the precedence is `commit`, `name`, `semver`, `tag`, `branch`; for OCI, `digest`, \
                          `semver`, `tag`. A commit with its branch passes, as does a digest with its tag.",
            rationale: "Flux silently deploys a different revision from the one that the manifest appears to specify.",
            fixes: [Unsafe],
            invalid: "spec: {ref: {branch: main, tag: v1.4.0}}",
            valid: "spec: {ref: {branch: null, tag: v1.4.0}}",
        }
    }
    check check_oci_reference for [OCI, AZURE] {
        Deny WELL_FORMED_REFERENCE = "oci.reference.wellFormed" {
            enforced_upstream: false,
            description: "`url` has `:` or `@` after its host, or `ref.digest` is not `sha256:` and 64, or `sha512:` \
                          and 128, lowercase hexadecimal digits.",
            rationale: "The source is admitted, and Flux can never pull it.",
            fixes: [Safe],
            invalid: "spec: {url: 'oci://registry.example.com/payments/manifests:1.4.0'}",
            valid: "spec: {url: 'oci://registry.example.com:5000/payments/manifests'}",
        }
    }
}

// In descending order of precedence. The first field may be set together with the last, which then documents the origin
// of the pinned revision.
const GIT_REF_FIELDS: &[&str] = &["commit", "name", "semver", "tag", "branch"];
const OCI_REF_FIELDS: &[&str] = &["digest", "semver", "tag"];

fn check_explicit_ref(checker: &mut Checker, object: Node) {
    if let Some(git) = FluxSource::find_by_resource(&GIT, checker, object) {
        check_ref_precedence(checker, git.reference(), GIT_REF_FIELDS);
    }
    let Some(reference) = FluxSource::find_by_resource(&OCI, checker, object).map(FluxSource::reference) else {
        return;
    };
    let tag = reference.get("tag");
    if matches!(check_ref_precedence(checker, reference, OCI_REF_FIELDS), None | Some("tag"))
        && tag.non_blank_str().is_none_or(|tag| tag == "latest")
    {
        report!(
            checker,
            EXPLICIT_REF,
            tag,
            "the source follows the tag latest, so any push is deployed",
            "Specify a version with tag, semver or digest.",
            Violation::from_path(tag)
        );
    }
}

/// Reports each of `fields` in `reference` that one with higher precedence overrides.
///
/// Returns the field that takes effect, or `None` if none of `fields` is set.
fn check_ref_precedence(checker: &mut Checker, reference: Node, fields: &[&'static str]) -> Option<&'static str> {
    let mut set_fields = fields.iter().filter(|name| !reference.get(name).is_blank());
    let effective_field = set_fields.next()?;
    let is_pin_origin = |name| (Some(effective_field), Some(name)) == (fields.first(), fields.last());
    for &overridden_field in set_fields.filter(|&name| !is_pin_origin(name)) {
        let field = reference.get(overridden_field);
        report!(
            checker,
            EXPLICIT_REF,
            field,
            "is ignored, because {effective_field} overrides it",
            "Remove one of the two.",
            Violation::from_node(field).with_values((effective_field, reference.get(effective_field).value())),
            fix = Fix::new_unsafe(Correction::remove(field))
        );
    }
    Some(effective_field)
}

fn check_oci_reference(checker: &mut Checker, object: Node) {
    let Some(source) = FluxSource::find_by_resource(&OCI, checker, object) else { return };
    let url = source.url().str_or_empty();
    let without_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    if without_scheme.split_once('/').is_some_and(|(_, path)| path.contains([':', '@'])) {
        report!(
            checker,
            WELL_FORMED_REFERENCE,
            source.url(),
            "has a tag or a digest, but must name only the repository",
            "Move it to the tag or digest field of the source's reference."
        );
    }

    let field = source.reference().get("digest");
    let is_digest = |digest: &str| match digest.split_once(':') {
        Some(("sha256", hex)) => is_lower_hex(hex, 64),
        Some(("sha512", hex)) => is_lower_hex(hex, 128),
        _ => false,
    };
    if !field.str_or_empty().is_empty() && !is_digest(field.str_or_empty()) {
        let digest = field.quoted();
        report!(
            checker,
            WELL_FORMED_REFERENCE,
            field,
            "{digest} is not a digest",
            "Write sha256: and 64, or sha512: and 128, lowercase hexadecimal digits.",
            fix = Some(digest.0.to_ascii_lowercase())
                .filter(|lowercase| is_digest(lowercase))
                .map(|lowercase| Fix::new_safe(Correction::set(field, lowercase)))
        );
    }
}
