import { Callout } from "../components/Callout";
import { CopyButton } from "../components/CopyButton";
import { Dialog } from "../components/Dialog";
import { InlineMarkdown } from "../components/InlineMarkdown";
import { useAsync } from "../components/useAsync";
import { useEditorTexts } from "../components/useEditorTexts";
import { callWorker } from "../engine/client";
import { formatSentence } from "../util/format";

export function HelmDialog({ onClose }: { onClose: () => void }) {
  const texts = useEditorTexts();
  const { value, error, isCurrent } = useAsync(
    () => callWorker((client) => client.callWithTexts(texts, "formatHelmValues")),
    [texts],
  );
  return (
    <Dialog title="Helm values" class="wide" onClose={onClose}>
      <div class="dialog-body">
        <p>
          These settings, as values for the chart <code>mcpg-policies</code>. They enable the modules that the settings
          and the kinds in the Manifests pane need.
        </p>
        {error ? (
          <Callout level="deny">
            The values cannot be created. <InlineMarkdown text={formatSentence(error)} />
          </Callout>
        ) : (
          <pre class="code wrapped" tabIndex={0}>
            {value}
          </pre>
        )}
        <div class="row end">
          <CopyButton text={value && isCurrent ? value : ""} label="Copy values" isPrimary />
        </div>
      </div>
    </Dialog>
  );
}
