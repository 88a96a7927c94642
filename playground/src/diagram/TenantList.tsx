import { LevelIcon } from "../components/LevelIcon";
import { PaginatedList } from "../components/PaginatedList";
import { useListFilter } from "../components/useListFilter";
import type { TenantSummary } from "../engine/types";
import { formatCount } from "../util/format";
import { matchesQuery } from "../util/search";
import { truncateName } from "./model";
import { QuotaMeter } from "./QuotaMeter";

/** The tiles are wider if a name has more characters than this. */
const MAX_SHORT_NAME_LENGTH = 16;

export function TenantList({ tenants, onSelect }: { tenants: TenantSummary[]; onSelect: (name: string) => void }) {
  const { query, filterField } = useListFilter(tenants.length, {
    label: "Filter the tenants",
    placeholder: "Tenant or namespace",
  });
  const isMatch = (name: string) => matchesQuery([name], query);
  const matchingTenants = tenants.filter(({ name, namespaces }) => isMatch(name) || namespaces.some(isMatch));
  const hasLongName = tenants.some(({ name }) => name.length > MAX_SHORT_NAME_LENGTH);
  return (
    <div class="tenant-list">
      <div class="row">
        <h3>
          {formatCount(tenants.length, "tenant")} <small>Select one to draw it</small>
        </h3>
        {filterField}
      </div>
      <PaginatedList items={matchingTenants} class={hasLongName ? "tiles wide" : "tiles"} label="Tenants">
        {({ name, namespaces, level, objectCount, quota, isVisible }) => (
          <button aria-pressed={isVisible} onClick={() => onSelect(name)}>
            <span class="name">{truncateName(name)}</span>
            <LevelIcon level={level} />
            {!isMatch(name) && <small>Namespace {truncateName(namespaces.find(isMatch) ?? "")}</small>}
            {quota ? (
              <QuotaMeter {...quota} />
            ) : (
              <span class="quota-meter">{formatCount(objectCount, "object")}, no quota</span>
            )}
          </button>
        )}
      </PaginatedList>
      {matchingTenants.length === 0 && <p class="empty">No tenant or namespace has this text in its name.</p>}
    </div>
  );
}
