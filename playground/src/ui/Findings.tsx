import { ChevronDown, CircleHelp } from "lucide-preact";
import { useState } from "preact/hooks";
import { FindingHeadline } from "../components/FindingHeadline";
import { InlineMarkdown } from "../components/InlineMarkdown";
import { LevelIcon } from "../components/LevelIcon";
import { PaginatedList } from "../components/PaginatedList";
import { revealLocation } from "../editor/editors";
import type { ErrorView, FindingView, PaneLocation } from "../engine/types";
import { formatFileLocations } from "../project/fileHeaders";
import { isPending, report, scheduleCheck, workerError } from "../state/checkState";
import { findRule } from "../state/rules";
import { formatObject, formatSentence } from "../util/format";
import { FindingActions } from "./FindingActions";
import { Note } from "./Note";
import { RuleHelp } from "./RuleHelp";
import { WaiveDialog } from "./WaiveDialog";

const formatLocation = ({ pane, start }: PaneLocation) =>
  `${pane === "manifests" ? "" : `${pane}, `}line ${start.line}`;

/** Returns a key that identifies a finding across edits that change its line or its value. */
const getFindingKey = ({ rule, kind, namespace, name, path }: FindingView) =>
  JSON.stringify([rule, kind, namespace, name, path]);

function ErrorRow({ message, locations }: ErrorView) {
  const [location] = locations;
  const fileLocations = formatFileLocations(locations);
  return (
    <button class="finding" disabled={!location} onClick={() => location && revealLocation(location)}>
      <CircleHelp />
      <strong class="headline">
        <InlineMarkdown text={formatSentence(message)} />
      </strong>
      <span class="location">{locations.map(formatLocation).join(" and ")}</span>
      {fileLocations && <span class="subject">At {fileLocations}</span>}
    </button>
  );
}

function FindingRow({
  finding,
  isExpanded,
  onToggle,
  onWaive,
}: {
  finding: FindingView;
  isExpanded: boolean;
  onToggle: () => void;
  onWaive: () => void;
}) {
  const rule = findRule(finding.rule);
  const fileLocation = finding.location && formatFileLocations([finding.location]);
  function handleClick() {
    onToggle();
    if (finding.location) revealLocation(finding.location);
  }
  return (
    <>
      <button class="finding" aria-expanded={isExpanded} onClick={handleClick}>
        <LevelIcon level={finding.level} />
        <FindingHeadline {...finding} />
        <span class="location">
          {finding.location && formatLocation(finding.location)} <ChevronDown class="chevron" />
        </span>
        {finding.help && (
          <span class="help">
            <InlineMarkdown text={finding.help} />
          </span>
        )}
        <span class="subject">
          <code class="tag">{finding.rule}</code> {formatObject(finding)}
          {finding.isDeleted && " (deleted)"}
          {fileLocation && `, at ${fileLocation}`}
        </span>
      </button>
      <FindingActions finding={finding} onWaive={onWaive} />
      {isExpanded && rule && <RuleHelp rule={rule} />}
      {isExpanded && finding.rule.startsWith("custom.") && (
        <p class="rule-help">This is a custom rule from the Settings pane.</p>
      )}
    </>
  );
}

export function Findings() {
  const [expandedKey, setExpandedKey] = useState<string | null>(null);
  const [findingToWaive, setFindingToWaive] = useState<FindingView | null>(null);
  const { errors = [], findings = [], notes = [], summary } = report.value ?? {};
  const isEmpty = report.value && errors.length + findings.length === 0;
  return (
    <section class="panel findings" aria-label="Findings" aria-busy={isPending.value}>
      {workerError.value !== null && (
        <p class="empty">
          {formatSentence(workerError.value)} Your text is not lost.{" "}
          <button class="link" onClick={scheduleCheck}>
            Try again
          </button>
        </p>
      )}
      {errors.length > 0 && (
        <PaginatedList items={errors} class="rows" label="Errors">
          {(error) => <ErrorRow {...error} />}
        </PaginatedList>
      )}
      <PaginatedList items={findings} class="rows" label="Findings">
        {(finding) => {
          const key = getFindingKey(finding);
          return (
            <FindingRow
              finding={finding}
              isExpanded={key === expandedKey}
              onToggle={() => setExpandedKey(key === expandedKey ? null : key)}
              onWaive={() => setFindingToWaive(finding)}
            />
          );
        }}
      </PaginatedList>
      {isEmpty && (
        <p class="empty">
          {summary?.checked
            ? "No rule reported a finding."
            : "Add a gateway, route, plugin or tenant to the Manifests pane, or open a scenario."}
        </p>
      )}
      {notes.map((note) => (
        <Note key={note} text={note} />
      ))}
      {findingToWaive && <WaiveDialog finding={findingToWaive} onClose={() => setFindingToWaive(null)} />}
    </section>
  );
}
