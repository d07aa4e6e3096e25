// Bundles the benchmarks, which are TypeScript and import weft's sources, and runs them against the build in dist/.
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };

const outfile = "node_modules/.cache/weft-bench/main.mjs";
await build({
  entryPoints: ["bench/main.ts", "bench/support/many-agents.ts"],
  outdir: "node_modules/.cache/weft-bench",
  entryNames: "[name]",
  outExtension: { ".js": ".mjs" },
  bundle: true,
  splitting: true,
  platform: "node",
  format: "esm",
  logLevel: "warning",
  external: ["bufferutil", "utf-8-validate", "msgpackr-extract"],
  banner: {
    js: `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url), __dirname = import.meta.dirname;`,
  },
  define: {
    WEFT_BUNDLE_URL: JSON.stringify(pathToFileURL("dist/").href),
    WEFT_VERSION: JSON.stringify(manifest.version),
  },
});
await import(pathToFileURL(outfile));
