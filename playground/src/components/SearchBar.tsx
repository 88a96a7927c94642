import { formatCount } from "../util/format";

interface Props {
  label: string;
  placeholder: string;
  query: string;
  onChange: (query: string) => void;
  /** It is `undefined` until the items are loaded. */
  matchCount: number | undefined;
  itemNoun: string;
}

/** The search field of a dialog, and the number of items that match `query`. */
export function SearchBar({ label, placeholder, query, onChange, matchCount, itemNoun }: Props) {
  return (
    <div class="search">
      <input
        type="search"
        autofocus
        aria-label={label}
        placeholder={placeholder}
        value={query}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <span aria-live="polite">{matchCount !== undefined && formatCount(matchCount, itemNoun)}</span>
    </div>
  );
}
