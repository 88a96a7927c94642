//! The bootstrap token of a cluster's secret provider.
//!
//! The messages do not quote the field, because it may be the token itself.

use crate::engine::{Checker, define_rules};
use crate::model::kustodian_cluster::{KustodianCluster, RESOURCE};
use crate::report;
use crate::value::Node;

define_rules! {
    check check_bootstrap_token for [RESOURCE] {
        Deny BOOTSTRAP_TOKEN = "cluster.secrets.bootstrap" {
            enforced_upstream: true,
            description: "`secrets.doppler.service_token` or `secrets.onepassword.service_account_token` is neither \
                          `type: 1password` with `ref`, nor `type: doppler` with `project`, `config` and `secret`.",
            rationale: "The field is a reference to the token. Any other value cannot be fetched, or is a secret \
                        stored in Git.",
            invalid: "spec: {secrets: {onepassword: {vault: platform, service_account_token: not-a-real-token}}}",
            valid: "spec: {secrets: {onepassword: {vault: platform, service_account_token: {type: 1password, ref: 'op://platform/flux/token'}}}}",
        }
    }
}

fn check_bootstrap_token(checker: &mut Checker, cluster: Node) {
    for (provider, field) in [("doppler", "service_token"), ("onepassword", "service_account_token")] {
        if let Some(token) = KustodianCluster(cluster).secret_provider(provider).map(|provider| provider.get(field))
            && token.is_present()
            && !is_secret_reference(token.lenient())
        {
            report!(
                checker,
                BOOTSTRAP_TOKEN,
                token,
                "is not a reference to a stored token",
                "Set type: 1password with ref, or type: doppler with project, config and secret, not the token itself."
            );
        }
    }
}

fn is_secret_reference(token: Node) -> bool {
    let has_field = |field| !token.get(field).is_blank();
    match token.get("type").str_or_empty() {
        "1password" => has_field("ref"),
        "doppler" => has_field("project") && has_field("config") && has_field("secret"),
        _ => false,
    }
}
