//! Exports the `cluster-config` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(cluster_config);
