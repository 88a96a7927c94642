# Accessors for a gateway's free-form `spec.config`.
package config

plugins(gateway) := gateway.spec.config.plugins if is_array(gateway.spec.config.plugins)

else := object.get(gateway.spec.config, ["plugins", "entries"], [])

plugin_id(entry) := object.get(entry, "ref", object.get(entry, "id", ""))

federations(gateway) := object.get(gateway.spec.config, ["mcp", "federations"], [])

tool_prefix(federation) := object.get(federation, ["naming", "tool_prefix"], "")

has_access_condition(federation) if trim_space(federation.governance.allow_if) != ""

has_access_condition(federation) if count(federation.governance.required_scopes) > 0
