import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const LIBRARY_FOLDER = /node_modules\/\.pnpm\/[^/]+\/node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|notice|copying)/i;

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0) {
    if (!license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
    texts.push(
      `${author ? `By ${author.name ?? author}. ` : ""}The package names its licence and holds no copy of it.`,
    );
  }
  return [`${name} ${version}${license ? ` (${license})` : ""}`, ...texts].join("\n\n");
}

/** Writes the licence and notice files of each library that has a file among `inputs`. */
export function writeNotices(inputs, path) {
  const folders = new Set(inputs.flatMap((input) => LIBRARY_FOLDER.exec(input)?.[0] ?? []));
  const sections = ["weft's bundle holds code from these libraries.", ...[...folders].map(noticeOf).sort()];
  writeFileSync(path, `${sections.join(`\n\n${"=".repeat(80)}\n`)}\n`);
}
