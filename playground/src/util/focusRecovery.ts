/**
 * Moves the focus to the enclosing section or dialog when the focused element in `root` is removed, hidden or disabled.
 * The browser would move it to the document's body, where keyboard and screen reader users lose their position.
 */
export function enableFocusRecovery(root: HTMLElement) {
  /** The last focused element, followed by its ancestors at that time. */
  let focusPath: HTMLElement[] = [];
  root.addEventListener("focusin", (event) => {
    focusPath = event.composedPath().filter((target) => target instanceof HTMLElement);
  });

  const isAvailable = (element: HTMLElement) => element.isConnected && !element.closest("[hidden], :disabled");

  function recoverFocus() {
    const [focused] = focusPath;
    if (!focused || isAvailable(focused)) return;
    if (document.activeElement !== focused && document.activeElement !== document.body) return;
    const container = focusPath.find((element) => element.matches("section, dialog, main") && isAvailable(element));
    container?.setAttribute("tabindex", "-1");
    container?.focus({ preventScroll: true });
  }

  new MutationObserver(recoverFocus).observe(root, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "disabled"],
  });
}
