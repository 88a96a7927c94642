/** Returns whether every word of `query` is in one of `fields`, ignoring case. */
export function matchesQuery(fields: (string | null | undefined)[], query: string) {
  const text = fields.join(" ").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
