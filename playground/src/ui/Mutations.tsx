import { structuredPatch } from "diff";
import { PaginatedList } from "../components/PaginatedList";
import type { ObjectView } from "../engine/types";
import { formatObjectName } from "../util/format";

function Diff({ before, after }: { before: string; after: string }) {
  const { hunks } = structuredPatch("", "", before, after);
  const lines = hunks.flatMap((hunk, index) => (index === 0 ? hunk.lines : [" ⋯", ...hunk.lines]));
  return (
    <pre class="code diff" tabIndex={0}>
      {lines.map((line, index) => {
        const LineElement = line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span";
        return <LineElement key={index}>{`${line.charAt(0)} ${line.slice(1)}\n`}</LineElement>;
      })}
    </pre>
  );
}

/** `objects` are the mutated objects, or `undefined` if the check has no result. */
export function Mutations({ objects }: { objects: ObjectView[] | undefined }) {
  if (!objects) return <p class="empty">Mutations are shown when the check has a result.</p>;
  if (objects.length === 0)
    return <p class="empty">No module mutates these objects. Mutations are shown here as diffs.</p>;
  return (
    <PaginatedList items={objects} class="listings" label="Mutations">
      {(object) => (
        <>
          <h3>
            {object.kind} {formatObjectName(object)} <small>is stored with this change</small>
          </h3>
          {object.mutation && <Diff {...object.mutation} />}
        </>
      )}
    </PaginatedList>
  );
}
