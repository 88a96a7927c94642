//! A gateway's image.

use crate::engine::{Checker, define_rules};
use crate::model::gateway;
use crate::report;
use crate::rules::allowed_values::PULL_POLICIES;
use crate::rules::field_checks::{require_non_blank, require_one_of};
use crate::syntax::name::{LABEL_VALUE_FORMAT, is_label_value};
use crate::value::Node;

define_rules! {
    check check_gateway_image for [gateway::RESOURCE] {
        Deny IMAGE_REQUIRED = "gateway.image.required" {
            enforced_upstream: true,
            description: "The gateway has no `image`.",
            rationale: "The operator requires the field, even if it is an empty object.",
            invalid: "spec: {image: null}",
            valid: "spec: {image: {tag: 1.0.0}}",
        }
        Deny IMAGE_TAG = "gateway.image.tag" {
            enforced_upstream: true,
            description: "`image.tag` is blank. An absent one only warns.",
            rationale: "MCPG documents a default tag, but its webhook rejects a gateway without one.",
            invalid: "spec: {image: {tag: ''}}",
            valid: "spec: {image: {tag: 1.0.0}}",
        }
        Deny IMAGE_FORMAT = "gateway.image.format" {
            enforced_upstream: false,
            description: "The tag is not a valid label value (so it cannot contain a digest), the repository is blank, \
                          or the pull policy is unknown.",
            rationale: "The operator would fail to create the Deployment.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {image: {pullPolicy: always}}",
            valid: "spec: {image: {pullPolicy: Always}}",
        }
    }
}

fn check_gateway_image(checker: &mut Checker, gateway: Node) {
    let image = gateway.get("spec.image");
    if image.as_object().is_none() {
        return report!(checker, IMAGE_REQUIRED, image, "is missing", "Add it, with the tag of a gateway release.");
    }
    let (tag, repository, pull_policy) = (image.get("tag"), image.get("repository"), image.get("pullPolicy"));
    if !tag.is_present() {
        report!(
            checker,
            IMAGE_TAG.warn_only(),
            tag,
            "is missing, which the operator's webhook may reject",
            "Set it to a gateway release."
        );
    } else if require_non_blank(checker, IMAGE_TAG, tag, "a gateway release").is_some_and(|tag| !is_label_value(tag)) {
        let value = tag.quoted();
        report!(
            checker,
            IMAGE_FORMAT,
            tag,
            "{value} is not a valid label value for the gateway's pods",
            "Use {LABEL_VALUE_FORMAT}, and no digest."
        );
    }
    if repository.is_present() {
        require_non_blank(checker, IMAGE_FORMAT, repository, "an image repository, or remove it for the default");
    }
    if !pull_policy.str_or_empty().is_empty() {
        require_one_of(checker, IMAGE_FORMAT, pull_policy, PULL_POLICIES);
    }
}
