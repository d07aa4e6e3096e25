// Bundles the workspace into dist/, flat, so that every chunk finds workers and assets beside itself.
import { chmodSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import asc from "assemblyscript/asc";
import { build } from "esbuild";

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

for (const path of endingIn(".wasm.ts")) {
  const name = basename(path, ".wasm.ts");
  // Warning 112 is about vectors that cross into JavaScript, and is also given for those that only cross files.
  const flags = "-O3 --runtime stub --noAssert --use abort= --enable simd --disableWarning 112".split(" ");
  // The generator's memory grows while its buffers are in use, which only a shared one allows.
  if (name === "generator") flags.push(..."--enable threads --sharedMemory --maximumMemory 65536".split(" "));
  const { error } = await asc.main([path, "--outFile", `dist/${name}.wasm`, ...flags], { stderr: process.stderr });
  if (error) throw error;
}
chmodSync("dist/weft.js", 0o755);

/** Every file that went into a bundle. */
export const bundledInputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
