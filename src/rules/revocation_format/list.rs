//! The version, name and size of a revocation list.

use crate::display::Quoted;
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::revocation_list::{self, DEFAULT_NAME};
use crate::report;
use crate::value::{Node, Value};

define_rules! {
    check check_version_and_name for [revocation_list::RESOURCE] {
        Deny FORMAT_VERSION = "revocationList.version" {
            enforced_upstream: true,
            description: "`version` is not 1.",
            rationale: "`version` is the version of the format, not of the contents. Gateways read only format 1.",
            fixes: [Unsafe],
            invalid: "spec: {version: 2}",
            valid: "spec: {version: 1}",
        }
        Warn LIST_NAME = "revocationList.name" {
            enforced_upstream: false,
            description: "The list is not named `cluster-default`.",
            rationale: "Only that list marks plugins as revoked. Any other list applies only to the gateways that \
                        refer to it.",
            invalid: "metadata: {name: security-team}",
            valid: "metadata: {name: cluster-default}",
        }
    }
    check check_list_size for [revocation_list::RESOURCE] {
        Warn LIST_SIZE = "revocationList.size" {
            enforced_upstream: false,
            description: "The list is larger than 900 KiB as JSON.",
            rationale: "Near 1 MiB the list no longer fits the operator's ConfigMap, and an UPDATE, which contains it \
                        twice, exceeds Kubewarden's 2 MiB limit. No revocation can be added after that.",
            invalid: format!(
                "spec: {{revocations: [{{artifactSha256: {}, reason: {}}}]}}",
                "ab".repeat(32),
                "x".repeat(MAX_SIZE_KIB * 1024)
            ),
            valid: "spec: {revocations: []}",
        }
    }
}

/// The largest size of a list, as JSON, that is not reported.
const MAX_SIZE_KIB: usize = 900;

fn check_version_and_name(checker: &mut Checker, list: Node) {
    let field = list.get("spec.version");
    if let Some(version) = field.as_i64().filter(|&version| version != 1) {
        report!(
            checker,
            FORMAT_VERSION,
            field,
            "there is no format version {version}",
            "Set it to 1. It does not change with the list's contents.",
            fix = Fix::new_unsafe(Correction::set(field, 1))
        );
    }
    if checker.request().name != DEFAULT_NAME {
        let name = Quoted(checker.request().name);
        report!(
            checker,
            LIST_NAME,
            list.get("metadata.name"),
            "a list named {name} marks no plugin as revoked, and applies only to gateways that refer to it",
            "Put revocations for the whole cluster in \"{DEFAULT_NAME}\"."
        );
    }
}

fn check_list_size(checker: &mut Checker, list: Node) {
    let byte_count =
        list.value().filter(|list| list.json_len_upper_bound() > MAX_SIZE_KIB * 1024).map_or(0, Value::json_len);
    if byte_count > MAX_SIZE_KIB * 1024 {
        let size_kib = byte_count.div_ceil(1024);
        report!(
            checker,
            LIST_SIZE,
            list.get("spec.revocations"),
            "the list is {size_kib} KiB, and near 1024 KiB nothing more can be added to it",
            "Shorten the reasons, or remove artifacts that no registry still serves, to get below {MAX_SIZE_KIB} KiB.",
            Violation::default().with_magnitude(byte_count as i64)
        );
    }
}
