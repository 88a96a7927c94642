//! The images of plugins and servers.

use crate::engine::{Checker, Correction, Fix, Rule, define_rules};
use crate::model::{plugin, server};
use crate::report;
use crate::rules::field_checks::require_non_blank;
use crate::syntax::oci::{ImageReference, is_sha256};
use crate::value::Node;

define_rules! {
    check check_plugin_image for [plugin::RESOURCE] {
        Deny PLUGIN_IMAGE = "plugin.oci.image.nonEmpty" {
            enforced_upstream: true,
            description: "`oci.image` is blank.",
            rationale: "There would be nothing to pull.",
            invalid: "spec: {oci: {image: ''}}",
            valid: "{}",
        }
        Deny IMAGE_REGISTRY = "plugin.oci.image.registry" {
            enforced_upstream: true,
            description: "`oci.image` has no `/`, and so no registry.",
            rationale: "Allowlists and mirrors match on the registry.",
            invalid: "spec: {oci: {image: 'redactor:1.4.0'}}",
            valid: "{}",
        }
        Deny TAG_OR_DIGEST = "plugin.oci.image.tagOrDigest" {
            enforced_upstream: true,
            description: "`oci.image` has neither a tag nor a digest.",
            rationale: "The reference would resolve to the most recently pushed image.",
            invalid: "spec: {oci: {image: registry.example.com/approved/redactor}}",
            valid: "{}",
        }
        Deny PLUGIN_FORMAT = "plugin.oci.image.format" {
            enforced_upstream: false,
            description: "`oci.image` has whitespace, or a digest that is not 64 lowercase hexadecimal digits.",
            rationale: "The image would count as pinned, but could never be pulled.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {oci: {image: 'registry.example.com/approved/redactor@sha256:9d2c4e6a'}}",
            valid: "{}",
        }
        Deny TRUST_ANCHOR = "plugin.trust.anchor" {
            enforced_upstream: true,
            description: "A plugin is neither pinned by digest nor has a `cosignIdentity`.",
            rationale: "Anyone who can push to the tag could replace the plugin.",
            invalid: "spec: {oci: {image: 'registry.example.com/approved/redactor:1.4.0'}}",
            valid: "{}",
        }
    }
    check check_server_image for [server::RESOURCE] {
        Deny SERVER_IMAGE = "server.image.nonEmpty" {
            enforced_upstream: true,
            description: "`image` is blank.",
            rationale: "There would be nothing to run.",
            invalid: "spec: {image: ''}",
            valid: "{}",
        }
        Deny SERVER_FORMAT = "server.image.format" {
            enforced_upstream: false,
            description: "`image` has whitespace, or a digest that is not 64 lowercase hexadecimal digits.",
            rationale: "The image would count as pinned, but could never be pulled.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {image: 'registry.example.com/servers/ledger@sha256:5b1f0c9a'}",
            valid: "{}",
        }
        Deny VERIFY_DIGEST = "server.verify.digest" {
            enforced_upstream: true,
            description: "A server has `verify`, but its image is not pinned.",
            rationale: "The tag could be reassigned between the verification and the pull.",
            invalid: "
spec:
  image: registry.example.com/servers/ledger:2.0.0
  verify: {cosignIdentity: {certificateIdentityRegexp: '^https://ci.example.com/ledger$', oidcIssuer: 'https://ci.example.com'}}",
            valid: "spec: {verify: {cosignIdentity: {certificateIdentityRegexp: '^https://ci.example.com/ledger$', oidcIssuer: 'https://ci.example.com'}}}",
        }
        Warn SERVER_PINNED = "server.image.pinned" {
            enforced_upstream: true,
            description: "A server's image is neither pinned nor verified.",
            rationale: "Anyone who can push to the tag could replace the server.",
            invalid: "spec: {image: 'registry.example.com/servers/ledger:2.0.0'}",
            valid: "{}",
        }
    }
}

fn check_plugin_image(checker: &mut Checker, plugin: Node) {
    let field = plugin.get("spec.oci.image");
    if let Some(reference) = require_non_blank(checker, PLUGIN_IMAGE, field, "the artifact's OCI reference") {
        let image = field.quoted();
        if !reference.contains('/') {
            report!(
                checker,
                IMAGE_REGISTRY,
                field,
                "{image} names no registry",
                "Write it in full, like registry.example.com/team/plugin:1.0.0."
            );
        }
        if !reference.contains([':', '@']) {
            report!(
                checker,
                TAG_OR_DIGEST,
                field,
                "{image} has no tag or digest",
                "Add one, like :1.0.0 or @sha256:…."
            );
        }
        check_image_format(checker, PLUGIN_FORMAT, field);
    }
    if !is_pinned(field) && plugin.get("spec.trust.cosignIdentity").as_object().is_none() {
        report!(
            checker,
            TRUST_ANCHOR,
            field,
            "this plugin is pinned to neither a digest nor a signer",
            "Pin the image with @sha256:…, or set spec.trust.cosignIdentity."
        );
    }
}

fn check_server_image(checker: &mut Checker, server: Node) {
    let field = server.get("spec.image");
    if require_non_blank(checker, SERVER_IMAGE, field, "the server's container image").is_none() {
        return;
    }
    check_image_format(checker, SERVER_FORMAT, field);
    if !is_pinned(field) {
        let (rule, image) =
            (server.get("spec.verify").as_object().map_or(SERVER_PINNED, |_| VERIFY_DIGEST), field.quoted());
        report!(checker, rule, field, "{image} can be replaced by a push to its tag", "Pin it with @sha256:….");
    }
}

fn is_pinned(image: Node) -> bool {
    ImageReference(image.str_or_empty()).digest().is_some()
}

fn check_image_format(checker: &mut Checker, rule: Rule, field: Node) {
    let image = field.quoted();
    if field.str_or_empty().contains(char::is_whitespace) {
        report!(
            checker,
            rule,
            field,
            "{image} contains whitespace",
            "Remove the whitespace.",
            fix = remove_whitespace(field)
        );
    } else if ImageReference(field.str_or_empty()).digest().is_some_and(|digest| !is_sha256(digest)) {
        report!(
            checker,
            rule,
            field,
            "{image} has an invalid digest",
            "End it with @sha256: and 64 lowercase hexadecimal digits.",
            fix = lowercase_digest(field)
        );
    }
}

/// Returns the fix that removes all whitespace from `field`. Inside the reference, that joins two words and is unsafe.
fn remove_whitespace(field: Node) -> Fix {
    let image = field.str_or_empty();
    let correction = Correction::set(field, image.replace(char::is_whitespace, ""));
    if image.trim().contains(char::is_whitespace) { Fix::new_unsafe(correction) } else { Fix::new_safe(correction) }
}

/// Returns the fix that writes the digest of the image in `field` in lowercase, if that makes it valid.
fn lowercase_digest(field: Node) -> Option<Fix> {
    let image = field.str_or_empty();
    let digest = ImageReference(image).digest()?.to_ascii_lowercase();
    let range = image.len() - digest.len()..image.len();
    is_sha256(&digest).then(|| Fix::new_safe(Correction::replace_text(field, image, range, &digest)))
}
