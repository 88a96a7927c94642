//! Exports the `tenant-isolation` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(tenant_isolation);
