//! The steps that test the `policies` setting, and the lookups of custom rules.

use anyhow::{Result, ensure};
use mcpg_testbed::wait_until;

use crate::cluster::E2eCluster;

const VALUES: &str = r#"
modules:
  mcpg-all: {enabled: false}
  custom-rules: {enabled: true}
settings:
  policies:
    - name: size
      matchConstraints:
        resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
      matchResources: {namespaceSelector: {matchLabels: {tier: free}}}
      params: {maxKeys: 0}
      validations:
        - expression: size(object.?data.orValue({})) < params.maxKeys
          messageExpression: "'no config in ' + namespaceObject.metadata.name"
    - name: retain
      matchConstraints:
        resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [configmaps]}]
        objectSelector: {matchLabels: {retain: "true"}}
      validations: [{expression: object != null && has(object.metadata.finalizers)}]
    - name: status
      matchConstraints:
        resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [namespaces/status]}]
      validations: [{expression: request.subResource != 'status'}]
    - name: gateway
      matchConstraints:
        resourceRules: [{apiGroups: [mcpg.dev], apiVersions: ["*"], operations: [CREATE], resources: ["*"]}]
      matchConditions: [{name: routes, expression: object.kind == 'MCPGRoute'}]
      validations: [{expression: gateway == null, messageExpression: "'image ' + gateway.spec.image.tag"}]
"#;

const RETAINED_CONFIG_MAP: &str = "--namespace=payments configmap/retained";
const RETAINED_MANIFEST: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: retained, namespace: payments, labels: {retain: 'true'}, finalizers: [example.com/keep]}";

const ROUTE_MANIFEST: &str = "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata: {name: custom, namespace: payments}
spec: {gatewayRef: {name: checkout}, match: {tools: [{id: custom.list}]}}";

pub(crate) fn test_lookups(cluster: &mut E2eCluster) -> Result<()> {
    ensure!(!cluster.is_server_authorized("list namespaces")?, "the service account can already list namespaces");
    cluster.run_kubectl("label namespace research tier=free", "")?.expect_success()?;
    cluster.install_chart(VALUES)?;

    let config_map =
        |namespace| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: x, namespace: {namespace}}}}}");
    cluster.dry_run_until(&config_map("research"), false, &["[custom.size.0]", "no config in research"])?;
    cluster.dry_run_until(&config_map("payments"), true, &["name: x"])?;
    cluster.dry_run_until(ROUTE_MANIFEST, false, &["[custom.gateway.0] object: image "])
}

pub(crate) fn test_other_requests(cluster: &mut E2eCluster) -> Result<()> {
    cluster.apply(RETAINED_MANIFEST)?.expect_success()?;
    let patch = "patch --dry-run=server --type=merge --patch-file=/dev/stdin";
    for (arguments, input, expected) in [
        (format!("delete --dry-run=server {RETAINED_CONFIG_MAP}"), "", "[custom.retain.0]"),
        (format!("{patch} {RETAINED_CONFIG_MAP}"), "metadata: {finalizers: null}", "[custom.retain.0]"),
        (format!("{patch} namespace/research --subresource=status"), "status: {conditions: []}", "[custom.status.0]"),
    ] {
        // Each policy has its own webhook, and the API server loads them asynchronously.
        wait_until(&format!("kubectl {arguments} is denied with {expected}"), || {
            let output = cluster.run_kubectl(&arguments, input)?;
            Ok(!output.succeeded && output.stderr.contains(expected))
        })?;
    }
    Ok(())
}
