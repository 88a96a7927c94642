//! Exports the `tenant-allowlist` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(tenant_allowlist);
