//! Exports the `certificates` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(certificates);
