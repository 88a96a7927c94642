import { ChevronDown, PencilLine } from "lucide-preact";
import { useState } from "preact/hooks";
import { Dialog } from "../components/Dialog";
import { InlineMarkdown } from "../components/InlineMarkdown";
import { LevelIcon } from "../components/LevelIcon";
import { SearchBar } from "../components/SearchBar";
import type { RuleView } from "../engine/types";
import { loadRules, rules, rulesError } from "../state/rules";
import { formatSentence } from "../util/format";
import { matchesQuery } from "../util/search";
import { RuleHelp } from "./RuleHelp";

function LoadingStatus() {
  if (rulesError.value === null) return <p class="empty">Loading the rules…</p>;
  return (
    <p class="empty" role="alert">
      The rules cannot be loaded. {formatSentence(rulesError.value)}{" "}
      <button class="link" onClick={() => void loadRules()}>
        Try again
      </button>
    </p>
  );
}

function DefaultActionIcon({ defaultAction }: Pick<RuleView, "defaultAction">) {
  if (defaultAction === "patch" || defaultAction === "skip") return <PencilLine role="img" aria-label="Mutation" />;
  return <LevelIcon level={defaultAction === "warn" ? "warn" : "deny"} />;
}

export function RulesDialog({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const matchingRules = (rules.value ?? []).filter(({ id, module, kinds, description, rationale }) =>
    matchesQuery([id, module, ...kinds, description, rationale], query),
  );
  return (
    <Dialog title="Rules" class="wide tall" onClose={onClose}>
      <SearchBar
        label="Search the rules"
        placeholder="Search by id, kind or word"
        query={query}
        onChange={setQuery}
        matchCount={rules.value ? matchingRules.length : undefined}
        itemNoun="rule"
      />
      <div class="rules">
        {matchingRules.map((rule, index) => (
          <div key={rule.id}>
            {rule.module !== matchingRules[index - 1]?.module && <h3>{rule.module ?? "Every module"}</h3>}
            <details name="rule">
              <summary>
                <DefaultActionIcon defaultAction={rule.defaultAction} />
                <code>{rule.id}</code>
                <span>
                  <InlineMarkdown text={rule.description} />
                </span>
                <ChevronDown class="chevron" />
              </summary>
              <RuleHelp rule={rule} onOpenExample={onClose} />
            </details>
          </div>
        ))}
        {!rules.value && <LoadingStatus />}
        {rules.value && matchingRules.length === 0 && <p class="empty">No rule matches. Try fewer words.</p>}
      </div>
    </Dialog>
  );
}
