import { signal } from "@preact/signals";
import { Moon, Sun } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { readStorageItem, writeStorageItem } from "../util/webStorage";

/** The `localStorage` key of the selected theme. It is absent if the page follows the system theme. */
const THEME_KEY = "mcpg-policies-playground.theme";

const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
const isSystemDark = signal(darkSchemeQuery.matches);
darkSchemeQuery.addEventListener("change", ({ matches }) => (isSystemDark.value = matches));

export function ThemeButton() {
  const systemTheme = isSystemDark.value ? "dark" : "light";
  const [selectedTheme, setSelectedTheme] = useState(() => readStorageItem("localStorage", THEME_KEY));
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = selectedTheme ?? "system";
    writeStorageItem("localStorage", THEME_KEY, selectedTheme);
  }, [selectedTheme]);

  const otherTheme = (selectedTheme ?? systemTheme) === "dark" ? "light" : "dark";
  const label = `Use the ${otherTheme} theme`;
  return (
    <button
      class="button subtle"
      aria-label={label}
      title={label}
      onClick={() => setSelectedTheme(otherTheme === systemTheme ? null : otherTheme)}
    >
      {otherTheme === "dark" ? <Moon /> : <Sun />}
    </button>
  );
}
