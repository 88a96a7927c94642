import { notice } from "../state/notice";
import { getErrorMessage } from "../util/format";
import { EXAMPLE_PLATFORM } from "./scenarios";
import { openSharedProject } from "./session";
import { decodeFragment } from "./shareLink";

const OMITTED_CLUSTER_MESSAGE = "This link omits the cluster, so its sender may see different findings.";

/** Opens the share link in the URL's fragment, if there is one, and removes the fragment. */
export async function openShareLink() {
  const { hash } = location;
  if (!hash) return;
  try {
    const { manifests, settings, cluster, examplePlatform } = await decodeFragment(hash.slice(1));
    const isOpened = await openSharedProject({
      title: "Shared link",
      hint: "Edit freely: your changes stay in this browser.",
      texts: { manifests, settings, cluster: cluster ?? (examplePlatform ? EXAMPLE_PLATFORM : "") },
    });
    if (isOpened && cluster === undefined && !examplePlatform) {
      notice.value = { ...notice.value, text: `${OMITTED_CLUSTER_MESSAGE} ${notice.value?.text ?? ""}` };
    }
  } catch (error) {
    notice.value = { level: "deny", text: `This link cannot be opened. ${getErrorMessage(error)}` };
  }
  // With the fragment, a reload would open the link or report its error again.
  if (location.hash === hash) history.replaceState(null, "", location.pathname + location.search);
}
