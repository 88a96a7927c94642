import { defineConfig } from "vite";

export default defineConfig({
  // Relative URLs, so that the site works from any subpath.
  base: "./",
  build: {
    outDir: "../dist/playground",
    emptyOutDir: true,
    license: { fileName: "licenses.md" },
    // The size limit applies to the whole site, and `tests/site.spec.ts` enforces it.
    chunkSizeWarningLimit: Infinity,
    reportCompressedSize: false,
  },
  worker: { format: "es" },
  preview: { host: "127.0.0.1" },
});
