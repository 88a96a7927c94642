//! Exports the `tenant-boundary` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(tenant_boundary);
