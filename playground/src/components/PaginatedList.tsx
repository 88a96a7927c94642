import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const DEFAULT_PAGE_SIZE = 60;

interface Props<T> {
  items: T[];
  class: string;
  label: string;
  pageSize?: number;
  children: (item: T) => ComponentChildren;
}

/** A list that renders `pageSize` more items on each request, so that thousands of items do not slow down typing. */
export function PaginatedList<T>({ items, class: className, label, pageSize = DEFAULT_PAGE_SIZE, children }: Props<T>) {
  const [visibleCount, setVisibleCount] = useState(pageSize);
  const list = useRef<HTMLUListElement>(null);
  // "Show more" moves or disappears, so continue at the first item that it added.
  useLayoutEffect(() => {
    if (visibleCount > pageSize) list.current?.children[visibleCount - pageSize]?.querySelector("button")?.focus();
  }, [visibleCount]);
  return (
    <ul ref={list} class={className} aria-label={label}>
      {items.slice(0, visibleCount).map((item, index) => (
        <li key={index}>{children(item)}</li>
      ))}
      {items.length > visibleCount && (
        <li class="show-more">
          <button class="button" onClick={() => setVisibleCount(visibleCount + pageSize)}>
            Show more ({(items.length - visibleCount).toLocaleString("en")} remaining)
          </button>
        </li>
      )}
    </ul>
  );
}
