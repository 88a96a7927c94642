//! For each core module, a change to the example platform that only that module denies.

pub(crate) struct DenialCase {
    pub(crate) module: &'static str,
    pub(crate) rule_id: &'static str,
    pub(crate) manifest: &'static str,
}

/// The content of `examples/scenarios/<name>.yaml`.
macro_rules! include_scenario {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/scenarios/", $name, ".yaml"))
    };
}
pub(crate) use include_scenario;

pub(crate) const TOO_MANY_REPLICAS: DenialCase =
    DenialCase { module: "quota-caps", rule_id: "quota.replicas", manifest: include_scenario!("01-too-many-replicas") };

pub(crate) const MALFORMED_HASH: DenialCase = DenialCase {
    module: "revocation-format",
    rule_id: "revocationList.sha256",
    manifest: include_scenario!("05-malformed-revocation"),
};

pub(crate) const DENIAL_CASES: [DenialCase; 9] = [
    TOO_MANY_REPLICAS,
    MALFORMED_HASH,
    DenialCase {
        module: "tenant-allowlist",
        rule_id: "pluginSet.allowlist",
        manifest: include_scenario!("02-plugin-not-allowed"),
    },
    DenialCase {
        module: "route-acceptance",
        rule_id: "route.gateway.accepts",
        manifest: include_scenario!("03-route-not-accepted"),
    },
    DenialCase {
        module: "tenant-boundary",
        rule_id: "tenant.namespaces.exclusive",
        manifest: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {name: newcomer}
spec: {namespaces: [payments]}",
    },
    DenialCase {
        module: "plugin-trust",
        rule_id: "plugin.trust.anchor",
        manifest: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPlugin
metadata: {name: unpinned}
spec:
  pluginId: com.example.unpinned
  version: 1.0.0
  pluginClass: transform
  oci: {image: 'registry.example.com/approved/unpinned:1.0.0'}
  trust: {signingKeyRef: {secretName: plugin-signing-keys}}",
    },
    DenialCase {
        module: "plugin-set",
        rule_id: "pluginSet.entries.idMatches",
        manifest: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPluginSet
metadata: {name: mislabeled, namespace: platform}
spec: {entries: [{id: com.example.audit-log, pluginRef: {name: redactor}}]}",
    },
    DenialCase {
        module: "gateway-spec",
        rule_id: "gateway.service",
        manifest: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata: {name: edge, namespace: platform}
spec: {image: {tag: 1.0.0}, config: {}, service: {port: 70000}}",
    },
    DenialCase {
        module: "tenant-isolation",
        rule_id: "gateway.tenant.image",
        manifest: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata: {name: lab, namespace: research}
spec: {image: {repository: registry.example.com/labs/gateway, tag: 1.0.0}, config: {}}",
    },
];
