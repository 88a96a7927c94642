/**
 * Returns a function that schedules `job`, of which only one run is active at a time.
 *
 * Any number of calls during a run cause exactly one more run, so slow jobs never form a queue. `isOutdated` tells a
 * run whether another is already scheduled. The returned promise settles when no run is active or scheduled.
 */
export function coalesce(job: (isOutdated: () => boolean) => Promise<void>): () => Promise<void> {
  let isRequested = false;
  let activeRun: Promise<void> | undefined;
  async function runWhileRequested() {
    try {
      while (isRequested) {
        isRequested = false;
        await job(() => isRequested);
      }
    } finally {
      activeRun = undefined;
    }
  }
  return () => {
    isRequested = true;
    return (activeRun ??= runWhileRequested());
  };
}
