import { useEffect, useRef, useState } from "preact/hooks";

/** The time that the pointer has to move from a trigger to its tooltip. */
const HIDE_DELAY_MS = 200;

interface TooltipState {
  /** The id of the node or the edge that the tooltip describes. */
  subjectId: string;
  /** Returns the rectangle that the tooltip is displayed beside, relative to the viewport. */
  getAnchor: () => DOMRect;
}

/** Returns the state of a tooltip that opens on hover and on keyboard focus, and closes on Esc. */
export function useTooltip() {
  const [state, setState] = useState<TooltipState | null>(null);
  const hideTimer = useRef<number | undefined>(undefined);

  const cancelHide = () => clearTimeout(hideTimer.current);
  const hide = () => setState(null);
  function scheduleHide() {
    cancelHide();
    hideTimer.current = window.setTimeout(hide, HIDE_DELAY_MS);
  }
  function show(subjectId: string, getAnchor: () => DOMRect) {
    cancelHide();
    setState({ subjectId, getAnchor });
  }

  useEffect(() => {
    const controller = new AbortController();
    addEventListener("keydown", ({ key }) => key === "Escape" && hide(), controller);
    return () => controller.abort();
  }, []);

  return {
    state,
    hide,
    /** The event handlers of the tooltip itself, which stays open under the pointer. */
    tooltipProps: { onPointerEnter: cancelHide, onPointerLeave: scheduleHide },
    /** Returns the event handlers of a button, beside which the tooltip opens. */
    getButtonProps(subjectId: string) {
      const showAtButton = ({ currentTarget }: { currentTarget: Element }) =>
        show(subjectId, () => currentTarget.getBoundingClientRect());
      return { onPointerEnter: showAtButton, onPointerLeave: scheduleHide, onFocus: showAtButton, onBlur: hide };
    },
    /** Returns the event handlers of a line. Its tooltip opens where the pointer enters it. */
    getLineProps: (subjectId: string) => ({
      onPointerEnter: ({ x, y }: PointerEvent) => show(subjectId, () => new DOMRect(x, y - 6, 0, 12)),
      onPointerLeave: scheduleHide,
    }),
  };
}

export type Tooltip = ReturnType<typeof useTooltip>;
