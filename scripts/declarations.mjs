// The package has no dependencies, so its declarations can name neither a workspace package nor a library. This copies
// those that the entry reaches, zod's among them, and makes every import a relative one.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path/posix";

const IMPORTED = /(?<=^(?:import|export) [^"\n]*from "|^import "|\bimport\(")[^"]+/gm;

/** The declaration file that `specifier` means in `importer`, both as paths in the copy. */
function resolve(specifier, importer) {
  if (specifier === "zod") return "zod/index.d.ts";
  if (specifier.startsWith("zod/")) return `${specifier}/index.d.ts`;
  if (specifier.startsWith("@weft/")) return specifier.replace(/^@weft\/(\w+)\/(.*)/, "$1/src/$2.d.ts");
  if (specifier.startsWith(".")) return `${join(dirname(importer), specifier.replace(/\.js$/, ""))}.d.ts`;
  throw new Error(`The API's types reach ${specifier} through ${importer}, and users of the package do not have it.`);
}

export function writeDeclarations(entry, folder) {
  const emitted = mkdtempSync(join(tmpdir(), "weft-declarations-"));
  try {
    const flags = ["--noEmit", "false", "--noCheck", "--declaration", "--emitDeclarationOnly", "--rootDir", "packages"];
    execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags, "--outDir", emitted], {
      stdio: "inherit",
    });
    const reached = new Set([entry]);
    for (const path of reached) {
      const source = join(path.startsWith("zod/") ? "packages/shared/node_modules" : emitted, path);
      const text = readFileSync(source, "utf8").replace(IMPORTED, (specifier) => {
        const target = resolve(specifier, path);
        reached.add(target);
        return `./${relative(dirname(path), target).replace(/\.d\.ts$/, ".js")}`;
      });
      mkdirSync(join(folder, dirname(path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  } finally {
    rmSync(emitted, { recursive: true, force: true });
  }
}
