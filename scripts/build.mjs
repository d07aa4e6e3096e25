// Bundles the workspace into dist/, flat, so that every chunk finds workers and assets beside itself.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import loadWabt from "wabt";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const sources = readdirSync("packages").flatMap((name) =>
  readdirSync(`packages/${name}/src`, { recursive: true }).map((path) => `packages/${name}/src/${path}`),
);
const endingIn = (suffix) => sources.filter((path) => path.endsWith(suffix));

// Bundled CommonJS libraries expect these.
const commonJsGlobals = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url), __dirname = import.meta.dirname, __filename = import.meta.filename;`;

rmSync("dist", { recursive: true, force: true });
const common = { bundle: true, outdir: "dist", entryNames: "[name]", logLevel: "warning", metafile: true };
const bundles = await Promise.all([
  build({
    ...common,
    entryPoints: ["packages/coordinator/src/weft.ts", "packages/coordinator/src/api.ts", ...endingIn(".worker.ts")],
    platform: "node",
    target: "node20",
    format: "esm",
    splitting: true,
    // Inlines constants, which a bundle would otherwise turn into variables.
    minifySyntax: true,
    banner: { js: commonJsGlobals },
    define: { WEFT_BUNDLE_URL: "import.meta.url", WEFT_VERSION: JSON.stringify(version) },
    // Optional native accelerators of ws and msgpackr.
    external: ["bufferutil", "utf-8-validate", "msgpackr-extract"],
  }),
  build({ ...common, entryPoints: endingIn(".browser.ts"), minify: true }),
]);

const wabt = await loadWabt();
for (const path of endingIn(".wat")) {
  const module = wabt.parseWat(path, readFileSync(path, "utf8"), { threads: true });
  module.validate({ threads: true });
  writeFileSync(`dist/${basename(path, ".wat")}.wasm`, module.toBinary({}).buffer);
}
chmodSync("dist/weft.js", 0o755);

/** Every file that went into a bundle. */
export const bundledInputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
