//! The `gateway-spec` module: gateways, servers and MCPGClusters that would be admitted and then fail to run.

mod cloud;
mod cluster_backend;
mod federation;
mod image;
mod ingress;
mod monitoring;
mod probes;
mod references;
mod resources;
mod scaling;
mod service;
mod workload_identity;

use super::fixtures::MCPG_FIXTURES;
use crate::engine::{Module, ModuleMetadata, collect_rules};

collect_rules!(
    cloud,
    cluster_backend,
    federation,
    image,
    ingress,
    references,
    resources,
    probes,
    monitoring,
    workload_identity,
    scaling,
    service
);

pub static MODULE: Module = Module { checks: CHECKS, ..Module::new("gateway-spec") };

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Gateway, server and cluster specs",
    summary: "Denies gateways, servers and coordination backends that would be stored and then fail to run.",
    notes: "A gateway's *maximum replica count* is `replicas`, or with autoscaling enabled the greater of \
            `maxReplicas` (by default `replicas`) and `minReplicas`.",
    rules: RULES,
    fixtures: MCPG_FIXTURES,
};
