//! Objects that have fixes: the examples of the rules, and the cases that those do not show.

use std::sync::LazyLock;

use mcpg_check::example::{ResolvedExample, apply_merge_patch, resolve_example};
use mcpg_policies::registry;
use mcpg_policies::value::Value;

use crate::support::{Cluster, parse_yaml};

/// The id of a rule, and a merge patch on its valid example. `HASH` stands for a SHA-256 in uppercase.
const CASES: &[(&str, &str)] = &[
    ("gateway.service", "spec: {replicas: '1', image: {tag: 1.5}, podDisruptionBudget: {enabled: 'false'}}"),
    ("gateway.service", "spec: {servicex: {port: 80}, service: null}"),
    ("gateway.service", "{apiVersion: mcpg.dev/v1}"),
    ("gateway.service", "{apiVersion: mcpg.io/v1alpha1, kind: MCPGGatway}"),
    ("gateway.service", "spec: {config: {token: 'é ${env.A} $${env.B} ${env.C}'}}"),
    ("gateway.service", "spec: {service: {type: nodeport}, image: {pullPolicy: Alwaysx}}"),
    ("gateway.service", "spec: {service: {type: NodePorts}}"),
    ("gateway.autoscaling.metrics", "spec: {autoscaling: {metrics: [{type: pods, pods: {}}, {type: Pod, pods: {}}]}}"),
    ("gateway.cloud.customDomains", "spec: {cloud: {customDomains: [MCP.acme.example]}}"),
    ("gateway.pdb", "spec: {podDisruptionBudget: {maxUnavailable: '1'}}"),
    ("gateway.probes", "spec: {probes: {startup: {periodSeconds: -1}}}"),
    ("quota.replicas", "spec: {autoscaling: {enabled: true, minReplicas: 4, maxReplicas: 8}}"),
    (
        "cluster.credentialRefs.uniqueName",
        "spec: {credentialRefs: [{name: a, secretName: b}, {name: a, secretName: b}]}",
    ),
    (
        "pluginSet.capabilityGrants.known",
        "spec: {capabilityGrants: {com.example.redactor: [Metric_Emit, audit_writes]}}",
    ),
    (
        "pluginSet.capabilityGrants.known",
        "spec: {capabilityGrants: {com.example.redactor: [metric_emit, config_read]}}",
    ),
    ("plugin.pluginClass.known", "spec: {pluginClass: binding}"),
    ("plugin.oci.image.format", "spec: {oci: {image: 'registry.example.com/approved/redactor@sha256:HASH'}}"),
    ("plugin.oci.image.format", "spec: {oci: {image: 'registry.example.com/approved/re dactor@sha256:hash'}}"),
    ("server.image.format", "spec: {image: ' registry.example.com/ledger@sha256:hash'}"),
    ("server.image.format", "spec: {image: 'registry.example.com/ledger @sha256:hash'}"),
    (
        "plugin.cosign.anchoredRegexp",
        "spec: {trust: {cosignIdentity: {certificateIdentityRegexp: '^https://ci.example.com/a.yml@refs/tags/'}}}",
    ),
    ("revocationList.sha256", "spec: {revocations: [{artifactSha256: 'sha256:hash', reason: leak}]}"),
    (
        "revocationList.noDuplicates",
        "spec: {revocations: [{artifactSha256: hash, reason: é}, {artifactSha256: hash, reason: é}]}",
    ),
    ("route.match.tools.idFormat", "spec: {match: {tools: [{id: 'billing.invoices '}]}}"),
    ("tenant.identityAttribute.value", r#"spec: {identityAttribute: {value: "payments\n"}}"#),
    ("tenant.allowedPlugins.pattern", "spec: {allowedPlugins: [{name: '*'}, {registryPrefix: 'ghcr.io/acme/*'}]}"),
    ("certificate.privateKey.rotation", "spec: {privateKey: {rotationPolicy: always, encoding: PKSC8}}"),
    ("certificate.renewal.window", "spec: {renewBefore: 1m}"),
    ("certificate.secretTemplate.metadata", "spec: {secretTemplate: {annotations: {cert-manager.io/issuer-name: a}}}"),
    ("issuer.acme.solverConfig", "spec: {acme: {solvers: [{http01: {ingress: {serviceType: nodeport}}}]}}"),
    (
        "issuer.acme.solverConfig",
        "spec: {acme: {solvers: [{dns01: {rfc2136: {nameserver: ns, tsigAlgorithm: HMAC-SHA256}}}]}}",
    ),
    ("issuer.transport.verified", "spec: {acme: {server: 'http://acme.example.com/directory'}}"),
    ("cluster.fields.valid", "spec: {oci: {provider: gpc}, node_defaults: {ssh: {port: '22'}}}"),
    ("cluster.oci.reference", "spec: {oci: {registry: 'https://registry.example.com'}}"),
    (
        "cluster.preservation.keepResources",
        "spec: {templates: [{name: a, kustomizations: {b: {preservation: {mode: none, keep_resources: [Secret]}}}}]}",
    ),
    ("cluster.template.legacyToggle", "spec: {templates: [{name: gateway, enabled: true}]}"),
    ("oci.reference.wellFormed", "spec: {ref: {digest: 'sha256:HASH'}}"),
    ("bucket.endpoint.form", "spec: {insecure: true}"),
];

/// An object with at least one fix.
pub(crate) struct Sample {
    /// The id of the rule whose example it is derived from.
    pub(crate) rule_id: &'static str,
    pub(crate) object: Value<'static>,
    pub(crate) cluster: Cluster,
}

/// The invalid examples that have a fix, and then [`CASES`].
pub(crate) static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let examples = registry::rules().filter_map(|(_, metadata)| {
        let sample = build_sample(metadata.rule.id, |example| example.invalid)?;
        has_fix(&sample).then_some(sample)
    });
    let cases = CASES.iter().map(|&(rule_id, patch)| {
        let patch = parse_yaml(&patch.replace("HASH", &"AB".repeat(32)).replace("hash", &"ab".repeat(32)));
        build_sample(rule_id, |example| apply_merge_patch(example.valid, patch)).expect("the rule has an example")
    });
    examples.chain(cases).collect()
});

fn build_sample(
    rule_id: &'static str,
    select_object: impl FnOnce(ResolvedExample) -> Value<'static>,
) -> Option<Sample> {
    let (module, metadata) = registry::find_rule(rule_id)?;
    let example = resolve_example(module?, metadata)?;
    let modules: Vec<_> = registry::leaf_modules().collect();
    let settings = registry::parse_settings(&example.settings, &modules).expect("the settings are valid");
    let stored_text: String = example.cluster.iter().map(Value::to_json).collect();
    Some(Sample { rule_id, cluster: Cluster::new(settings, &stored_text), object: select_object(example) })
}

fn has_fix(Sample { object, cluster, .. }: &Sample) -> bool {
    !cluster.list_fixes(&object.to_json()).is_empty()
}
