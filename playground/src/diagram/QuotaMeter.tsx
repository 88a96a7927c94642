import type { QuotaUsage } from "../engine/types";

export function QuotaMeter({ resource, used, limit }: QuotaUsage) {
  const fraction = Math.min(limit > 0 ? used / limit : used, 1);
  const isExceeded = used > limit;
  return (
    <span class="quota-meter" data-level={isExceeded ? "deny" : undefined}>
      <span>{resource}</span>
      <span class="bar">
        <span style={{ width: `${fraction * 100}%` }} />
      </span>
      <span>
        {used} {isExceeded ? ">" : "of"} {limit}
      </span>
    </span>
  );
}
