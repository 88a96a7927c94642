/** Measures the page's keystroke latency, and prints it as a Markdown table. */

import { cpus, loadavg } from "node:os";
import type { Browser } from "@playwright/test";
import { generateCluster } from "../tests/support/examples";
import { expect, test, type Playground } from "../tests/support/playground";

const KEYSTROKE_COUNT = 60;
/** The time allowed for the work that follows a keystroke, such as saving the draft. */
const SETTLE_MS = 100;

/** In milliseconds. The first two are CPU time, which other load on the machine barely affects. */
interface Timing {
  /** The total for the page and its workers, from the key event until the new result is in the DOM. */
  cpuTime: number;
  /** The longest main-thread task that handles the keystroke, renders its result or saves the draft. */
  longestTask: number;
  /** The wall-clock time from the key event until the new result is in the DOM. */
  wallTime: number;
}

/** An event of a Chromium trace. Times are in microseconds, and `tdur` is CPU time. */
interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  ts: number;
  dur: number;
  tdur?: number;
  args: { name?: string };
}

/** Runs in the page. The promise is wrapped, so that Playwright does not wait for it before the key is pressed. */
function markNextKeystroke() {
  addEventListener("keydown", ({ timeStamp }) => performance.mark("pressed", { startTime: timeStamp }), {
    once: true,
    capture: true,
  });
  const rendered = new Promise<void>((resolve) => {
    new MutationObserver((_, observer) => {
      performance.mark("rendered");
      observer.disconnect();
      resolve();
    }).observe(document.querySelector(".finding strong") as Node, { subtree: true, characterData: true });
  });
  return { rendered };
}

function extractTimings(trace: TraceEvent[]): Timing[] {
  const findEvents = (name: string) => trace.filter((event) => event.name === name).sort((a, b) => a.ts - b.ts);
  const [presses, renders] = [findEvents("pressed"), findEvents("rendered")];
  const { pid, tid: mainThread } = presses[0];
  const workers = findEvents("thread_name").filter(({ args }) => args.name?.startsWith("DedicatedWorker"));
  const tasks = findEvents("ThreadControllerImpl::RunTask").filter((task) => task.pid === pid);
  const getTaskTimes = (threads: number[], from: number, to: number) =>
    tasks
      .filter(({ tid, ts, dur }) => threads.includes(tid) && ts + dur > from && ts < to)
      .map(({ tdur = 0 }) => tdur / 1000);
  expect([presses.length, renders.length]).toEqual([KEYSTROKE_COUNT, KEYSTROKE_COUNT]);
  expect(workers).not.toEqual([]);

  return presses.map(({ ts: pressed }, keystroke) => {
    const rendered = renders[keystroke].ts;
    return {
      cpuTime: getTaskTimes([mainThread, ...workers.map(({ tid }) => tid)], pressed, rendered).reduce((a, b) => a + b),
      longestTask: Math.max(...getTaskTimes([mainThread], pressed, rendered + SETTLE_MS * 1000)),
      wallTime: (rendered - pressed) / 1000,
    };
  });
}

/** Repeatedly replaces the digit before the cursor, so that each keystroke changes the finding's message. */
async function measureKeystrokes({ page }: Playground, browser: Browser) {
  await browser.startTracing(page, { categories: ["toplevel", "blink.user_timing"] });
  for (let keystroke = 0; keystroke < KEYSTROKE_COUNT; keystroke++) {
    await page.keyboard.press("Shift+ArrowLeft");
    const pending = await page.evaluateHandle(markNextKeystroke);
    await page.waitForTimeout(SETTLE_MS);
    await page.keyboard.press(String(4 + (keystroke % 2)));
    await pending.evaluate(({ rendered }) => rendered);
    await page.waitForTimeout(SETTLE_MS);
  }
  const trace = JSON.parse(String(await browser.stopTracing())) as { traceEvents: TraceEvent[] };
  return extractTimings(trace.traceEvents);
}

function formatRow(title: string, timings: Timing[]) {
  const formatCell = (metric: keyof Timing) => {
    const sorted = timings.map((timing) => timing[metric]).sort((a, b) => a - b);
    return [0.5, 0.95].map((quantile) => sorted[Math.floor(sorted.length * quantile)].toFixed(1)).join(" / ");
  };
  return `| ${title} | ${formatCell("cpuTime")} | ${formatCell("wallTime")} | ${formatCell("longestTask")} |`;
}

test("measure keystroke latency", async ({ app, page, browser }) => {
  test.setTimeout(600_000);
  const rows = [
    "| In ms (median / 95th percentile) | Keystroke to result: CPU time | Wall-clock time | Longest main-thread task |",
    "|---|--:|--:|--:|",
  ];
  await expect(app.diagram.getByText("checkout")).toBeVisible();
  await app.moveCursorToLineEnd("replicas:");
  rows.push(formatRow("Example platform", await measureKeystrokes(app, browser)));

  await app.loadFile("Cluster", generateCluster(1000));
  await expect(page.getByRole("heading", { name: "1,002 tenants" })).toBeVisible();
  await app.selectTab("Manifests");
  await app.setReplicas(8);
  await expect(app.findings).toHaveText([/scale to 8/]);
  rows.push(formatRow("5,000 objects in the cluster pane", await measureKeystrokes(app, browser)));

  await app.setReplicas(8);
  await expect(app.findings).toHaveText([/scale to 8/]);
  await app.diagram.getByRole("button", { name: /^Tenant payments/ }).click();
  await app.moveCursorToLineEnd("maxReplicasPerGateway: 3", "Cluster");
  rows.push(formatRow("Typing in that pane itself", await measureKeystrokes(app, browser)));

  const machine = `${cpus().length} cores of ${cpus()[0].model}, at a load of ${loadavg()[0].toFixed(1)}`;
  console.log(`\n${rows.join("\n")}\n\nChromium ${browser.version()} on ${machine}.`);
});
