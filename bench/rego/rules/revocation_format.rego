package revocation_format

import data.cluster
import data.lib

lists := cluster.subjects("MCPGRevocationList")

hashes := [normalized_hashes(list) | some list in lists]

normalized_hashes(list) := [lower(trim_space(entry.artifactSha256)) | some entry in list.spec.revocations]

is_sha256(hash) if {
	count(hash) == 64
	trim_left(hash, "0123456789abcdef") == ""
}

is_timestamp(value) if regex.match(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$`, value)

findings contains lib.finding("revocationList.normalize", lists[list_index], i, ["write it as", hash]) if {
	hash := hashes[list_index][i]
	hash != lists[list_index].spec.revocations[i].artifactSha256
}

findings contains lib.finding("revocationList.sha256", lists[list_index], i, [hash, "is not a SHA-256"]) if {
	hash := hashes[list_index][i]
	not is_sha256(hash)
}

findings contains lib.finding("revocationList.noDuplicates", lists[list_index], i, [hash, "is listed twice"]) if {
	some list_index, list_hashes in hashes
	count({hash | some hash in list_hashes}) < count(list_hashes)
	sorted := sort(list_hashes)
	some i, hash in sorted
	hash == sorted[i + 1]
}

findings contains lib.finding("revocationList.reason", list, i, ["the reason is blank"]) if {
	some list in lists
	some i, entry in list.spec.revocations
	lib.is_blank(lib.string_or_empty(entry, "reason"))
}

findings contains lib.finding("revocationList.timestamp", list, i, [time, "is not an RFC 3339 time"]) if {
	some list in lists
	time := list.spec.revocations[i].revokedAt
	not is_timestamp(time)
}

findings contains lib.finding("revocationList.timestamp", list, -1, [time, "is not an RFC 3339 time"]) if {
	some list in lists
	time := list.spec.issuedAt
	not is_timestamp(time)
}

findings contains lib.finding("revocationList.version", list, 0, ["the version must be 1"]) if {
	some list in lists
	list.spec.version != 1
}

findings contains lib.finding("revocationList.name", list, 0, ["only cluster-default marks plugins"]) if {
	some list in lists
	list.metadata.name != "cluster-default"
}

findings contains lib.finding("revocationList.size", list, 0, ["the list is near its limit"]) if {
	some list in lists
	count(json.marshal(list)) > 921600
}

findings contains lib.finding("revocationList.removed", lists[list_index], 0, [hash, "is no longer revoked"]) if {
	cluster.old_object.spec
	some list_index, list_hashes in hashes
	some hash in ({hash | some hash in normalized_hashes(cluster.old_object)} - {hash | some hash in list_hashes})
	is_sha256(hash)
}
