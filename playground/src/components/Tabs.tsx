import type { ComponentChildren } from "preact";

export interface Tab<Id> {
  id: Id;
  title: string;
  badge?: ComponentChildren;
}

interface Props<Id> {
  label: string;
  tabs: Tab<Id>[];
  activeId: Id;
  onChange: (id: Id) => void;
}

/** Returns the ARIA attributes that associate a panel with the tab `id`. */
export const getPanelProps = (id: string) => ({
  role: "tabpanel" as const,
  id: `panel-${id}`,
  "aria-labelledby": `tab-${id}`,
});

export function Tabs<Id extends string>({ label, tabs, activeId, onChange }: Props<Id>) {
  function handleKeyDown(event: KeyboardEvent) {
    const activeIndex = tabs.findIndex(({ id }) => id === activeId);
    const nextIndex = { ArrowLeft: activeIndex - 1, ArrowRight: (activeIndex + 1) % tabs.length, Home: 0, End: -1 }[
      event.key
    ];
    const nextTab = nextIndex === undefined ? undefined : tabs.at(nextIndex);
    if (!nextTab) return;
    event.preventDefault();
    onChange(nextTab.id);
    document.getElementById(`tab-${nextTab.id}`)?.focus();
  }
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={handleKeyDown}>
      {tabs.map(({ id, title, badge }) => (
        <button
          key={id}
          role="tab"
          id={`tab-${id}`}
          aria-selected={id === activeId}
          aria-controls={`panel-${id}`}
          tabIndex={id === activeId ? 0 : -1}
          onClick={() => onChange(id)}
        >
          {title}
          {badge}
        </button>
      ))}
    </div>
  );
}
