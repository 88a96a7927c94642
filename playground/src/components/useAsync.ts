import { useEffect, useState } from "preact/hooks";
import { getErrorMessage } from "../util/format";

/**
 * Calls `load` whenever `dependencies` change, and returns its `value` or its `error` message. The previous result is
 * returned until the next one arrives; `isCurrent` is false during that time.
 */
export function useAsync<T>(load: () => Promise<T>, dependencies: unknown[]) {
  const [result, setResult] = useState<{ value?: T; error?: string; dependencies?: unknown[] }>({});
  useEffect(() => {
    let isActive = true;
    load().then(
      (value) => isActive && setResult({ value, dependencies }),
      (error: unknown) => isActive && setResult({ error: getErrorMessage(error), dependencies }),
    );
    return () => {
      isActive = false;
    };
  }, dependencies);
  const isCurrent = dependencies.every((dependency, index) => result.dependencies?.[index] === dependency);
  return { value: result.value, error: result.error, isCurrent };
}
