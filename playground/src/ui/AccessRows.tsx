import { PaginatedList } from "../components/PaginatedList";
import { useListFilter } from "../components/useListFilter";
import type { AccessRowView } from "../engine/types";
import { formatCount } from "../util/format";
import { matchesQuery } from "../util/search";
import { Callers } from "./Callers";

const MAX_LISTED_ROUTES = 3;

function formatRoutes(routes: string[]) {
  const omittedCount = routes.length - MAX_LISTED_ROUTES;
  const listedRoutes = routes.slice(0, MAX_LISTED_ROUTES).join(", ");
  return omittedCount > 0 ? `${listedRoutes} and ${formatCount(omittedCount, "more route")}` : listedRoutes;
}

export function AccessRows({ rows }: { rows: AccessRowView[] }) {
  const { query, filterField } = useListFilter(rows.length, {
    label: "Filter the tools",
    placeholder: "Tool or tenant",
  });
  const matchingRows = rows.filter(({ tool, gateway, callers, routes }) =>
    matchesQuery([tool, gateway, callers.audience, callers.requirements, ...routes], query),
  );
  const emptyText = rows.length > 0 ? "No tool matches. Try fewer words." : "No gateway serves a tool.";
  return (
    <section>
      <div class="row">
        <h3>
          Who can call each tool <small>after the change</small>
        </h3>
        {filterField}
      </div>
      {matchingRows.length === 0 && <p class="empty">{emptyText}</p>}
      <PaginatedList items={matchingRows} class="access-rows" label="Tools">
        {({ tool, gateway, callers, routes }) => (
          <>
            <span>
              <code class="tool">{tool}</code>{" "}
              <span class="muted">
                on <span class="gateway">{gateway}</span>
              </span>
            </span>
            <Callers callers={callers} />
            <span class="routes muted">{routes.length > 0 ? `via ${formatRoutes(routes)}` : "no route"}</span>
          </>
        )}
      </PaginatedList>
      {matchingRows.some(({ tool }) => tool.endsWith("*")) && (
        <p class="footnote muted">
          <code>*</code> stands for the tools with that prefix that have no row of their own.
        </p>
      )}
    </section>
  );
}
