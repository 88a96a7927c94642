import { useAsync } from "../components/useAsync";
import { callWorker } from "../engine/client";
import { checkedTexts, report } from "../state/checkState";
import { formatSentence } from "../util/format";
import { AccessChanges } from "./AccessChanges";
import { AccessRows } from "./AccessRows";
import { Deletions } from "./Deletions";
import { Note } from "./Note";

/** The Access tab. A check does not compute its content, so that typing is not slower while the tab is hidden. */
export function Access({ onRestore }: { onRestore: () => void }) {
  const [texts, hasReport] = [checkedTexts.value, report.value !== null];
  const {
    value: access,
    error,
    isCurrent,
  } = useAsync(
    async () =>
      hasReport ? callWorker((client) => client.callWithTexts(texts, "compareAccess", Date.now())) : undefined,
    [texts, hasReport],
  );
  const placeholder = isCurrent ? "Access is shown when the check has a result." : "Computing access…";
  return (
    <div class="access" aria-busy={!isCurrent}>
      <Deletions onRestore={onRestore} />
      {access ? (
        <>
          <AccessChanges {...access} />
          {access.notes.map((note) => (
            <Note key={note} text={note} />
          ))}
          <AccessRows rows={access.rows} />
        </>
      ) : (
        <p class="empty">{error ? `Access cannot be computed. ${formatSentence(error)}` : placeholder}</p>
      )}
    </div>
  );
}
