//! Exports the `flux-sources` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(flux_sources);
