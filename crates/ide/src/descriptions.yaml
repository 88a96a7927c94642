# The descriptions of fields, in Markdown, for hovers, completions and JSON Schemas. The playground downloads this file,
# so keep them short. The type, the values and the default in a field's schema are added to its description.
#
# `_` describes a field that has described fields itself. A list or a map has the fields of its elements.

# The fields of every Kubernetes object.
object: &object
  apiVersion: The API group and version of the object.
  kind: The type of the object.
  metadata:
    _: The object's name, namespace, labels and annotations.
    annotations: Data for tools, which selectors do not read.
    creationTimestamp: When the object was created. The API server sets it.
    deletionGracePeriodSeconds: The time allowed for deletion. The API server sets it.
    deletionTimestamp: When deletion was requested. The API server sets it.
    finalizers: Keys that controllers must remove before the object is deleted.
    generateName: The prefix of a generated name, if `name` is absent.
    generation: The number of the current spec. The API server sets it.
    labels: Keys and values that selectors match.
    managedFields: Which client owns each field. The API server sets it.
    name: Unique among the objects of this kind in the namespace.
    namespace: The object's namespace. A cluster-scoped object has none.
    ownerReferences:
      _: The owners. The object is deleted after the last of them.
      apiVersion: The owner's API group and version.
      blockOwnerDeletion: Whether a foreground deletion of the owner waits for this object.
      controller: Whether the owner manages this object.
      kind: The owner's kind.
      name: The owner's name.
      uid: The owner's unique id.
    resourceVersion: The stored version. The API server sets it.
    selfLink: Obsolete.
    uid: The object's unique id. The API server sets it.

groups:
  mcpg.dev:
    MCPGCluster:
      <<: *object
      _: The backend through which the replicas of a gateway share state. Cluster-scoped.
      status: &status The state that the operator observed. A manifest cannot set it.
      spec:
        _: The backend, and how to connect to it.
        backend: The type of backend. `single_node` shares no state. Current releases reject `consul` and `etcd`.
        config: The backend's connection settings, without nested objects. Required unless `backend` is `single_node`.
        credentialRefs:
          _: Credentials from Secrets, which `config` refers to by name.
          key: The key in the Secret.
          name: The name by which `config` refers to the credential.
          secretName: &secretName The name of the Secret.
        managed:
          _: Makes the operator run NATS as the backend. It excludes `config` and other backends.
          image: The NATS container image.
          replicas: The number of NATS pods.
          resources: &resources
            _: The CPU and memory of each pod.
            limits: The maximum of each resource, such as `memory` or `cpu`.
            requests: The amount of each resource to reserve. It must not exceed the limit.
          storage:
            _: The persistent volume of each NATS pod.
            size: The capacity, such as `1Gi`.
            storageClassName: The name of the StorageClass.
          tls:
            _: The TLS certificate of NATS.
            issuerRef:
              _: The cert-manager issuer of the certificate.
              group: The issuer's API group.
              kind: The issuer's kind, such as `ClusterIssuer`.
              name: The issuer's name.
        pluginRef:
          _: The plugin that implements the backend. Its id must be `dev.mcpg.cluster.<backend>`.
          name: &pluginName The name of the MCPGPlugin.

    MCPGGateway:
      <<: *object
      _: A deployment of the gateway, which serves tools to MCP clients.
      status: *status
      spec:
        _: The gateway's config, and how it is deployed.
        acceptedRouteNamespaces: The other namespaces whose routes this gateway accepts. Removing one opens the tools of its routes to every verified caller.
        autoscaling:
          _: Scales the gateway with a HorizontalPodAutoscaler.
          enabled: Whether to autoscale.
          maxReplicas: The maximum number of pods, by default `replicas`. The tenant's replica quota applies to it.
          metrics:
            _: The metrics to scale by, as in a HorizontalPodAutoscaler.
            external: A metric from outside the cluster, for the type `External`.
            object: A metric of one object, for the type `Object`.
            pods: A metric of each pod, for the type `Pods`.
            resource: The use of CPU or memory, for the type `Resource`.
            type: Selects the field that defines the metric.
          minReplicas: The minimum number of pods.
        cloud:
          _: Publishes the gateway through the shared edge proxy. It excludes `ingress`.
          canonicalUrl: The gateway's canonical public URL. No gateway in another namespace may use its host.
          customDomains: Further host names that reach the gateway.
          externalUrl: The URL that clients connect to, `https://<instanceSlug>.<domain>/mcp`.
          instanceSlug: The DNS label of this gateway at the edge proxy. It must be unique.
          orgSlug: The DNS label of the organization.
        clusterRef:
          _: The backend through which replicas share state. It replaces `config.cluster`.
          name: The name of the MCPGCluster.
        config: The gateway's own config, with keys in snake case. It defines tools, federations, access rules and inline plugins.
        envFromSecrets:
          _: &envFromSecrets Secrets whose keys become environment variables.
          name: The name of the Secret. Its `MCPG_*` keys override `config`, so a tenant's gateway may not use one.
        image:
          _: The gateway's container image.
          pullPolicy: When a node pulls the image.
          repository: The image without its tag. The default is MCPG's gateway. A tenant's must be under `trustedRegistries`.
          tag: The image's tag, without a digest.
        imagePullSecrets: &imagePullSecrets
          _: Secrets with the registry credentials for the image.
          name: *secretName
        ingress:
          _: Publishes the gateway through an Ingress. It excludes `cloud`.
          annotations: The annotations of the Ingress.
          hosts:
            _: The hosts that reach the gateway. At least one is required.
            host: The host name.
            paths:
              _: The URL paths of this host. At least one is required.
              path: The URL path.
              pathType: How `path` matches, as `Prefix`, `Exact` or `ImplementationSpecific`.
          ingressClassName: The name of the IngressClass.
          tls:
            _: The TLS certificates of the hosts.
            hosts: The host names in the certificate.
            secretName: The name of the Secret with the certificate and its key.
        monitoring:
          _: Objects for the Prometheus Operator.
          prometheusRule:
            _: Alerts about the gateway.
            enabled: Whether to request a PrometheusRule.
            severity: The severity label of the alerts.
          serviceMonitor:
            _: How Prometheus scrapes the gateway's metrics.
            enabled: Whether to request a ServiceMonitor.
            interval: The time between scrapes, such as `30s`.
            labels: The labels by which Prometheus selects the ServiceMonitor.
            scrapeTimeout: The timeout of a scrape, such as `10s`.
        networkPolicy:
          _: Restricts the network traffic of the gateway's pods.
          enabled: Whether to request a NetworkPolicy.
          extraEgressTo: Further destinations that the pods may connect to.
          extraIngressFrom: Further sources that may connect to the pods.
        pluginSetRef:
          _: The plugins to load. While the set is ready, it replaces the inline plugins in `config`.
          name: The name of an MCPGPluginSet in this namespace.
        podAnnotations: Annotations for the gateway's pods.
        podDisruptionBudget:
          _: Limits how many pods can be evicted at once. Set only one of the two thresholds.
          enabled: Whether to create a PodDisruptionBudget.
          maxUnavailable: The number or percentage of pods that may be unavailable.
          minAvailable: The number or percentage of pods that must stay available.
        podLabels: Labels for the gateway's pods.
        probes:
          _: The health checks of the gateway's container.
          liveness: &probe
            _: Restarts the container if it fails.
            failureThreshold: The number of consecutive failures after which the probe fails.
            initialDelaySeconds: The delay before the first request.
            path: The HTTP path to request.
            periodSeconds: The time between requests.
            successThreshold: The number of consecutive successes after which the probe passes. Only `readiness` can have more than 1.
            timeoutSeconds: The timeout of a request.
          readiness:
            <<: *probe
            _: Stops traffic to the pod while it fails.
          startup:
            <<: *probe
            _: Delays the other probes until it passes.
        replicas: The number of pods, which the tenant's `maxReplicasPerGateway` limits. Several pods need `clusterRef` to share state.
        resources: *resources
        revocationListRef:
          _: The revocation list to enforce. The default is `cluster-default`, and a tenant's gateway may use no other.
          name: The name of the MCPGRevocationList.
        scheduling:
          _: Which nodes run the gateway's pods.
          affinity: The node and pod affinity, as in a Pod.
          nodeSelector: The labels that a node must have.
          priorityClassName: The name of the PriorityClass.
          terminationGracePeriodSeconds: The time that a pod has to shut down.
          tolerations: The taints that the pods tolerate, as in a Pod.
          topologySpreadConstraints:
            _: Spreads the pods over zones or nodes.
            labelSelectorMatchLabels: The labels of the pods to count.
            maxSkew: The maximum difference between the pod counts of two domains.
            topologyKey: The node label whose values are the domains.
            whenUnsatisfiable: Either `DoNotSchedule` or `ScheduleAnyway`.
        secretMounts:
          _: Secrets to mount as files.
          mountPath: The directory in the container. A tenant's gateway may not use a system directory or one of MCPG's.
          name: *secretName
        service:
          _: The Service of the gateway.
          annotations: The annotations of the Service.
          port: The port of the Service. The default is 8787.
          type: The type of the Service. The default is `ClusterIP`.
        workloadIdentity:
          _: The identity with which the pods call other services. Set at most one provider.
          aws:
            _: An identity in AWS.
            iamRoleArn: The ARN of the IAM role.
          azure:
            _: An identity in Azure.
            clientId: The client id of the identity.
          gcp:
            _: An identity in Google Cloud.
            googleServiceAccount: The email address of the service account.
          spiffe:
            _: A SPIFFE identity.
            svid: The SVID of the workload.
            trustDomain: The trust domain of the identity.

    MCPGPlugin:
      <<: *object
      _: A signed plugin artifact that plugin sets can load. Cluster-scoped.
      status: *status
      spec:
        _: The plugin's identity, its artifact, and how that is verified.
        oci:
          _: The OCI artifact to pull.
          image: The reference, with a registry and a tag or digest. Without `cosignIdentity`, it needs a digest.
          mirrorRef:
            _: The mirror to pull through. The setting `airGapped` requires one.
            name: The name of the MCPGPluginMirror.
          pullSecretRef:
            _: The credentials for the registry.
            name: *secretName
        pluginClass: The interface that the plugin implements.
        pluginId: The id in reverse-DNS form, such as `com.example.redactor`. Sets, allowlists and chains refer to it.
        trust:
          _: How the artifact is verified before it is loaded.
          cosignIdentity: &cosignIdentity
            _: The signer that a keyless cosign signature must have.
            certificateIdentityRegexp: A regular expression for the signer. Anchor each alternative with `^` and `$`.
            oidcIssuer: The URL of the OIDC provider that authenticated the signer.
          signingKeyRef:
            _: The public key that verifies the plugin's signature.
            key: The key in the Secret.
            secretName: *secretName
          slsaProvenance:
            _: The SLSA provenance that the artifact must have.
            configMapName: The name of the ConfigMap with the provenance.
            sourceTag: The Git tag that the artifact must be built from.
            sourceUri: The repository that the artifact must be built from.
        version: The plugin's version, which must agree with the tag of `oci.image`.

    MCPGPluginMirror:
      <<: *object
      _: A registry in the cluster that replaces an upstream one for plugin pulls. Cluster-scoped.
      status: *status
      spec:
        _: Which references are rewritten, and to what.
        auth:
          _: The credentials for the mirror.
          secretRef:
            _: The Secret with the credentials.
            key: The key in the Secret.
            secretName: *secretName
        endpoint:
          _: Where the mirror is served.
          insecure: Whether to connect without verified TLS.
          service:
            _: The Service of the mirror.
            name: The name of the Service.
            namespace: The namespace of the Service.
            pathPrefix: The repository path that replaces `upstream.namespace`.
            port: The port of the Service.
        resyncInterval: The time between reconciliations of the mirror.
        upstream:
          _: The prefix of the references that the mirror serves.
          namespace: The repository path in the upstream registry.
          registry: The host of the upstream registry, such as `ghcr.io`.

    MCPGPluginSet:
      <<: *object
      _: The plugins that a gateway in this namespace loads, with their config and capabilities.
      status: *status
      spec:
        _: The plugins, and what each may do.
        capabilityGrants: The capabilities that each plugin is granted, by the `id` of its entry.
        entries:
          _: The plugins. The tenant's `allowedPlugins` must match each, even a disabled one.
          config: The plugin's own config.
          enabled: Whether the gateway loads the plugin.
          enforce: Whether the plugin's decisions are enforced.
          id: The `pluginId` of the plugin. It must be unique in the set.
          pluginRef:
            _: The plugin to load.
            name: *pluginName

    MCPGRevocationList:
      <<: *object
      _: The plugin artifacts that must not be loaded. Only the list `cluster-default` marks plugins as revoked. Cluster-scoped.
      status: *status
      spec:
        _: The revocations, and the version of their format.
        issuedAt: When the list was issued, in RFC 3339.
        revocations:
          _: The revoked artifacts. Removing one lets it load again.
          artifactSha256: The SHA-256 of the plugin's bytes, as 64 hexadecimal digits. The digest of its OCI manifest revokes nothing.
          reason: Why the artifact is revoked.
          revokedAt: When it was revoked, in RFC 3339.
        version: The version of the format, which must be 1.

    MCPGRoute:
      <<: *object
      _: Restricts tools of a gateway to the callers of one tenant.
      status: *status
      spec:
        _: The gateway, the tools and the tenant.
        attributes: The key `tenant` names the tenant whose callers can use the tools. Without it, every verified caller can.
        auditChain: The ids of the audit plugins, which the gateway must load.
        gatewayRef:
          _: The gateway that serves the tools. One in another namespace must list this one in `acceptedRouteNamespaces`.
          name: The name of the MCPGGateway.
          namespace: The gateway's namespace. The default is that of the route.
        identityChain: The ids of the identity plugins, which the gateway must load.
        match:
          _: What the route applies to.
          tools:
            _: The tools to restrict. A tool that no route lists is open to the verified callers of every tenant.
            id: The exact name of the tool, without wildcards.
        policyChain: The ids of the policy plugins, which the gateway must load.

    MCPGServer:
      <<: *object
      _: An MCP server that the operator runs, and whose tools a gateway can serve.
      status: *status
      spec:
        _: The server's container, and its gateway.
        env: Environment variables, by name.
        envFromSecrets: *envFromSecrets
        federate:
          _: Makes a gateway serve the tools of this server.
          auth: How the gateway authenticates to the server.
          gatewayRef:
            _: The gateway, which must be in this namespace.
            name: The name of the MCPGGateway.
          governance: Who can call the tools. A route that lists a tool overrides it.
          import: Whether the gateway imports the server's `tools`, `resources`, `resource_templates` and `prompts`.
          name: The name of the federation, which must be unique on the gateway. The default is the server's name.
          toolPrefix: The prefix of the tools' names on the gateway. The default is the federation's name and a dot.
        image: The container image. With `verify`, it needs a digest.
        imagePullSecrets: *imagePullSecrets
        path: The HTTP path of the MCP endpoint. The default is `/mcp`.
        port: The port that the server listens on. The default is 8080.
        replicas: The number of pods. The default is 1.
        resources: *resources
        serviceAccountName: The ServiceAccount of the pods.
        verify:
          _: Verifies the signature of the image.
          cosignIdentity: *cosignIdentity

    MCPGTenant:
      <<: *object
      _: A team's namespaces, with the plugins and the quotas that apply in them. Cluster-scoped.
      status: *status
      spec:
        _: What the tenant owns, and its limits.
        allowedPlugins:
          _: The plugins that the tenant may load. One item must match. An empty list allows none.
          name: The name or the id of an MCPGPlugin, or `*` for all. No other wildcard is supported.
          registryPrefix: The start of the allowed image references. End it with `/`.
        identityAttribute:
          _: The attribute that identifies the tenant's callers.
          key: The name of the attribute. Routes read `tenant`.
          value: The value that the tenant's callers have, and that its routes must name.
        namespaces: The namespaces that the tenant owns. No other tenant may list them.
        quotas:
          _: The tenant's limits. One that is absent is unlimited.
          maxGateways: The maximum number of gateways in each namespace.
          maxPluginSets: The maximum number of plugin sets in each namespace.
          maxReplicasPerGateway: The maximum number of pods of a gateway, including autoscaling.
          maxRoutes: The maximum number of routes in each namespace.

# The top-level keys of the files below are described in their definitions.
settings:
  _: The settings of the policy modules, the CLI and the playground.
  exceptions:
    rule: The id of the rule to waive.
    kind: The object's kind. If it is omitted, every kind matches.
    namespace: The object's namespace. If it is omitted, only cluster-scoped objects match.
    name: The object's name. If it is omitted, every name matches.
    reason: Why the rule is waived. Every warning includes it.
    until: When the exception expires, in RFC 3339. If it is omitted, it does not expire.
    violation:
      _: Limits the exception to one violation. `mcpg-policy waive` writes it.
      summary: The finding, for readers. It has no effect.
      fingerprint: The hash of the violating values.
      max: The greatest covered value, such as a number of replicas.
      members: The hashes of the covered members of a set, such as tools or grants.
      restriction: The hash of a restriction that must remain, such as a route's tenant.
  variables: &variables
    name: The name after `variables.` in later expressions.
    expression: The value, in CEL.
  validations: &validations
    expression: The condition, in CEL. The validation fails unless it is true.
    message: The message of the finding. The default is the expression.
    messageExpression: Computes the message, in CEL. If it fails, `message` is used.
    reason: Ignored. It is accepted so that a validation can be copied from Kubernetes.
    id: The rule id, which must start with `custom.`. The default changes with the index of the validation.
    level: The level of the finding. The default is `deny`, or that of the policy's `validationActions`.
    kinds: The kinds to evaluate, such as `MCPGGateway` or `apps/Deployment`. The default is every kind.
    matchConditions: &matchConditions
      _: The evaluation is skipped if one of these is false.
      name: The name of the condition.
      expression: The condition, in CEL.
    fieldPath: The path of the finding, such as `spec.entries[0].id`.
  policies:
    name: A unique name, which is part of the default rule ids.
    matchConstraints: &matchResources
      _: The requests to evaluate.
      resourceRules: &resourceRules
        _: A request must match one of these rules.
        apiGroups: The API groups, or `*`. The core group is the empty string.
        apiVersions: The API versions, or `*`.
        operations: The operations of the request.
        resources: The resource names, such as `mcpggateways` or `pods/exec`, or `*`.
        resourceNames: The names of the objects. The default is every name.
        scope: The scope of the resource. The default is `*`.
      excludeResourceRules:
        <<: *resourceRules
        _: A request must match none of these rules.
      namespaceSelector: &labelSelector
        _: The labels that the object's Namespace must have.
        matchLabels: Each label must have this value.
        matchExpressions:
          _: Each of these must be true.
          key: The key of the label.
          operator: How the label is compared with `values`.
          values: The values for `In` and `NotIn`.
      objectSelector:
        <<: *labelSelector
        _: The labels that the object or the old object must have.
      matchPolicy: With `Equivalent`, the default, a rule also matches the other versions of its resources.
    matchResources:
      <<: *matchResources
      _: The binding's selection. A request must match both it and `matchConstraints`.
    matchConditions: *matchConditions
    failurePolicy: With `Ignore`, an expression that cannot be evaluated is not a finding. The default is `Fail`.
    validationActions: The default level of the validations is `deny` if this has `Deny`, and otherwise `warn`.
    params: Any value, which this policy's expressions read as `params`.
    variables:
      <<: *variables
      _: Named CEL expressions, for this policy.
    validations:
      <<: *validations
      _: The conditions that must be true of a request that this policy matches.
    auditAnnotations:
      _: Values to add to the audit annotations of the response.
      key: The key of the annotation.
      valueExpression: The value, in CEL. Null and the empty string add no annotation.

project:
  _: The project file, which configures the checks of one repository.
  clusters:
    paths: The files and directories at which the cluster starts. Without them, the entry applies to the discovered cluster of this name.
    context: Files with the cluster's current state.
    variables: The values of the variables that no source in the repository defines.

test:
  _: Policy tests, which `mcpg-policy test` runs. Paths are relative to the file.
  cases:
    name: The name of the case, which must be unique in the file.
    object: The object, or the path of a file with it. Without `oldObject`, the request is a CREATE.
    oldObject: The stored object, or the path of a file with it. With `object` the request is an UPDATE, and otherwise a DELETE.
    now: The time at which exceptions are tested for expiry, in RFC 3339. The default is the current time.
    userInfo:
      _: The user that expressions read as `request.userInfo`.
      username: The user's name.
      uid: The user's unique id.
      groups: The user's groups.
      extra: Further attributes of the user.
    expect:
      _: The rules that must report a finding.
      denied: The ids of exactly the rules that deny the request.
      warned: The ids of exactly the rules that warn. If it is omitted, warnings are not compared.
