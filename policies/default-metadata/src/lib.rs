//! Exports the `default-metadata` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(default_metadata);
