//! The Secrets in the container of a tenant's gateway. Admission cannot read their contents.

use crate::engine::{Checker, Violation, define_rules};
use crate::model::gateway::{self, Gateway};
use crate::model::secret_mount::{MountedDirectories, list_secret_mounts};
use crate::model::tenant;
use crate::report;
use crate::rules::namespace_owner::has_owner;
use crate::value::Node;

define_rules! {
    check check_environment for [gateway::RESOURCE] reads [tenant::BY_NAMESPACE] {
        Deny ENVIRONMENT = "gateway.tenant.environment" {
            enforced_upstream: false,
            description: "A tenant's gateway has `envFromSecrets`.",
            rationale: "`MCPG_*` variables override the gateway's config, including its plugins and their signature \
                        verification.",
            invalid: "spec: {envFromSecrets: [{name: api-keys}]}",
            valid: "spec: {secretMounts: [{name: api-keys, mountPath: /run/secrets/api-keys}]}",
        }
    }
    check check_secret_mounts for [gateway::RESOURCE] reads [tenant::BY_NAMESPACE] {
        Deny SECRET_MOUNTS = "gateway.tenant.secretMounts" {
            enforced_upstream: false,
            description: "A tenant's gateway mounts a Secret at, above or below `/etc/mcpg/revocations`, \
                          `/etc/mcpg/config.yaml`, `/var/lib/mcpg/plugins`, `/var/cache/mcpg`, `/usr`, `/bin`, \
                          `/sbin`, `/lib` or `/lib64`, or its plugin registry's `cache_dir` or `revocation_list_path` \
                          can be in a mount.",
            rationale: "The Secret would replace the revocation list, the config, or code that the gateway runs.",
            invalid: "spec: {secretMounts: [{name: api-keys, mountPath: /etc/mcpg}]}",
            valid: "spec: {secretMounts: [{name: api-keys, mountPath: /etc/mcpg/secrets}]}",
        }
    }
}

/// The normalized paths from which the gateway reads its revocation list, its config and its code.
const RESERVED_PATHS: [&str; 9] = [
    "/etc/mcpg/revocations/",
    "/etc/mcpg/config.yaml/",
    "/var/lib/mcpg/plugins/",
    "/var/cache/mcpg/",
    "/usr/",
    "/bin/",
    "/sbin/",
    "/lib/",
    "/lib64/",
];

/// The fields of the plugin registry config that relocate a reserved path.
const RELOCATING_FIELDS: [&str; 2] = ["cache_dir", "revocation_list_path"];

fn check_environment(checker: &mut Checker, gateway: Node) {
    let references = gateway.get("spec.envFromSecrets");
    if references.is_empty_list() || !has_owner(checker) {
        return;
    }
    for reference in references.items() {
        report!(
            checker,
            ENVIRONMENT,
            reference,
            "a tenant's gateway may not take environment variables from a Secret, because they override its config",
            "Mount the Secret with secretMounts, or ask the platform team for an exception."
        );
    }
}

fn check_secret_mounts(checker: &mut Checker, gateway: Node) {
    for mount in list_secret_mounts(gateway) {
        let overlaps = |path: &&str| path.starts_with(&mount.directory) || mount.directory.starts_with(path);
        if let Some(reserved_path) = RESERVED_PATHS.into_iter().find(overlaps)
            && has_owner(checker)
        {
            let (mount_path, reserved_path) = (mount.mount_path.quoted(), reserved_path.trim_end_matches('/'));
            report!(
                checker,
                SECRET_MOUNTS,
                mount.mount_path,
                "a Secret at {mount_path} can replace the gateway's files at {reserved_path}",
                "Mount it in a directory of its own, like /run/secrets/api-keys.",
                Violation::from_values((&mount.directory, mount.secret_name.value()))
            );
        }
    }

    let mounted_directories = MountedDirectories::from_gateway(gateway);
    for field in RELOCATING_FIELDS.map(|key| Gateway(gateway).config().plugin_registry().get(key)) {
        if field.non_blank_str().is_some_and(|path| mounted_directories.may_contain(path)) && has_owner(checker) {
            let path = field.quoted();
            report!(
                checker,
                SECRET_MOUNTS,
                field,
                "{path} can be in one of this gateway's secretMounts",
                "Remove it, or use an absolute path outside the mounts."
            );
        }
    }
}
