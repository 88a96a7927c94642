//! The Secret that a Certificate is written to.

use super::constraints::Constraint::ExactlyOne;
use super::constraints::check_constraint;
use crate::display::Quoted;
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::certificate;
use crate::report;
use crate::rules::field_checks::{check_object_name, require_unique};
use crate::syntax::name::{LABEL_KEY_FORMAT, LABEL_VALUE_FORMAT, is_label_key, is_label_value};
use crate::value::Node;

define_rules! {
    check check_unique_secret_name for [certificate::RESOURCE] reads [certificate::BY_SECRET] {
        Warn UNIQUE_SECRET_NAME = "certificate.secretName.unique" {
            enforced_upstream: false,
            description: "Another Certificate in the namespace has the same `secretName`.",
            rationale: "Only one Certificate can own the Secret. This only warns, because both exist briefly during a \
                        rename.",
            invalid: "spec: {secretName: refunds-tls}",
            valid: "spec: {secretName: checkout-tls}",
            cluster: "
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: refunds, namespace: payments}
spec: {secretName: refunds-tls, dnsNames: [refunds.payments.example.com], issuerRef: {name: public}}",
        }
    }
    check check_keystore_profile for [certificate::RESOURCE] {
        Warn KEYSTORE_PROFILE = "certificate.keystore.profile" {
            enforced_upstream: false,
            description: "`keystores.pkcs12.profile` is `LegacyRC2`.",
            rationale: "RC2 is broken, and OpenSSL 3 does not open such a keystore by default.",
            fixes: [Unsafe],
            invalid: "spec: {keystores: {pkcs12: {create: true, profile: LegacyRC2, passwordSecretRef: {name: keystore}}}}",
            valid: "spec: {keystores: {pkcs12: {create: true, profile: Modern2023, passwordSecretRef: {name: keystore}}}}",
        }
    }
    check check_secret_metadata for [certificate::RESOURCE] {
        Deny SECRET_NAME_FORMAT = "certificate.secretName.format" {
            enforced_upstream: true,
            description: "`secretName` is not a valid object name.",
            rationale: "The Secret could not be created.",
            invalid: "spec: {secretName: checkout_tls}",
            valid: "spec: {secretName: checkout-tls}",
        }
        Deny SECRET_TEMPLATE = "certificate.secretTemplate.metadata" {
            enforced_upstream: true,
            description: "`secretTemplate` has an invalid label or annotation key, an invalid label value, or an \
                          annotation under `cert-manager.io/` other than `allow-direct-injection`.",
            rationale: "The Secret could not be created, or the template would replace cert-manager's own annotations.",
            fixes: [Unsafe],
            invalid: "spec: {secretTemplate: {labels: {team: payments and billing}}}",
            valid: "spec: {secretTemplate: {labels: {team: payments}}}",
        }
    }
    check check_secret_contents for [certificate::RESOURCE] {
        Deny KEYSTORE_PASSWORD = "certificate.keystore.password" {
            enforced_upstream: true,
            description: "A keystore has neither `passwordSecretRef` nor `password`, or has both.",
            rationale: "A keystore is encrypted with one password.",
            invalid: "spec: {keystores: {jks: {create: true}}}",
            valid: "spec: {keystores: {jks: {create: true, passwordSecretRef: {name: keystore, key: password}}}}",
        }
        Deny UNIQUE_OUTPUT_FORMAT = "certificate.additionalOutputFormats.unique" {
            enforced_upstream: true,
            description: "`additionalOutputFormats` lists a type twice.",
            rationale: "Each type has one key in the Secret.",
            fixes: [Safe],
            invalid: "spec: {additionalOutputFormats: [{type: DER}, {type: DER}]}",
            valid: "spec: {additionalOutputFormats: [{type: DER}, {type: CombinedPEM}]}",
        }
    }
}

fn check_unique_secret_name(checker: &mut Checker, certificate: Node) {
    let field = certificate.get("spec.secretName");
    if let Some(secret_name) = field.non_blank_str()
        && let Some(other_certificates) = checker.lookup(&certificate::BY_SECRET, &[secret_name, checker.namespace()])
        && let Some(other) = other_certificates.iter().next()
    {
        let (secret_name, other) = (Quoted(secret_name), Quoted(other.name));
        report!(
            checker,
            UNIQUE_SECRET_NAME,
            field,
            "the Certificate {other} also writes the Secret {secret_name}",
            "Use a separate Secret for each. If this is a rename, delete the old Certificate."
        );
    }
}

fn check_keystore_profile(checker: &mut Checker, certificate: Node) {
    let field = certificate.get("spec.keystores.pkcs12.profile");
    if field.str_or_empty() == "LegacyRC2" {
        report!(
            checker,
            KEYSTORE_PROFILE,
            field,
            "LegacyRC2 encrypts the keystore with a broken cipher",
            "Use Modern2023, or LegacyDES for old clients.",
            fix = Fix::new_unsafe(Correction::set(field, "Modern2023"))
        );
    }
}

fn check_secret_metadata(checker: &mut Checker, certificate: Node) {
    check_object_name(checker, SECRET_NAME_FORMAT, certificate.get("spec.secretName"));
    for (key, field) in certificate.get("spec.secretTemplate.labels").entries() {
        check_template_key(checker, key, field);
        if field.as_str().is_some_and(|value| !value.is_empty() && !is_label_value(value)) {
            let value = field.quoted();
            report!(checker, SECRET_TEMPLATE, field, "{value} is not a valid label value", "Use {LABEL_VALUE_FORMAT}.");
        }
    }
    for (key, field) in certificate.get("spec.secretTemplate.annotations").entries() {
        // Kubernetes accepts uppercase letters in the prefix of an annotation key.
        check_template_key(checker, &key.to_ascii_lowercase(), field);
        if key.strip_prefix("cert-manager.io/").is_some_and(|name| name != "allow-direct-injection") {
            report!(
                checker,
                SECRET_TEMPLATE,
                field,
                "is reserved for cert-manager",
                "Remove it.",
                Violation::from_path(field),
                fix = Fix::new_unsafe(Correction::remove(field))
            );
        }
    }
}

fn check_template_key(checker: &mut Checker, key: &str, field: Node) {
    if !is_label_key(key) {
        report!(
            checker,
            SECRET_TEMPLATE,
            field,
            "is not a valid key",
            "Use {LABEL_KEY_FORMAT}.",
            Violation::from_path(field)
        );
    }
}

fn check_secret_contents(checker: &mut Checker, certificate: Node) {
    for keystore in ["spec.keystores.jks", "spec.keystores.pkcs12"].map(|path| certificate.get(path)) {
        check_constraint(checker, KEYSTORE_PASSWORD, keystore, ExactlyOne(&["passwordSecretRef.name", "password"]));
    }
    let mut types = certificate.get("spec.additionalOutputFormats").items().map(|format| format.get("type"));
    require_unique(checker, UNIQUE_OUTPUT_FORMAT, &mut types);
}
