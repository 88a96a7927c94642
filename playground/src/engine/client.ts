/** The page's connection to the worker that runs the Wasm module. */

import type { WorkerApi, WorkerResponse } from "./protocol";
import { PANES, type PaneTexts } from "./types";

/** The time limit for one call, which includes the download of the Wasm module. */
const CALL_TIMEOUT_MS = 60_000;

interface PendingCall {
  resolve(result: unknown): void;
  reject(error: Error): void;
  timer: number;
}

/** Owns one worker. The first error or timeout terminates the worker and rejects all pending calls. */
class WorkerClient {
  readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module", name: "engine" });
  readonly #pendingCalls: PendingCall[] = [];
  #sentTexts: Partial<PaneTexts> = {};
  isTerminated = false;

  constructor() {
    this.#worker.addEventListener("error", ({ message }) => {
      this.terminate(message || "the worker could not be loaded");
    });
    this.#worker.addEventListener("message", ({ data: response }: MessageEvent<WorkerResponse>) => {
      if ("error" in response) return this.terminate(response.error);
      const call = this.#pendingCalls.shift();
      clearTimeout(call?.timer);
      call?.resolve(response.result);
    });
  }

  call<Method extends keyof WorkerApi>(method: Method, ...args: Parameters<WorkerApi[Method]>) {
    return new Promise<ReturnType<WorkerApi[Method]>>((resolve, reject) => {
      const timeoutMessage = `the worker did not respond within ${CALL_TIMEOUT_MS / 1000} seconds`;
      const timer = window.setTimeout(() => this.terminate(timeoutMessage), CALL_TIMEOUT_MS);
      this.#pendingCalls.push({ resolve, reject, timer });
      this.#worker.postMessage({ method, args });
    });
  }

  /** Calls a `method` that reads the panes, after sending those of `texts` that the worker does not have. */
  async callWithTexts<Method extends keyof WorkerApi>(
    texts: PaneTexts,
    method: Method,
    ...args: Parameters<WorkerApi[Method]>
  ) {
    const changedPanes = PANES.filter((pane) => texts[pane] !== this.#sentTexts[pane]);
    this.#sentTexts = texts;
    const [, result] = await Promise.all([
      this.call("setTexts", Object.fromEntries(changedPanes.map((pane) => [pane, texts[pane]]))),
      this.call(method, ...args),
    ]);
    return result;
  }

  terminate(errorMessage: string) {
    this.isTerminated = true;
    this.#worker.terminate();
    for (const call of this.#pendingCalls.splice(0)) {
      clearTimeout(call.timer);
      call.reject(new Error(errorMessage));
    }
  }
}

/** Checks `texts` in a new worker, so that the page's worker keeps its parsed panes. */
export function checkInTemporaryWorker(texts: PaneTexts) {
  const temporaryClient = new WorkerClient();
  return temporaryClient
    .callWithTexts(texts, "check", null, Date.now())
    .finally(() => temporaryClient.terminate("the check is complete"));
}

/**
 * Returns a function that runs a request with `client`, which is started on the first call if it is absent. If the
 * request fails, the function retries it once with a new worker.
 */
function createCaller(client?: WorkerClient) {
  return <T>(request: (client: WorkerClient) => Promise<T>): Promise<T> => {
    const sendRequest = () => {
      if (!client || client.isTerminated) client = new WorkerClient();
      return request(client);
    };
    return sendRequest().catch(sendRequest);
  };
}

/** Calls the worker that holds the parsed panes. */
export const callWorker = createCaller(new WorkerClient());
/** Calls a second worker, so that a completion or a hover does not wait for the check of a large cluster. */
export const callEditorWorker = createCaller();
