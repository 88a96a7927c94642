import { useState } from "preact/hooks";

/** A list with at most this many items has no filter field. */
const MAX_UNFILTERED_ITEMS = 12;

/** Returns the filter field of a list with `itemCount` items, and its query. A short list has no field and no query. */
export function useListFilter(itemCount: number, { label, placeholder }: { label: string; placeholder: string }) {
  const [query, setQuery] = useState("");
  if (itemCount <= MAX_UNFILTERED_ITEMS) return { query: "", filterField: null };
  const filterField = (
    <input
      type="search"
      class="list-filter"
      aria-label={label}
      placeholder={placeholder}
      value={query}
      onInput={(event) => setQuery(event.currentTarget.value)}
    />
  );
  return { query, filterField };
}
