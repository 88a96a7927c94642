import { BookOpen, FolderOpen, Lock, Share2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { RulesDialog } from "./RulesDialog";
import { ScenariosDialog } from "./ScenariosDialog";
import { ShareDialog } from "./ShareDialog";
import { ThemeButton } from "./ThemeButton";

const MENU_ITEMS = [
  { label: "Scenarios", Icon: FolderOpen, Dialog: ScenariosDialog },
  { label: "Rules", Icon: BookOpen, Dialog: RulesDialog },
  { label: "Share", Icon: Share2, Dialog: ShareDialog },
];

export function Header() {
  const [activeItem, setActiveItem] = useState<(typeof MENU_ITEMS)[number] | null>(null);
  return (
    <header>
      <h1>
        <img src="icon.svg" alt="" width="26" height="26" />
        mcpg-policies <span>playground</span>
      </h1>
      <p class="tagline">
        <Lock /> Admission rules for MCPG platforms, run in your browser. Nothing leaves it.
      </p>
      <nav aria-label="Playground">
        {MENU_ITEMS.map((item) => (
          <button key={item.label} class="button" aria-haspopup="dialog" onClick={() => setActiveItem(item)}>
            <item.Icon /> {item.label}
          </button>
        ))}
      </nav>
      <ThemeButton />
      {activeItem && <activeItem.Dialog onClose={() => setActiveItem(null)} />}
    </header>
  );
}
