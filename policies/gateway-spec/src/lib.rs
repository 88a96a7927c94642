//! Exports the `gateway-spec` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(gateway_spec);
