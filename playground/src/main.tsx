import { render } from "preact";
import { editorEvents } from "./editor/editors";
import { openShareLink } from "./project/openShareLink";
import { restoreSession, saveEdit } from "./project/session";
import { scheduleCheck, selectTenant } from "./state/checkState";
import "./styles/index.css";
import { App } from "./ui/App";
import { enableFocusRecovery } from "./util/focusRecovery";

editorEvents.addEventListener("reset", () => selectTenant(null));
editorEvents.addEventListener("edit", scheduleCheck);
editorEvents.addEventListener("edit", saveEdit);

await restoreSession();
addEventListener("hashchange", () => void openShareLink());
await openShareLink();

const root = document.getElementById("app") as HTMLElement;
enableFocusRecovery(root);
render(<App />, root);
