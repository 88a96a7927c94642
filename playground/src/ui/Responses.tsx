import { CopyButton } from "../components/CopyButton";
import { LevelIcon } from "../components/LevelIcon";
import { PaginatedList } from "../components/PaginatedList";
import type { ObjectView } from "../engine/types";
import { decodeBase64 } from "../util/base64";
import { formatObjectName } from "../util/format";

/** Returns the JSON Patch of `admissionReview` as indented JSON, or `undefined` if it has none. */
function decodePatch(admissionReview: string) {
  const { patch } = (JSON.parse(admissionReview) as { response: { patch?: string } }).response;
  return patch && JSON.stringify(JSON.parse(new TextDecoder().decode(decodeBase64(patch))), null, 2);
}

function ResponseBody({ admissionReview }: Pick<ObjectView, "admissionReview">) {
  const patch = decodePatch(admissionReview);
  return (
    <div class="response">
      <pre class="code wrapped">{admissionReview}</pre>
      {patch && (
        <figure class="code wrapped">
          <figcaption>The patch, decoded from Base64</figcaption>
          <code>{patch}</code>
        </figure>
      )}
    </div>
  );
}

export function Responses({ objects }: { objects: ObjectView[] }) {
  if (objects.length === 0) return <p class="empty">Each checked object's AdmissionReview response is shown here.</p>;
  return (
    <PaginatedList items={objects} class="listings" label="Responses">
      {(object) => (
        <>
          <div class="row">
            <h3>
              <LevelIcon level={object.level} /> {object.kind} {formatObjectName(object)}{" "}
              <small>{object.operation}</small>
            </h3>
            <CopyButton text={object.admissionReview} label="Copy" />
          </div>
          <ResponseBody admissionReview={object.admissionReview} />
        </>
      )}
    </PaginatedList>
  );
}
