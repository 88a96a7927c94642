# Generated from the declarations in src/ by `make generate`. Do not edit.
customRules:
  idPrefix: custom.
  identifiers:
    MCPGGateway: gateway
    MCPGTenant: tenant
    Namespace: namespaceObject
  module: custom-rules
  namespaceNameLabel: kubernetes.io/metadata.name
metadataGrowthThreshold: 4096
modules:
  certificates:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: Certificate
        group: cert-manager.io
        resource: certificates
        version: v1
      - kind: ClusterIssuer
        group: cert-manager.io
        resource: clusterissuers
        version: v1
      - kind: Issuer
        group: cert-manager.io
        resource: issuers
        version: v1
    deletionKinds: []
    failurePolicy: Fail
    kinds:
      - kind: Certificate
        group: cert-manager.io
        resource: certificates
        version: v1
      - kind: ClusterIssuer
        group: cert-manager.io
        resource: clusterissuers
        version: v1
      - kind: Issuer
        group: cert-manager.io
        resource: issuers
        version: v1
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: false
    readsLabels: false
  custom-rules:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
      - kind: Namespace
        group: ""
        resource: namespaces
        version: v1
    deletionKinds: []
    failurePolicy: Fail
    kinds: []
    matchesAnyKind: true
    metadataGrowthResources: []
    mutating: false
    readsLabels: true
  default-metadata:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources: []
    deletionKinds: []
    failurePolicy: Fail
    kinds: []
    matchesAnyKind: true
    metadataGrowthResources: []
    mutating: true
    readsLabels: true
  flux-sources:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: Kustomization
        group: kustomize.toolkit.fluxcd.io
        resource: kustomizations
        version: v1
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
    deletionKinds: []
    failurePolicy: Fail
    kinds:
      - kind: Bucket
        group: source.toolkit.fluxcd.io
        resource: buckets
        version: v1
      - kind: Bucket
        group: source.toolkit.fluxcd.io
        resource: buckets
        version: v1beta2
      - kind: FluxConfiguration
        group: kubernetesconfiguration.azure.com
        optional: true
        resource: fluxconfigurations
        version: v1api20241101
      - kind: FluxConfiguration
        group: kubernetesconfiguration.azure.com
        optional: true
        resource: fluxconfigurations
        version: v1api20230501
      - kind: GitRepository
        group: source.toolkit.fluxcd.io
        resource: gitrepositories
        version: v1
      - kind: GitRepository
        group: source.toolkit.fluxcd.io
        resource: gitrepositories
        version: v1beta2
      - kind: HelmRelease
        group: helm.toolkit.fluxcd.io
        resource: helmreleases
        version: v2
      - kind: HelmRelease
        group: helm.toolkit.fluxcd.io
        resource: helmreleases
        version: v2beta2
      - kind: HelmRelease
        group: helm.toolkit.fluxcd.io
        resource: helmreleases
        version: v2beta1
      - kind: HelmRepository
        group: source.toolkit.fluxcd.io
        resource: helmrepositories
        version: v1
      - kind: HelmRepository
        group: source.toolkit.fluxcd.io
        resource: helmrepositories
        version: v1beta2
      - kind: Kustomization
        group: kustomize.toolkit.fluxcd.io
        resource: kustomizations
        version: v1
      - kind: Kustomization
        group: kustomize.toolkit.fluxcd.io
        resource: kustomizations
        version: v1beta2
      - kind: OCIRepository
        group: source.toolkit.fluxcd.io
        resource: ocirepositories
        version: v1
      - kind: OCIRepository
        group: source.toolkit.fluxcd.io
        resource: ocirepositories
        version: v1beta2
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: false
    readsLabels: false
  gateway-spec:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGCluster
        group: mcpg.dev
        resource: mcpgclusters
        version: v1alpha1
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
      - kind: MCPGRevocationList
        group: mcpg.dev
        resource: mcpgrevocationlists
        version: v1alpha1
    deletionKinds: []
    failurePolicy: Fail
    kinds:
      - kind: MCPGCluster
        group: mcpg.dev
        resource: mcpgclusters
        version: v1alpha1
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGServer
        group: mcpg.dev
        resource: mcpgservers
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: false
    readsLabels: false
  mcpg-all:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGCluster
        group: mcpg.dev
        resource: mcpgclusters
        version: v1alpha1
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGPlugin
        group: mcpg.dev
        resource: mcpgplugins
        version: v1alpha1
      - kind: MCPGPluginMirror
        group: mcpg.dev
        resource: mcpgpluginmirrors
        version: v1alpha1
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
      - kind: MCPGRevocationList
        group: mcpg.dev
        resource: mcpgrevocationlists
        version: v1alpha1
      - kind: MCPGRoute
        group: mcpg.dev
        resource: mcpgroutes
        version: v1alpha1
      - kind: MCPGServer
        group: mcpg.dev
        resource: mcpgservers
        version: v1alpha1
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
    deletionKinds:
      - kind: MCPGRoute
        group: mcpg.dev
        resource: mcpgroutes
        version: v1alpha1
    failurePolicy: Fail
    kinds:
      - kind: MCPGCluster
        group: mcpg.dev
        resource: mcpgclusters
        version: v1alpha1
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGPlugin
        group: mcpg.dev
        resource: mcpgplugins
        version: v1alpha1
      - kind: MCPGPluginMirror
        group: mcpg.dev
        resource: mcpgpluginmirrors
        version: v1alpha1
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
      - kind: MCPGRoute
        group: mcpg.dev
        resource: mcpgroutes
        version: v1alpha1
      - kind: MCPGServer
        group: mcpg.dev
        resource: mcpgservers
        version: v1alpha1
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources:
      - mcpggateways
      - mcpgpluginsets
      - mcpgroutes
      - mcpgservers
    mutating: false
    readsLabels: false
  plugin-set:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGPlugin
        group: mcpg.dev
        resource: mcpgplugins
        version: v1alpha1
    deletionKinds: []
    failurePolicy: Fail
    kinds:
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: false
    readsLabels: false
  plugin-trust:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGPlugin
        group: mcpg.dev
        resource: mcpgplugins
        version: v1alpha1
      - kind: MCPGPluginMirror
        group: mcpg.dev
        resource: mcpgpluginmirrors
        version: v1alpha1
      - kind: MCPGRevocationList
        group: mcpg.dev
        resource: mcpgrevocationlists
        version: v1alpha1
    deletionKinds: []
    failurePolicy: Fail
    kinds:
      - kind: MCPGCluster
        group: mcpg.dev
        resource: mcpgclusters
        version: v1alpha1
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGPlugin
        group: mcpg.dev
        resource: mcpgplugins
        version: v1alpha1
      - kind: MCPGPluginMirror
        group: mcpg.dev
        resource: mcpgpluginmirrors
        version: v1alpha1
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
      - kind: MCPGServer
        group: mcpg.dev
        resource: mcpgservers
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: false
    readsLabels: false
  quota-caps:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
      - kind: MCPGRoute
        group: mcpg.dev
        resource: mcpgroutes
        version: v1alpha1
      - kind: MCPGServer
        group: mcpg.dev
        resource: mcpgservers
        version: v1alpha1
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
    deletionKinds: []
    failurePolicy: Fail
    kinds:
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
      - kind: MCPGRoute
        group: mcpg.dev
        resource: mcpgroutes
        version: v1alpha1
      - kind: MCPGServer
        group: mcpg.dev
        resource: mcpgservers
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources:
      - mcpggateways
      - mcpgpluginsets
      - mcpgroutes
      - mcpgservers
    mutating: false
    readsLabels: false
  revocation-format:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources: []
    deletionKinds: []
    failurePolicy: Ignore
    kinds:
      - kind: MCPGRevocationList
        group: mcpg.dev
        resource: mcpgrevocationlists
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: true
    readsLabels: false
  route-acceptance:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
      - kind: MCPGRoute
        group: mcpg.dev
        resource: mcpgroutes
        version: v1alpha1
      - kind: MCPGServer
        group: mcpg.dev
        resource: mcpgservers
        version: v1alpha1
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
    deletionKinds:
      - kind: MCPGRoute
        group: mcpg.dev
        resource: mcpgroutes
        version: v1alpha1
    failurePolicy: Fail
    kinds:
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGRoute
        group: mcpg.dev
        resource: mcpgroutes
        version: v1alpha1
      - kind: MCPGServer
        group: mcpg.dev
        resource: mcpgservers
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: false
    readsLabels: false
  tenant-allowlist:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGPlugin
        group: mcpg.dev
        resource: mcpgplugins
        version: v1alpha1
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
    deletionKinds: []
    failurePolicy: Fail
    kinds:
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: false
    readsLabels: false
  tenant-boundary:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
    deletionKinds: []
    failurePolicy: Fail
    kinds:
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: false
    readsLabels: false
  tenant-isolation:
    annotations:
      io.kubewarden.policy.category: Multi-tenancy
      io.kubewarden.policy.severity: medium
    contextAwareResources:
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGTenant
        group: mcpg.dev
        resource: mcpgtenants
        version: v1alpha1
    deletionKinds: []
    failurePolicy: Fail
    kinds:
      - kind: MCPGGateway
        group: mcpg.dev
        resource: mcpggateways
        version: v1alpha1
      - kind: MCPGPluginSet
        group: mcpg.dev
        resource: mcpgpluginsets
        version: v1alpha1
      - kind: MCPGRoute
        group: mcpg.dev
        resource: mcpgroutes
        version: v1alpha1
      - kind: MCPGServer
        group: mcpg.dev
        resource: mcpgservers
        version: v1alpha1
    matchesAnyKind: false
    metadataGrowthResources: []
    mutating: false
    readsLabels: false
reserved:
  mcpgrevocationlists.mcpg.dev: revocation-format
rules:
  azure.references.complete:
    - flux-sources
  azure.sourceKind.matchesBlock:
    - flux-sources
  bucket.endpoint.form:
    - flux-sources
  certificate.acme.commonNameListed:
    - certificates
  certificate.acme.solverMatches:
    - certificates
  certificate.additionalOutputFormats.unique:
    - certificates
  certificate.commonName.length:
    - certificates
  certificate.dnsNames.redundant:
    - certificates
  certificate.issuerRef.exists:
    - certificates
  certificate.issuerRef.group:
    - certificates
  certificate.issuerRef.name:
    - certificates
  certificate.keystore.password:
    - certificates
  certificate.keystore.profile:
    - certificates
  certificate.literalSubject.exclusive:
    - certificates
  certificate.nameConstraints.usable:
    - certificates
  certificate.names.format:
    - certificates
  certificate.names.required:
    - certificates
  certificate.privateKey.rotation:
    - certificates
  certificate.privateKey.size:
    - certificates
  certificate.renewal.policy:
    - certificates
  certificate.renewal.window:
    - certificates
  certificate.revisionHistoryLimit.positive:
    - certificates
  certificate.secretName.format:
    - certificates
  certificate.secretName.unique:
    - certificates
  certificate.secretTemplate.metadata:
    - certificates
  certificate.signatureAlgorithm.matchesKey:
    - certificates
  certificate.wildcard.needsDns01:
    - certificates
  cluster.backend.configRequired:
    - gateway-spec
    - mcpg-all
  cluster.backend.removed:
    - gateway-spec
    - mcpg-all
  cluster.config.credentials:
    - gateway-spec
    - mcpg-all
  cluster.config.kind:
    - gateway-spec
    - mcpg-all
  cluster.credentialRefs.name:
    - gateway-spec
    - mcpg-all
  cluster.credentialRefs.secretName:
    - gateway-spec
    - mcpg-all
  cluster.credentialRefs.uniqueName:
    - gateway-spec
    - mcpg-all
  cluster.managed.exclusive:
    - gateway-spec
    - mcpg-all
  cluster.pluginRef.usable:
    - plugin-trust
    - mcpg-all
  cluster.singleNode.noConfig:
    - gateway-spec
    - mcpg-all
  cluster.transport.insecure:
    - gateway-spec
    - mcpg-all
  gateway.autoscaling.metrics:
    - gateway-spec
    - mcpg-all
  gateway.autoscaling.range:
    - gateway-spec
    - mcpg-all
  gateway.cloud.canonicalUrl:
    - gateway-spec
    - mcpg-all
  gateway.cloud.customDomains:
    - gateway-spec
    - mcpg-all
  gateway.cloud.externalUrl:
    - gateway-spec
    - mcpg-all
  gateway.cloud.noIngress:
    - gateway-spec
    - mcpg-all
  gateway.cloud.slug:
    - gateway-spec
    - mcpg-all
  gateway.cloud.unique:
    - tenant-isolation
    - mcpg-all
  gateway.config.overridden:
    - gateway-spec
    - mcpg-all
  gateway.image.format:
    - gateway-spec
    - mcpg-all
  gateway.image.required:
    - gateway-spec
    - mcpg-all
  gateway.image.tag:
    - gateway-spec
    - mcpg-all
  gateway.ingress.host:
    - gateway-spec
    - mcpg-all
  gateway.ingress.hosts:
    - gateway-spec
    - mcpg-all
  gateway.ingress.ingressClassName:
    - gateway-spec
    - mcpg-all
  gateway.ingress.paths:
    - gateway-spec
    - mcpg-all
  gateway.ingress.unique:
    - tenant-isolation
    - mcpg-all
  gateway.monitoring.duration:
    - gateway-spec
    - mcpg-all
  gateway.name:
    - gateway-spec
    - mcpg-all
  gateway.pdb:
    - gateway-spec
    - mcpg-all
  gateway.plugins.allowlist:
    - tenant-allowlist
    - mcpg-all
  gateway.plugins.revoked:
    - plugin-trust
    - mcpg-all
  gateway.plugins.source:
    - tenant-allowlist
    - mcpg-all
  gateway.probes:
    - gateway-spec
    - mcpg-all
  gateway.refs.resolve:
    - gateway-spec
    - mcpg-all
  gateway.replicas.cluster:
    - gateway-spec
    - mcpg-all
  gateway.replicas.min:
    - gateway-spec
    - mcpg-all
  gateway.resources:
    - gateway-spec
    - mcpg-all
  gateway.routes.conflict:
    - route-acceptance
    - mcpg-all
  gateway.service:
    - gateway-spec
    - mcpg-all
  gateway.tenant.acceptedNamespaces:
    - tenant-isolation
    - mcpg-all
  gateway.tenant.environment:
    - tenant-isolation
    - mcpg-all
  gateway.tenant.image:
    - tenant-isolation
    - mcpg-all
  gateway.tenant.pluginTrust:
    - tenant-isolation
    - mcpg-all
  gateway.tenant.revocationList:
    - tenant-isolation
    - mcpg-all
  gateway.tenant.secretMounts:
    - tenant-isolation
    - mcpg-all
  gateway.tenant.sharedCluster:
    - tenant-isolation
    - mcpg-all
  gateway.workloadIdentity.oneOf:
    - gateway-spec
    - mcpg-all
  helmRelease.tenant.serviceAccount:
    - flux-sources
  helmRelease.tenant.sourceRef:
    - flux-sources
  issuer.acme.solverConfig:
    - certificates
  issuer.acme.solverType:
    - certificates
  issuer.azureDNS.identity:
    - certificates
  issuer.transport.verified:
    - certificates
  issuer.type.config:
    - certificates
  issuer.type.exactlyOne:
    - certificates
  kustomization.dependsOn.acyclic:
    - flux-sources
  kustomization.dependsOn.exists:
    - flux-sources
  kustomization.substitute.varName:
    - flux-sources
  kustomization.tenant.serviceAccount:
    - flux-sources
  kustomization.tenant.sourceRef:
    - flux-sources
  metadata.annotations.default:
    - default-metadata
  metadata.annotations.size:
    - default-metadata
  metadata.labels.default:
    - default-metadata
  metadata.ownership.claimed:
    - default-metadata
  metadata.scope.topLevel:
    - default-metadata
  metadata.settings.keySyntax:
    - default-metadata
  metadata.settings.valueSyntax:
    - default-metadata
  namespace.size:
    - quota-caps
    - mcpg-all
  namespace.unowned:
    - tenant-isolation
    - mcpg-all
  object.size:
    - quota-caps
    - mcpg-all
  object.unknownVersion:
    - tenant-allowlist
    - route-acceptance
    - quota-caps
    - revocation-format
    - tenant-boundary
    - plugin-trust
    - plugin-set
    - gateway-spec
    - tenant-isolation
    - mcpg-all
    - certificates
    - flux-sources
  oci.reference.wellFormed:
    - flux-sources
  oci.verify.identityAnchored:
    - flux-sources
  oci.verify.identityRequired:
    - flux-sources
  oci.verify.usable:
    - flux-sources
  plugin.airGap:
    - plugin-trust
    - mcpg-all
  plugin.cosign.alternation:
    - plugin-trust
    - mcpg-all
  plugin.cosign.anchoredRegexp:
    - plugin-trust
    - mcpg-all
  plugin.cosign.oidcIssuer:
    - plugin-trust
    - mcpg-all
  plugin.cosign.regexpNonEmpty:
    - plugin-trust
    - mcpg-all
  plugin.labelSafe:
    - plugin-trust
    - mcpg-all
  plugin.mirrorRef.resolves:
    - plugin-trust
    - mcpg-all
  plugin.oci.image.format:
    - plugin-trust
    - mcpg-all
  plugin.oci.image.nonEmpty:
    - plugin-trust
    - mcpg-all
  plugin.oci.image.registry:
    - plugin-trust
    - mcpg-all
  plugin.oci.image.tagOrDigest:
    - plugin-trust
    - mcpg-all
  plugin.pluginClass.known:
    - plugin-trust
    - mcpg-all
  plugin.pluginId.nonEmpty:
    - plugin-trust
    - mcpg-all
  plugin.pluginId.reverseDns:
    - plugin-trust
    - mcpg-all
  plugin.revocation.manifestDigest:
    - plugin-trust
    - mcpg-all
  plugin.slsa.configMapName:
    - plugin-trust
    - mcpg-all
  plugin.slsa.sourceTag:
    - plugin-trust
    - mcpg-all
  plugin.slsa.sourceUri:
    - plugin-trust
    - mcpg-all
  plugin.trust.anchor:
    - plugin-trust
    - mcpg-all
  plugin.trust.signingKeyRef.key:
    - plugin-trust
    - mcpg-all
  plugin.trust.signingKeyRef.required:
    - plugin-trust
    - mcpg-all
  plugin.version.matchesTag:
    - plugin-trust
    - mcpg-all
  plugin.version.nonEmpty:
    - plugin-trust
    - mcpg-all
  pluginMirror.auth.secretName:
    - plugin-trust
    - mcpg-all
  pluginMirror.endpoint.service.name:
    - plugin-trust
    - mcpg-all
  pluginMirror.endpoint.service.namespace:
    - plugin-trust
    - mcpg-all
  pluginMirror.endpoint.service.port:
    - plugin-trust
    - mcpg-all
  pluginMirror.format:
    - plugin-trust
    - mcpg-all
  pluginMirror.upstream.namespace:
    - plugin-trust
    - mcpg-all
  pluginMirror.upstream.registry:
    - plugin-trust
    - mcpg-all
  pluginMirror.upstream.registryHost:
    - plugin-trust
    - mcpg-all
  pluginSet.allowlist:
    - tenant-allowlist
    - mcpg-all
  pluginSet.allowlist.loosePrefix:
    - tenant-allowlist
    - mcpg-all
  pluginSet.capabilityGrants.empty:
    - plugin-set
    - mcpg-all
  pluginSet.capabilityGrants.known:
    - plugin-set
    - mcpg-all
  pluginSet.capabilityGrants.subset:
    - plugin-set
    - mcpg-all
  pluginSet.capabilityGrants.unknownId:
    - plugin-set
    - mcpg-all
  pluginSet.entries.id.nonEmpty:
    - plugin-set
    - mcpg-all
  pluginSet.entries.id.reverseDns:
    - plugin-set
    - mcpg-all
  pluginSet.entries.idMatches:
    - plugin-set
    - mcpg-all
  pluginSet.entries.nonEmpty:
    - plugin-set
    - mcpg-all
  pluginSet.entries.pluginExists:
    - plugin-set
    - mcpg-all
  pluginSet.entries.pluginRef.name:
    - plugin-set
    - mcpg-all
  pluginSet.entries.revoked:
    - plugin-trust
    - mcpg-all
  pluginSet.entries.uniqueId:
    - plugin-set
    - mcpg-all
  pluginSet.entries.volumeName:
    - plugin-set
    - mcpg-all
  quota.gateways:
    - quota-caps
    - mcpg-all
  quota.pluginSets:
    - quota-caps
    - mcpg-all
  quota.replicas:
    - quota-caps
    - mcpg-all
  quota.routes:
    - quota-caps
    - mcpg-all
  revocationList.name:
    - revocation-format
  revocationList.noDuplicates:
    - revocation-format
  revocationList.normalize:
    - revocation-format
  revocationList.reason:
    - revocation-format
  revocationList.removed:
    - revocation-format
  revocationList.sha256:
    - revocation-format
  revocationList.size:
    - revocation-format
  revocationList.timestamp:
    - revocation-format
  revocationList.version:
    - revocation-format
  route.chain.inPluginSet:
    - route-acceptance
    - mcpg-all
  route.chain.nonEmptyId:
    - route-acceptance
    - mcpg-all
  route.chain.unverified:
    - route-acceptance
    - mcpg-all
  route.gateway.accepts:
    - route-acceptance
    - mcpg-all
  route.gateway.exists:
    - route-acceptance
    - mcpg-all
  route.gatewayRef.name:
    - route-acceptance
    - mcpg-all
  route.gatewayRef.namespace:
    - route-acceptance
    - mcpg-all
  route.match.tools.id:
    - route-acceptance
    - mcpg-all
  route.match.tools.idFormat:
    - route-acceptance
    - mcpg-all
  route.match.tools.nonEmpty:
    - route-acceptance
    - mcpg-all
  route.match.tools.uniqueId:
    - route-acceptance
    - mcpg-all
  route.tenant.foreignIdentity:
    - route-acceptance
    - mcpg-all
  route.tenant.format:
    - route-acceptance
    - mcpg-all
  route.tenant.matchesOwner:
    - route-acceptance
    - mcpg-all
  route.tenant.required:
    - route-acceptance
    - mcpg-all
  route.tenant.unset:
    - route-acceptance
    - mcpg-all
  route.tools.claimed:
    - route-acceptance
    - mcpg-all
  route.tools.exposed:
    - route-acceptance
    - mcpg-all
  route.tools.overridesRule:
    - route-acceptance
    - mcpg-all
  route.tools.owner:
    - route-acceptance
    - mcpg-all
  route.tools.served:
    - route-acceptance
    - mcpg-all
  route.tools.staticBinding:
    - route-acceptance
    - mcpg-all
  server.cosign.anchoredRegexp:
    - plugin-trust
    - mcpg-all
  server.cosign.identity:
    - plugin-trust
    - mcpg-all
  server.federate.bootable:
    - gateway-spec
    - mcpg-all
  server.federate.gatewayExists:
    - route-acceptance
    - mcpg-all
  server.federate.gatewayRef.name:
    - gateway-spec
    - mcpg-all
  server.federate.name:
    - gateway-spec
    - mcpg-all
  server.federate.nameTaken:
    - route-acceptance
    - mcpg-all
  server.federate.objects:
    - gateway-spec
    - mcpg-all
  server.federate.toolPrefix:
    - route-acceptance
    - mcpg-all
  server.image.format:
    - plugin-trust
    - mcpg-all
  server.image.nonEmpty:
    - plugin-trust
    - mcpg-all
  server.image.pinned:
    - plugin-trust
    - mcpg-all
  server.name:
    - gateway-spec
    - mcpg-all
  server.name.collision:
    - route-acceptance
    - mcpg-all
  server.port:
    - gateway-spec
    - mcpg-all
  server.replicas.min:
    - gateway-spec
    - mcpg-all
  server.resources:
    - gateway-spec
    - mcpg-all
  server.verify.digest:
    - plugin-trust
    - mcpg-all
  source.ref.explicit:
    - flux-sources
  source.transport.secure:
    - flux-sources
  source.url.format:
    - flux-sources
  source.url.noCredentials:
    - flux-sources
  tenant.allowedPlugins.matcher:
    - tenant-boundary
    - mcpg-all
  tenant.allowedPlugins.pattern:
    - tenant-boundary
    - mcpg-all
  tenant.identityAttribute.key:
    - tenant-boundary
    - mcpg-all
  tenant.identityAttribute.unique:
    - tenant-boundary
    - mcpg-all
  tenant.identityAttribute.value:
    - tenant-boundary
    - mcpg-all
  tenant.namespaces.exclusive:
    - tenant-boundary
    - mcpg-all
  tenant.namespaces.format:
    - tenant-boundary
    - mcpg-all
  tenant.namespaces.nonEmpty:
    - tenant-boundary
    - mcpg-all
  tenant.namespaces.nonEmptyEntry:
    - tenant-boundary
    - mcpg-all
  tenant.namespaces.unique:
    - tenant-boundary
    - mcpg-all
  tenant.quotas.nonNegative:
    - tenant-boundary
    - mcpg-all
settings:
  airGapped:
    appliesWhenEmpty: false
    modules:
      - plugin-trust
      - mcpg-all
  annotations:
    appliesWhenEmpty: false
    modules:
      - default-metadata
  labels:
    appliesWhenEmpty: false
    modules:
      - default-metadata
  params:
    appliesWhenEmpty: false
    modules:
      - custom-rules
  platformNamespaces:
    appliesWhenEmpty: true
    modules:
      - tenant-isolation
      - mcpg-all
  policies:
    appliesWhenEmpty: false
    modules:
      - custom-rules
  requiredCapabilities:
    appliesWhenEmpty: false
    modules:
      - plugin-set
      - mcpg-all
  sharedTools:
    appliesWhenEmpty: false
    modules:
      - route-acceptance
      - mcpg-all
  toolOwners:
    appliesWhenEmpty: false
    modules:
      - route-acceptance
      - mcpg-all
  trustedRegistries:
    appliesWhenEmpty: true
    modules:
      - tenant-allowlist
      - tenant-isolation
      - mcpg-all
  validations:
    appliesWhenEmpty: false
    modules:
      - custom-rules
  variables:
    appliesWhenEmpty: false
    modules:
      - custom-rules
tenantApiGroup: mcpg.dev
