//! Exports the `quota-caps` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(quota_caps);
