//! Exports the `plugin-set` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(plugin_set);
