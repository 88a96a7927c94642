//! Exports the `plugin-trust` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(plugin_trust);
