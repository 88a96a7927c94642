//! Applying the fixes of a whole check.

use std::convert::Infallible;

use mcpg_check::{CheckOutcome, FixCounts, FixPlan, FixSelection, MAX_FIX_ROUNDS};
use mcpg_policies::{Applicability, Settings};

use crate::support::{Cluster, FILE_NAME, TENANT, build_gateway};

fn build_list(hashes: impl IntoIterator<Item = String>) -> String {
    let entries: String =
        hashes.into_iter().map(|hash| format!("  - {{artifactSha256: '{hash}', reason: leak}}\n")).collect();
    format!(
        "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGRevocationList\nmetadata: {{name: cluster-default}}\n\
         spec:\n  revocations:\n{entries}"
    )
}

#[test]
fn safe_plan_omits_unsafe_fixes() {
    let text = build_gateway("replicas: 8\nservice: {type: nodeport}");
    let plan = Cluster::with_tenant().plan_fixes(&text, Applicability::Safe);
    assert_eq!(plan.files[FILE_NAME].text, text.replace("nodeport", "NodePort"));
    assert_eq!(plan.count_fixes(), FixCounts { fixes: 1, files: 1 });
}

#[test]
fn fix_is_applied_when_earlier_fix_reveals_it() {
    let text = build_list(["ab", "AB", "ab", "ab"].map(|digits| digits.repeat(32)));
    assert_eq!(Cluster::with_tenant().fix_text(&text), build_list(["ab".repeat(32)]));
}

#[test]
fn only_one_fix_is_applied_when_two_conflict() {
    let fixed_text = Cluster::with_tenant().fix_text(&build_gateway("replicsa: 1\nreplcias: 2"));
    assert_eq!(fixed_text, build_gateway("replicas: 1\nreplcias: 2"));
}

#[test]
fn fix_is_rejected_when_it_adds_denial_to_other_object() {
    let tenant = TENANT.replace("PerGateway", "PerGatewax").replace("[payments]", "[payments, payments]");
    let text = format!("{tenant}---\n{}", build_gateway("replicas: 8\nservice: {type: nodeport}"));
    let plan = Cluster::new(Settings::default(), "").plan_fixes(&text, Applicability::Unsafe);
    assert_eq!(
        plan.files[FILE_NAME].text,
        text.replace("nodeport", "NodePort").replace("payments, payments", "payments")
    );
    let titles: Vec<_> = plan.rejected.iter().map(|id| &id.title).collect();
    assert_eq!(titles, [r#"Rename spec.quotas.maxReplicasPerGatewax to "maxReplicasPerGateway""#]);
}

#[test]
fn check_offers_at_most_1000_fixes_for_object_and_plan_applies_all() {
    let cluster = Cluster::with_tenant();
    let text = build_list((0..1001).map(|index| format!("A{index:063}")));
    assert_eq!(cluster.list_fixes(&text).len(), 1000);
    assert_eq!(cluster.fix_text(&text), text.replace("'A", "'a"));
}

#[test]
fn only_invalid_fix_is_dropped_when_fixes_are_evaluated_together() {
    let labels: Vec<_> = (0..20).map(|index| format!("a{index}: {index}")).collect();
    let text = build_gateway(&format!("replicas: '8'\npodLabels: {{{}}}", labels.join(", ")));
    let fixes = Cluster::with_tenant().list_fixes(&text);
    assert!(fixes.len() == labels.len() && fixes.iter().all(|fix| fix.contains("podLabels")), "{fixes:#?}");
}

#[test]
fn plan_is_incomplete_when_fixes_remain_after_round_limit() {
    let (cluster, text) = (Cluster::with_tenant(), build_gateway("replicas: 8"));
    let selection = FixSelection { max_applicability: Applicability::Unsafe, tenant: None };
    let check = |text: &str| cluster.with_report(text, |report| CheckOutcome::new(report, selection));
    for (clean_round, is_incomplete) in [(MAX_FIX_ROUNDS, false), (MAX_FIX_ROUNDS + 1, true)] {
        let mut rounds = 1..;
        let Ok(plan) = FixPlan::build(check(&text), |files| {
            Ok::<_, Infallible>(check(if rounds.next() == Some(clean_round) { &files[FILE_NAME].text } else { &text }))
        });
        assert_eq!((plan.is_incomplete, rounds.start), (is_incomplete, MAX_FIX_ROUNDS + 1));
    }
}
