import { defineConfig } from "@playwright/test";

const port = Number(process.env.PLAYGROUND_TEST_PORT ?? 4517);
/** The site is served from a subpath, as it would be on a shared static host. */
const base = "/some/sub-path/";
const baseURL = `http://127.0.0.1:${port}${base}`;

export default defineConfig({
  projects: [
    { name: "tests", testDir: "tests", testIgnore: "firefox/**" },
    { name: "firefox", testDir: "tests/firefox" },
    { name: "bench", testDir: "scripts", testMatch: "bench.ts" },
    { name: "screenshot", testDir: "scripts", testMatch: "screenshot.ts" },
  ],
  forbidOnly: true,
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    baseURL,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: { executablePath: process.env.CHROMIUM || undefined, args: ["--disable-quic", "--disable-gpu"] },
  },
  // Playwright kills the server, so Vite's lock can outlive it. `--strictPort` already prevents a second server.
  webServer: {
    command: `node_modules/.bin/vite preview --port ${port} --strictPort --bypass-lock --base ${base}`,
    url: baseURL,
  },
});
