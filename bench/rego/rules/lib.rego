package lib

# Messages are joined with `concat`, because in Wasm `sprintf` is a call to the host.
finding(rule, subject, index, words) := {
	"rule": rule,
	"namespace": object.get(subject.metadata, "namespace", ""),
	"name": subject.metadata.name,
	"index": index,
	"message": concat(" ", words),
}

string_or_empty(parent, path) := object.get(parent, path, "")

is_blank(value) if trim_space(value) == ""

# `strings.any_prefix_match` would be a call to the host too.
starts_with_any(value, prefixes) if startswith(value, prefixes[_])
