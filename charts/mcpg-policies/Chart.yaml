# Generated from the declarations in src/ by `make generate`. Do not edit.
apiVersion: v2
name: mcpg-policies
appVersion: "0.1.0"
description: Kubewarden admission policies for multi-tenant MCPG gateway platforms, on a dedicated policy server
keywords:
  - kubewarden
  - mcpg
  - multi-tenancy
type: application
version: "0.1.0"
