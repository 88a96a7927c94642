//! Signature verification of an OCI source.

use crate::engine::{Checker, Violation, define_rules};
use crate::model::flux_source::{AZURE, FluxSource, OCI, Verification};
use crate::report;
use crate::rules::fixes::anchor_pattern;
use crate::syntax::re2;
use crate::syntax::regex::RegexAnalyzer;
use crate::value::Node;

define_rules! {
    check check_verification for [OCI, AZURE] {
        Deny VERIFY_USABLE = "oci.verify.usable" {
            enforced_upstream: false,
            description: "The provider is `notation` and there is no `secretRef`, or a keyless `issuer` or `subject` \
                          is not a valid RE2 expression.",
            rationale: "Verification would fail for every artifact.",
            invalid: "spec: {verify: {provider: notation}}",
            valid: "spec: {verify: {provider: notation, secretRef: {name: trust-policy}}}",
        }
        Warn IDENTITY_REQUIRED = "oci.verify.identityRequired" {
            enforced_upstream: false,
            description: "cosign, the default provider, has neither `secretRef` nor `matchOIDCIdentity`, or has both.",
            rationale: "With neither, any signature is accepted. With both, the identities are ignored.",
            invalid: "spec: {verify: {provider: cosign}}",
            valid: "spec: {verify: {provider: cosign, secretRef: {name: cosign-keys}}}",
        }
        Warn IDENTITY_ANCHORED = "oci.verify.identityAnchored" {
            enforced_upstream: false,
            description: "A keyless `issuer` or `subject` does not start with `^`, ends in neither `$` nor `.*`, or \
                          matches the empty string.",
            rationale: "Flux matches the pattern anywhere in the identity, and a signer has to match only one entry.",
            fixes: [Unsafe],
            invalid: "spec: {verify: {provider: cosign, matchOIDCIdentity: [{issuer: '^https://ci[.]example[.]com$', subject: release}]}}",
            valid: "spec: {verify: {provider: cosign, matchOIDCIdentity: [{issuer: '^https://ci[.]example[.]com$', subject: '^release$'}]}}",
        }
    }
}

fn check_verification(checker: &mut Checker, object: Node) {
    let Some(verification) = FluxSource::find_by_resource(&OCI, checker, object).and_then(FluxSource::verification)
    else {
        return;
    };
    check_trust_root(checker, &verification);
    let mut analyzer = RegexAnalyzer::default();
    verification.signer_patterns().for_each(|field| check_signer_pattern(checker, field, &mut analyzer));
}

/// Reports a `verification` that has no keys or identities to verify against, or that has both.
fn check_trust_root(checker: &mut Checker, verification: &Verification) {
    let Verification { node: verify, provider, keys: (keys_name, keys), identities: (identities_name, identities) } =
        *verification;
    match (provider, verification.has_keys()) {
        ("notation", false) => report!(
            checker,
            VERIFY_USABLE,
            keys,
            "is missing, and notation cannot verify without it",
            "Use it to supply the trust policy and the certificates.",
            Violation::from_path(keys)
        ),
        ("cosign", false)
            if identities.is_empty_list() && !identities.has_type_mismatch() && !keys.has_type_mismatch() =>
        {
            report!(
                checker,
                IDENTITY_REQUIRED,
                verify,
                "specifies no signer, so any signature is accepted",
                "Add {identities_name} for keyless signing, or {keys_name} for public keys.",
                Violation::from_path(verify)
            )
        }
        ("cosign", true) if !identities.is_empty_list() => report!(
            checker,
            IDENTITY_REQUIRED,
            identities,
            "is ignored, because {keys_name} is set",
            "Remove one of the two.",
            Violation::from_path(identities).with_members(identities.items().map(Node::value))
        ),
        _ => {}
    }
}

fn check_signer_pattern(checker: &mut Checker, field: Node, analyzer: &mut RegexAnalyzer) {
    let (pattern, quoted_pattern) = (field.str_or_empty(), field.quoted());
    let analysis = re2::analyze(pattern, analyzer);
    if let Err(error) = analysis {
        report!(
            checker,
            VERIFY_USABLE,
            field,
            "{quoted_pattern} does not compile: {error}",
            "Correct it. Flux uses Go's RE2 syntax."
        );
    }
    if analysis.is_ok_and(|properties| properties.matches_empty) {
        report!(
            checker,
            IDENTITY_ANCHORED,
            field,
            "{quoted_pattern} matches the empty string, so it does not restrict the signer",
            "Match the full identity, from ^ to $."
        );
    } else if !pattern.starts_with('^') || !(pattern.ends_with('$') || pattern.ends_with(".*")) {
        report!(
            checker,
            IDENTITY_ANCHORED,
            field,
            "{quoted_pattern} also matches longer identities",
            "Start it with ^, and end it with $, or with .* to allow any suffix.",
            fix = anchor_pattern(field)
        );
    }
}
