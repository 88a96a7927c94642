//! The hashes that an UPDATE removes from a revocation list.

use std::collections::HashSet;

use crate::engine::{Checker, Violation, define_rules};
use crate::model::revocation_list::{self, list_hashes, normalize_digest, normalize_hash};
use crate::report;
use crate::syntax::oci::is_sha256;
use crate::value::Node;

define_rules! {
    check check_removed_hashes for [revocation_list::RESOURCE] {
        Deny HASH_REMOVED = "revocationList.removed" {
            enforced_upstream: false,
            description: "An UPDATE removes a well-formed hash, or `check --base` finds its list deleted. It only warns \
                          for a hash that the annotation `mcpg-policies/allow-removal` lists, separated by commas.",
            rationale: "That artifact can be loaded again. This happens when GitOps reverts an emergency edit, and \
                        Flux shows no warning.",
            invalid: "spec: {revocations: []}",
            valid: "spec: {issuedAt: '2027-03-01T09:00:00Z'}",
            old_object: "{}",
        }
    }
}

/// Lists the hashes whose removal is intended.
const ALLOW_REMOVAL_ANNOTATION: &str = "mcpg-policies/allow-removal";

fn check_removed_hashes(checker: &mut Checker, list: Node) {
    checker.read_old_object(|checker, old_list| report_removed_hashes(checker, list, old_list));
}

fn report_removed_hashes(checker: &mut Checker, list: Node, old_list: Node) {
    let mut kept_or_reported: HashSet<_> = list_hashes(list).map(|node| normalize_hash(node.str_or_empty())).collect();
    let old_hashes = list_hashes(old_list).map(|node| normalize_hash(node.str_or_empty()));
    let mut allowed_removals = None;
    for hash in old_hashes.filter(|hash| is_sha256(hash) && kept_or_reported.insert(hash.clone())) {
        let field = list.get(revocation_list::REVOCATIONS_FIELD);
        if allowed_removals.get_or_insert_with(|| read_allowed_removals(list)).contains(&*hash) {
            report!(
                checker,
                HASH_REMOVED.warn_only(),
                field,
                "{hash} is no longer revoked, so that artifact can be loaded again",
                "Remove it from {ALLOW_REMOVAL_ANNOTATION} once this change is applied.",
                Violation::from_values(&hash)
            );
        } else {
            report!(
                checker,
                HASH_REMOVED,
                field,
                "{hash} would no longer be revoked, so that artifact could be loaded again",
                "Keep the entry, in Git too. To remove it, list the hash in the annotation {ALLOW_REMOVAL_ANNOTATION}.",
                Violation::from_values(&hash)
            );
        }
    }
}

fn read_allowed_removals(list: Node) -> HashSet<String> {
    let annotation = list.get("metadata.annotations").get_key(ALLOW_REMOVAL_ANNOTATION);
    annotation.str_or_empty().split(',').map(normalize_digest).collect()
}
