import { InlineMarkdown } from "../components/InlineMarkdown";
import { callWorker } from "../engine/client";
import type { DefaultAction, RuleView } from "../engine/types";
import { openProject } from "../project/session";
import { notice } from "../state/notice";
import { getErrorMessage } from "../util/format";

const DEFAULT_ACTION_DESCRIPTIONS: Record<DefaultAction, string> = {
  deny: "It denies by default.",
  warn: "It warns by default.",
  patch: "It mutates the object, and reports no finding.",
  skip: "It is not configurable.",
  rejectSettings: "It rejects the settings.",
};

async function openExample(rule: RuleView) {
  try {
    const texts = await callWorker((client) => client.call("getInvalidExample", rule.id));
    await openProject({ title: `An example of ${rule.id}`, hint: rule.description, texts });
  } catch (error) {
    notice.value = { level: "deny", text: `The example cannot be opened. ${getErrorMessage(error)}` };
  }
}

export function RuleHelp({ rule, onOpenExample }: { rule: RuleView; onOpenExample?: () => void }) {
  return (
    <dl class="rule-help">
      <dt>What</dt>
      <dd>
        <InlineMarkdown text={rule.description} />
      </dd>
      <dt>Why</dt>
      <dd>
        <InlineMarkdown text={rule.rationale} />
        {rule.isEnforcedUpstream && " The operator enforces this too, so waiving it here does not waive it there."}
      </dd>
      <dt>Module</dt>
      <dd>
        {rule.module ? <code>{rule.module}</code> : "Every module"}. {DEFAULT_ACTION_DESCRIPTIONS[rule.defaultAction]}{" "}
        {rule.hasExample && (
          <button
            class="link"
            onClick={() => {
              onOpenExample?.();
              void openExample(rule);
            }}
          >
            Load a failing example
          </button>
        )}
      </dd>
    </dl>
  );
}
