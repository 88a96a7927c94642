//! Exports the `custom-rules` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(custom_rules, mcpg_cel::build_policy);
