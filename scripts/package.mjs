// Builds, then adds to dist/ what only an installed package needs. npm runs it to pack, and to install from git.
import { bundledInputs } from "./build.mjs";
import { writeDeclarations } from "./declarations.mjs";
import { librariesOf, writeNotices, writeSbom } from "./notices.mjs";

writeDeclarations("coordinator/src/api.d.ts", "dist/types");
const libraries = librariesOf(bundledInputs);
writeNotices(libraries, "dist/THIRD-PARTY-NOTICES.txt");
writeSbom(libraries, "dist/sbom.cdx.json");
