# The registry to which `make push` published the modules, such as registry.example.com/policies. Required.
registry: ""

# protect: denials are enforced. monitor: they are only logged.
mode: protect

# The settings that all modules share: rule levels, exceptions, and module-specific keys.
# The chart rejects a rule or a key that no enabled module applies.
settings: {}

# The modules to install, by their names in modules.yaml. Each accepts these keys:
#   enabled              whether to install the module
#   digest               pins the module, as in sha256:0123…. `make push` writes every digest to dist/values.yaml
#   mode                 overrides the top-level mode
#   excludedNamespaces   namespaces whose objects are not sent to the module
#   kinds                only for a module that evaluates any kind, such as custom-rules:
#                        [{apiVersion: mcpg.dev/v1alpha1, resource: mcpggateways}]
#                        An item of settings.policies needs none, because it has its own resourceRules.
modules:
  mcpg-all:
    enabled: true
  revocation-format:
    enabled: true
  certificates:
    enabled: false
  flux-sources:
    enabled: false
  custom-rules:
    enabled: false
  default-metadata:
    enabled: false

# Kinds and API versions that the cluster does not serve, such as MCPGServer. They are left out of audits, because the
# scanner skips a policy that matches any of them. Needed only if Helm renders the chart without access to the cluster.
unserved: []

# The namespace of Kubewarden. The policy server's pods run in it, regardless of the release's namespace.
kubewardenNamespace: kubewarden

auditScanner:
  # Enables audits of stored objects by Kubewarden's audit scanner, and gives it read access to them.
  enabled: true
  serviceAccountName: audit-scanner

# Denies namespaced policies that select this chart's server, because one invalid module prevents it from starting.
reserveServer: true

# Denies MCPG objects in Kubewarden's namespace, where Kubewarden admits every request without evaluation.
reserveNamespace: true

# Denies a CRD of an evaluated kind that serves no API version that the modules support, because no webhook would match it.
requireSupportedVersions: true

# The spec of the PolicyServer. Empty values are omitted.
policyServer:
  # Use the same version as Kubewarden's controller.
  image: ghcr.io/kubewarden/adm-controller/policy-server:v1.39.0
  replicas: 2
  # Sets the PodDisruptionBudget.
  maxUnavailable: 1
  requests:
    cpu: 100m
    memory: 256Mi
  # No CPU limit: a throttled evaluation can time out, which denies the request.
  # The memory limit also sets the number of workers, unless `env` has KUBEWARDEN_WORKERS.
  limits:
    memory: 1Gi
  # A kubernetes.io/dockerconfigjson Secret in Kubewarden's namespace, for pulling the modules.
  imagePullSecret: ""
  # For a registry with a private certificate authority: {registry.example.com: [<PEM>]}.
  sourceAuthorities: {}
  # Registries to pull from without TLS.
  insecureSources: []
  # A ConfigMap in Kubewarden's namespace that lists the required signers of the modules.
  verificationConfig: ""
  # A ConfigMap in Kubewarden's namespace, for a private Sigstore.
  sigstoreTrustConfig: ""
  # If empty, the replicas are preferably scheduled on different nodes.
  affinity: {}
  tolerations: []
  priorityClassName: ""
  securityContexts: {}
  env: []
  labels: {}
  annotations: {}
