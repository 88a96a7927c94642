//! Exports the `revocation-format` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(revocation_format);
