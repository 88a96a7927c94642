import { useState } from "preact/hooks";
import { Callout } from "../components/Callout";
import { CopyButton } from "../components/CopyButton";
import { Dialog } from "../components/Dialog";
import { useAsync } from "../components/useAsync";
import { useEditorTexts } from "../components/useEditorTexts";
import { checkInTemporaryWorker } from "../engine/client";
import type { PaneTexts, ReportView } from "../engine/types";
import { EXAMPLE_PLATFORM } from "../project/scenarios";
import { encodeFragment } from "../project/shareLink";
import { isPending, report } from "../state/checkState";

const serializeFindings = ({ findings }: ReportView) =>
  JSON.stringify(
    findings.map(({ rule, level, kind, namespace, name, path }) => [rule, level, kind, namespace, name, path]),
  );

/** Checks `texts` without the cluster, as the link's recipient will, and compares the result with the page's. */
function OmittedClusterWarning({ texts }: { texts: PaneTexts }) {
  const { value: linkReport, isCurrent } = useAsync(() => checkInTemporaryWorker({ ...texts, cluster: "" }), [texts]);
  const pageReport = isPending.value ? null : report.value;
  if (!linkReport || !isCurrent || !pageReport || pageReport.errors.length > 0) {
    return <Callout>Without the cluster, the link may give a different result.</Callout>;
  }
  if (linkReport.errors.length > 0)
    return <Callout level="warn">Without the cluster, the link gives no result.</Callout>;
  if (serializeFindings(linkReport) !== serializeFindings(pageReport)) {
    return <Callout level="warn">Without the cluster, the link gives different findings.</Callout>;
  }
  return <Callout>Without the cluster, the link gives the same findings.</Callout>;
}

function describeCluster(cluster: string) {
  if (cluster === EXAMPLE_PLATFORM) return "It is the example platform, so the link opens with it either way.";
  return cluster.trim() ? "It names every tenant and object in that pane." : "That pane is empty.";
}

export function ShareDialog({ onClose }: { onClose: () => void }) {
  const [includesCluster, setIncludesCluster] = useState(false);
  const texts = useEditorTexts();
  const { manifests, settings, cluster } = texts;
  const examplePlatform = cluster === EXAMPLE_PLATFORM;
  const sharedState = { manifests, settings, ...(includesCluster ? { cluster } : { examplePlatform }) };
  const { value, error, isCurrent } = useAsync(() => encodeFragment(sharedState), [texts, includesCluster]);
  const link = value && isCurrent ? new URL(`#${value}`, location.href).href : "";
  const omitsCluster = !includesCluster && !examplePlatform && cluster.trim() !== "";
  return (
    <Dialog title="Share" onClose={onClose}>
      <div class="dialog-body">
        <p>
          The link contains your manifests and settings. Anyone who has it can read them. They are not sent to a server.
        </p>
        <label class="option">
          <input
            type="checkbox"
            checked={includesCluster}
            onChange={(event) => setIncludesCluster(event.currentTarget.checked)}
          />
          <span>
            Include the cluster
            <small>{describeCluster(cluster)}</small>
          </span>
        </label>
        {omitsCluster && <OmittedClusterWarning texts={texts} />}
        <div class="row">
          <input readOnly aria-label="Link" value={link} onFocus={(event) => event.currentTarget.select()} />
          <CopyButton text={link} label="Copy link" isPrimary />
        </div>
        {error && <Callout level="deny">The link cannot be created. {error}</Callout>}
      </div>
    </Dialog>
  );
}
