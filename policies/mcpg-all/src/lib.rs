//! Exports the `mcpg-all` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(mcpg_all);
