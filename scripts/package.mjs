// Builds, then adds to dist/ what only an installed package needs. npm runs it to pack, and to install from git.
import { bundledInputs } from "./build.mjs";
import { writeDeclarations } from "./declarations.mjs";
import { writeNotices } from "./notices.mjs";

writeDeclarations("coordinator/src/api.d.ts", "dist/types");
writeNotices(bundledInputs, "dist/THIRD-PARTY-NOTICES.txt");
