//! The entries of a revocation list.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::revocation_list::{self, list_hashes, list_revocations, normalize_hash};
use crate::report;
use crate::rules::field_checks::require_non_blank;
use crate::rules::fixes::remove_duplicate_item;
use crate::syntax::oci::is_sha256;
use crate::syntax::timestamp::Timestamp;
use crate::value::Node;

define_rules! {
    check check_hash_format for [revocation_list::RESOURCE] {
        Warn NORMALIZE_HASH = "revocationList.normalize" {
            enforced_upstream: false,
            description: "A hash has uppercase letters or surrounding whitespace. `revocation-format` also rewrites \
                          it, unless this rule is ignored.",
            rationale: "Under GitOps, a rewritten hash permanently differs from its source, and is reported as drift.",
            fixes: [Safe],
            invalid: "spec: {revocations: [{artifactSha256: E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855, reason: leak}]}",
            valid: "spec: {revocations: [{artifactSha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855, reason: leak}]}",
        }
        Deny SHA256 = "revocationList.sha256" {
            enforced_upstream: true,
            description: "A hash is not 64 hexadecimal digits.",
            rationale: "The hash matches no artifact, so the intended artifact is still loaded.",
            fixes: [Unsafe],
            invalid: "spec: {revocations: [{artifactSha256: 'sha256:e3b0c442', reason: leak}]}",
            valid: "spec: {revocations: [{artifactSha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855, reason: leak}]}",
        }
        Deny NO_DUPLICATES = "revocationList.noDuplicates" {
            enforced_upstream: true,
            description: "A hash is listed twice, ignoring case.",
            rationale: "Usually the wrong hash was pasted, and another artifact is still not revoked.",
            fixes: [Safe],
            invalid: "
spec:
  revocations:
    - {artifactSha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855, reason: leak}
    - {artifactSha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855, reason: crash}",
            valid: "spec: {revocations: [{artifactSha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855, reason: leak and crash}]}",
        }
    }
    check check_reasons_and_timestamps for [revocation_list::RESOURCE] {
        Deny REASON_REQUIRED = "revocationList.reason" {
            enforced_upstream: true,
            description: "A revocation has no reason.",
            rationale: "The reason is the only explanation that the owner of a failing gateway receives.",
            invalid: "spec: {revocations: [{artifactSha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855, reason: ''}]}",
            valid: "spec: {revocations: [{artifactSha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855, reason: leak}]}",
        }
        Deny TIMESTAMP_FORMAT = "revocationList.timestamp" {
            enforced_upstream: true,
            description: "`issuedAt` or `revokedAt` is not an RFC 3339 time. Its age is not checked.",
            rationale: "The operator cannot parse the list.",
            invalid: "spec: {issuedAt: 1 March 2027}",
            valid: "spec: {issuedAt: '2027-03-01T09:00:00Z'}",
        }
    }
}

fn check_hash_format(checker: &mut Checker, list: Node) {
    let nodes = list_hashes(list);
    // The capacity is bounded, so that a list of a million empty entries does not cause a large allocation.
    let mut seen = HashSet::with_capacity(nodes.len().min(32_768));
    for node in nodes {
        let hash = normalize_hash(node.str_or_empty());
        if let Cow::Owned(hash) = &hash {
            report_noncanonical_hash(checker, node, hash);
        }
        if !hash.is_empty()
            && let Some(hash) = seen.replace(hash)
        {
            let value = node.quoted();
            report!(
                checker,
                NO_DUPLICATES,
                node,
                "{value} is already in this list",
                "Remove one of the two entries.",
                Violation::from_values(&hash),
                fix = remove_duplicate_item(node)
            );
        }
    }
}

/// Reports `node`, whose string is not 64 lowercase hexadecimal digits. `hash` is its normalized form.
fn report_noncanonical_hash(checker: &mut Checker, node: Node, hash: &str) {
    let value = node.quoted();
    if hash != node.str_or_empty() {
        report!(
            checker,
            NORMALIZE_HASH,
            node,
            "{value} has uppercase letters or surrounding whitespace",
            "Write it in lowercase and without spaces in its source, or GitOps may report drift.",
            fix = Fix::new_safe(Correction::set(node, hash))
        );
        checker.set_field(NORMALIZE_HASH, node, hash.to_owned().into());
    }
    if !is_sha256(hash) {
        report!(
            checker,
            SHA256,
            node,
            "{value} is not a SHA-256 hash",
            "Use the 64 hexadecimal digits that sha256sum prints for the artifact, without a \"sha256:\" prefix.",
            Violation::from_values(hash),
            fix = hash.strip_prefix("sha256:").map(|digits| Fix::new_unsafe(Correction::set(node, digits)))
        );
    }
}

fn check_reasons_and_timestamps(checker: &mut Checker, list: Node) {
    check_timestamp(checker, list.get("spec.issuedAt"));
    for revocation in list_revocations(list) {
        require_non_blank(checker, REASON_REQUIRED, revocation.get("reason"), "the reason for this revocation");
        check_timestamp(checker, revocation.get("revokedAt"));
    }
}

fn check_timestamp(checker: &mut Checker, node: Node) {
    if node.as_str().is_some_and(|value| Timestamp::parse(value).is_none()) {
        let value = node.quoted();
        report!(
            checker,
            TIMESTAMP_FORMAT,
            node,
            "{value} is not an RFC 3339 time",
            "Write it like 2027-03-01T09:00:00Z."
        );
    }
}
