import { Info, X } from "lucide-preact";
import { InlineMarkdown } from "../components/InlineMarkdown";
import { LevelIcon } from "../components/LevelIcon";
import { notice } from "../state/notice";

export function NoticeBar() {
  const currentNotice = notice.value;
  function dismissNotice(onDismissed?: () => void) {
    notice.value = null;
    onDismissed?.();
  }
  return (
    <div role="alert">
      {currentNotice && (
        <div class="notice" data-level={currentNotice.level}>
          {currentNotice.level ? <LevelIcon level={currentNotice.level} /> : <Info />}
          <p>
            <InlineMarkdown text={currentNotice.text} />
          </p>
          {currentNotice.action && (
            <button class="button action" onClick={() => dismissNotice(currentNotice.action?.run)}>
              {currentNotice.action.label}
            </button>
          )}
          <button class="button subtle" aria-label="Dismiss" onClick={() => dismissNotice()}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
