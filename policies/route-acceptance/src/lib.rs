//! Exports the `route-acceptance` module as a Kubewarden policy.

mcpg_kubewarden::export_policy!(route_acceptance);
