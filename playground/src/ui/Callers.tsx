import { Funnel, Globe, LockKeyhole, Users } from "lucide-preact";
import type { CallersView } from "../engine/types";

/** An open audience has no requirements, so its description is shown instead. */
const AUDIENCES = {
  tenants: { Icon: LockKeyhole, level: "pass", description: "only the tenants that routes name" },
  conditional: { Icon: Funnel, level: "none", description: "a condition or a scope decides" },
  authenticated: { Icon: Users, level: "warn", description: "every tenant" },
  public: { Icon: Globe, level: "deny", description: "everyone, even unverified" },
} satisfies Record<CallersView["audience"], object>;

/** Who can call a tool. Without `callers`, the gateway does not serve it. */
export function Callers({ callers }: { callers: CallersView | null | undefined }) {
  if (!callers) return <span class="callers muted">not served</span>;
  const { Icon, level, description } = AUDIENCES[callers.audience];
  return (
    <span class="callers">
      <span class="audience" data-level={level} title={description}>
        <Icon /> {callers.audience}
      </span>{" "}
      {callers.requirements ? (
        <span class="requirements">{callers.requirements}</span>
      ) : (
        <span class="muted">{description}</span>
      )}
    </span>
  );
}
