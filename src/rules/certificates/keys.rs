//! The private key of a Certificate.

use crate::display::{OneOf, Quoted};
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::certificate;
use crate::report;
use crate::value::Node;

define_rules! {
    check check_signature_algorithm for [certificate::RESOURCE] {
        Deny MATCHES_KEY = "certificate.signatureAlgorithm.matchesKey" {
            enforced_upstream: true,
            description: "`signatureAlgorithm` is incompatible with `privateKey.algorithm`, which is RSA by default.",
            rationale: "The key could not sign its own certificate request.",
            fixes: [Unsafe],
            invalid: "spec: {signatureAlgorithm: ECDSAWithSHA256}",
            valid: "spec: {signatureAlgorithm: ECDSAWithSHA256, privateKey: {algorithm: ECDSA}}",
        }
    }
    check check_key_size for [certificate::RESOURCE] {
        Deny KEY_SIZE = "certificate.privateKey.size" {
            enforced_upstream: true,
            description: "An RSA key's size is outside 2048 to 8192, or an ECDSA key's is not 256, 384 or 521.",
            rationale: "cert-manager cannot generate such a key.",
            invalid: "spec: {privateKey: {size: 256}}",
            valid: "spec: {privateKey: {size: 256, algorithm: ECDSA}}",
        }
    }
    check check_key_rotation for [certificate::RESOURCE] {
        Warn KEY_ROTATION = "certificate.privateKey.rotation" {
            enforced_upstream: false,
            description: "`privateKey.rotationPolicy` is `Never`.",
            rationale: "A leaked key stays valid after every renewal. Since cert-manager 1.18, the default is \
                        `Always`.",
            fixes: [Unsafe],
            invalid: "spec: {privateKey: {rotationPolicy: Never}}",
            valid: "spec: {privateKey: {rotationPolicy: Always}}",
        }
    }
}

fn get_key_algorithm(certificate: Node<'_>) -> &str {
    certificate.get("spec.privateKey.algorithm").non_blank_str().unwrap_or("RSA")
}

fn check_signature_algorithm(checker: &mut Checker, certificate: Node) {
    let field = certificate.get("spec.signatureAlgorithm");
    let Some(signature) = field.non_blank_str() else { return };
    let algorithm = get_key_algorithm(certificate);
    let compatible_algorithms: &[_] = match algorithm {
        "RSA" => &["SHA256WithRSA", "SHA384WithRSA", "SHA512WithRSA"],
        "ECDSA" => &["ECDSAWithSHA256", "ECDSAWithSHA384", "ECDSAWithSHA512"],
        "Ed25519" => &["PureEd25519"],
        _ => &[],
    };
    if !compatible_algorithms.contains(&signature) {
        let (signature, key_type) = (Quoted(signature), Quoted(algorithm));
        let allowed_values = OneOf(if compatible_algorithms.is_empty() {
            &["an RSA, ECDSA or Ed25519 key"]
        } else {
            compatible_algorithms
        });
        report!(
            checker,
            MATCHES_KEY,
            field,
            "a key of type {key_type} cannot sign with {signature}",
            "Use {allowed_values}, or set privateKey.algorithm to match.",
            Violation::from_node(field).with_values(algorithm),
            fix = compatible_algorithms.first().map(|&first| Fix::new_unsafe(Correction::set(field, first)))
        );
    }
}

fn check_key_size(checker: &mut Checker, certificate: Node) {
    let field = certificate.get("spec.privateKey.size");
    let Some(bit_count) = field.as_i64().filter(|&bit_count| bit_count > 0) else { return };
    let algorithm = get_key_algorithm(certificate);
    let valid_sizes = match algorithm {
        "RSA" if !(2048..=8192).contains(&bit_count) => "2048 to 8192",
        "ECDSA" if ![256, 384, 521].contains(&bit_count) => "256, 384 or 521",
        _ => return,
    };
    report!(
        checker,
        KEY_SIZE,
        field,
        "an {algorithm} key cannot have {bit_count} bits",
        "Use {valid_sizes}, or change privateKey.algorithm.",
        Violation::from_values((algorithm, bit_count))
    );
}

fn check_key_rotation(checker: &mut Checker, certificate: Node) {
    let field = certificate.get("spec.privateKey.rotationPolicy");
    if field.str_or_empty() == "Never" {
        report!(
            checker,
            KEY_ROTATION,
            field,
            "every renewal reuses the same private key",
            "Use Always, unless clients pin this key.",
            fix = Fix::new_unsafe(Correction::set(field, "Always"))
        );
    }
}
