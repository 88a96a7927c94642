//! The signing keys, cosign identities and provenance of plugins and servers.

use crate::engine::{Checker, Rule, define_rules};
use crate::model::{plugin, server};
use crate::report;
use crate::rules::field_checks::require_non_blank;
use crate::rules::fixes::anchor_pattern;
use crate::syntax::regex::{Anchors, RegexAnalyzer};
use crate::value::Node;

define_rules! {
    check check_signing_key for [plugin::RESOURCE] {
        Deny KEY_SECRET = "plugin.trust.signingKeyRef.required" {
            enforced_upstream: true,
            description: "`trust.signingKeyRef.secretName` is blank.",
            rationale: "The artifact's signature could not be verified.",
            invalid: "spec: {trust: {signingKeyRef: {secretName: ''}}}",
            valid: "spec: {trust: {signingKeyRef: {secretName: plugin-keys}}}",
        }
        Deny KEY_NAME = "plugin.trust.signingKeyRef.key" {
            enforced_upstream: true,
            description: "`trust.signingKeyRef.key` is set, and is blank.",
            rationale: "Only an absent key defaults to `release.pub`.",
            invalid: "spec: {trust: {signingKeyRef: {key: ''}}}",
            valid: "spec: {trust: {signingKeyRef: {key: release.pub}}}",
        }
    }
    check check_plugin_identity for [plugin::RESOURCE] {
        Deny NON_EMPTY_REGEXP = "plugin.cosign.regexpNonEmpty" {
            enforced_upstream: true,
            description: "`cosignIdentity.certificateIdentityRegexp` is blank.",
            rationale: "An empty expression matches every signer.",
            invalid: "spec: {trust: {cosignIdentity: {certificateIdentityRegexp: '', oidcIssuer: 'https://ci.example.com'}}}",
            valid: "spec: {trust: {cosignIdentity: {certificateIdentityRegexp: '^release$', oidcIssuer: 'https://ci.example.com'}}}",
        }
        Deny ANCHORED_REGEXP = "plugin.cosign.anchoredRegexp" {
            enforced_upstream: true,
            description: "The expression does not compile, or does not start with `^` and end with `$`. Ending with \
                          `/` only warns.",
            rationale: "The expression would match any identity that contains a match as a substring.",
            fixes: [Unsafe],
            invalid: "spec: {trust: {cosignIdentity: {certificateIdentityRegexp: '^release', oidcIssuer: 'https://ci.example.com'}}}",
            valid: "spec: {trust: {cosignIdentity: {certificateIdentityRegexp: '^release$', oidcIssuer: 'https://ci.example.com'}}}",
        }
        Deny ALTERNATION = "plugin.cosign.alternation" {
            enforced_upstream: false,
            description: "Once parsed, a branch of the expression lacks an anchor, as in `^a|b$` or `^a\\$`.",
            rationale: "The expression appears anchored, but matches identities that anyone can obtain.",
            fixes: [Unsafe],
            invalid: "spec: {trust: {cosignIdentity: {certificateIdentityRegexp: '^release|hotfix$', oidcIssuer: 'https://ci.example.com'}}}",
            valid: "spec: {trust: {cosignIdentity: {certificateIdentityRegexp: '^(release|hotfix)$', oidcIssuer: 'https://ci.example.com'}}}",
        }
        Deny OIDC_ISSUER = "plugin.cosign.oidcIssuer" {
            enforced_upstream: true,
            description: "`cosignIdentity.oidcIssuer` is blank.",
            rationale: "An identity cannot be verified without its issuer.",
            invalid: "spec: {trust: {cosignIdentity: {certificateIdentityRegexp: '^release$', oidcIssuer: ''}}}",
            valid: "spec: {trust: {cosignIdentity: {certificateIdentityRegexp: '^release$', oidcIssuer: 'https://ci.example.com'}}}",
        }
    }
    check check_provenance for [plugin::RESOURCE] {
        Deny CONFIG_MAP = "plugin.slsa.configMapName" {
            enforced_upstream: true,
            description: "`slsaProvenance` is set, and its `configMapName` is blank.",
            rationale: "There would be no attestation to check.",
            invalid: "spec: {trust: {slsaProvenance: {configMapName: '', sourceUri: git.example.com/redactor, sourceTag: v1.4.0}}}",
            valid: "spec: {trust: {slsaProvenance: {configMapName: redactor, sourceUri: git.example.com/redactor, sourceTag: v1.4.0}}}",
        }
        Deny SOURCE_URI = "plugin.slsa.sourceUri" {
            enforced_upstream: true,
            description: "`slsaProvenance` is set, and its `sourceUri` is blank.",
            rationale: "The attestation could come from any repository.",
            invalid: "spec: {trust: {slsaProvenance: {configMapName: redactor, sourceUri: '', sourceTag: v1.4.0}}}",
            valid: "spec: {trust: {slsaProvenance: {configMapName: redactor, sourceUri: git.example.com/redactor, sourceTag: v1.4.0}}}",
        }
        Deny SOURCE_TAG = "plugin.slsa.sourceTag" {
            enforced_upstream: true,
            description: "`slsaProvenance` is set, and its `sourceTag` is blank.",
            rationale: "The attestation could be for any release.",
            invalid: "spec: {trust: {slsaProvenance: {configMapName: redactor, sourceUri: git.example.com/redactor, sourceTag: ''}}}",
            valid: "spec: {trust: {slsaProvenance: {configMapName: redactor, sourceUri: git.example.com/redactor, sourceTag: v1.4.0}}}",
        }
    }
    check check_server_identity for [server::RESOURCE] {
        Deny SERVER_IDENTITY = "server.cosign.identity" {
            enforced_upstream: false,
            description: "A server has `verify`, and its expression or issuer is blank, or the expression does not \
                          compile.",
            rationale: "Verification would fail, or succeed for any signer.",
            invalid: "spec: {verify: {cosignIdentity: {certificateIdentityRegexp: '^(release$', oidcIssuer: 'https://ci.example.com'}}}",
            valid: "spec: {verify: {cosignIdentity: {certificateIdentityRegexp: '^release$', oidcIssuer: 'https://ci.example.com'}}}",
        }
        Warn SERVER_ANCHORED = "server.cosign.anchoredRegexp" {
            enforced_upstream: false,
            description: "A server's expression is not anchored at both ends of every branch.",
            rationale: "The expression would match any identity that contains a match as a substring.",
            fixes: [Unsafe],
            invalid: "spec: {verify: {cosignIdentity: {certificateIdentityRegexp: release, oidcIssuer: 'https://ci.example.com'}}}",
            valid: "spec: {verify: {cosignIdentity: {certificateIdentityRegexp: '^release$', oidcIssuer: 'https://ci.example.com'}}}",
        }
    }
}

fn check_signing_key(checker: &mut Checker, plugin: Node) {
    let reference = plugin.get("spec.trust.signingKeyRef");
    require_non_blank(
        checker,
        KEY_SECRET,
        reference.get("secretName"),
        "the Secret that contains the publisher's public key",
    );
    if reference.get("key").is_present() {
        require_non_blank(
            checker,
            KEY_NAME,
            reference.get("key"),
            "the key's name in the Secret, or remove it for release.pub",
        );
    }
}

fn check_provenance(checker: &mut Checker, plugin: Node) {
    let Some(provenance) = plugin.get("spec.trust.slsaProvenance").as_object() else { return };
    require_non_blank(
        checker,
        CONFIG_MAP,
        provenance.get("configMapName"),
        "the ConfigMap that contains the attestation",
    );
    require_non_blank(checker, SOURCE_URI, provenance.get("sourceUri"), "the repository that the plugin is built from");
    require_non_blank(checker, SOURCE_TAG, provenance.get("sourceTag"), "the tag that the plugin is built from");
}

/// The rule under which each violation in a cosign identity is reported.
struct IdentityRules {
    blank_issuer: Rule<'static>,
    blank_pattern: Rule<'static>,
    invalid_pattern: Rule<'static>,
    unanchored_pattern: Rule<'static>,
    unanchored_branch: Rule<'static>,
}

fn check_plugin_identity(checker: &mut Checker, plugin: Node) {
    let rules = IdentityRules {
        blank_issuer: OIDC_ISSUER,
        blank_pattern: NON_EMPTY_REGEXP,
        invalid_pattern: ANCHORED_REGEXP,
        unanchored_pattern: ANCHORED_REGEXP,
        unanchored_branch: ALTERNATION,
    };
    if let Some(identity) = plugin.get("spec.trust.cosignIdentity").as_object() {
        check_cosign_identity(checker, identity, &rules);
    }
}

fn check_server_identity(checker: &mut Checker, server: Node) {
    let rules = IdentityRules {
        blank_issuer: SERVER_IDENTITY,
        blank_pattern: SERVER_IDENTITY,
        invalid_pattern: SERVER_IDENTITY,
        unanchored_pattern: SERVER_ANCHORED,
        unanchored_branch: SERVER_ANCHORED,
    };
    if let Some(verify) = server.get("spec.verify").as_object() {
        check_cosign_identity(checker, verify.get("cosignIdentity"), &rules);
    }
}

fn check_cosign_identity(checker: &mut Checker, identity: Node, rules: &IdentityRules) {
    require_non_blank(checker, rules.blank_issuer, identity.get("oidcIssuer"), "the URL of the signer's OIDC issuer");
    let field = identity.get("certificateIdentityRegexp");
    let Some(pattern) =
        require_non_blank(checker, rules.blank_pattern, field, "an expression for the signer, from ^ to $")
    else {
        return;
    };
    let quoted_pattern = field.quoted();
    let Anchors { start, end } = match RegexAnalyzer::default().analyze(pattern) {
        Ok(anchors) => anchors,
        Err(error) => {
            return report!(
                checker,
                rules.invalid_pattern,
                field,
                "{quoted_pattern} does not compile: {error}",
                "Correct the expression."
            );
        }
    };

    let has_outer_anchors = pattern.starts_with('^') && pattern.ends_with('$');
    if !has_outer_anchors {
        // The example in MCPG's documentation ends with a slash, although its webhook rejects that.
        let rule = rules.unanchored_pattern.warn_only_if(pattern.starts_with('^') && pattern.ends_with('/'));
        report!(
            checker,
            rule,
            field,
            "{quoted_pattern} also matches longer identities",
            "Start it with ^ and end it with $, or with .*$ to allow any suffix.",
            fix = anchor_pattern(field)
        );
    }
    let is_already_reported = !has_outer_anchors && rules.unanchored_branch == rules.unanchored_pattern;
    if (!start || (pattern.ends_with('$') && !end)) && !is_already_reported {
        report!(
            checker,
            rules.unanchored_branch,
            field,
            "a branch of {quoted_pattern} is not anchored, so it matches inside other identities",
            "Put the alternatives in a group, like ^(a|b)$, and do not escape the last $.",
            fix = anchor_pattern(field)
        );
    }
}
