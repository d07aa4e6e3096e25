// The licence texts and the software bill of materials of the libraries that the bundle holds.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const LIBRARY_FOLDER = /node_modules\/\.pnpm\/[^/]+\/node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|notice|copying)/i;

const read = (path) => readFileSync(path, "utf8").trim();
const keptText = (name) => `scripts/licenses/${name}.txt`;

/** For a package that names its licence and holds no copy of it. */
function standardText({ name, license, author }) {
  if (existsSync(keptText(name))) return read(keptText(name));
  if (license === "Apache-2.0") return read("node_modules/@aws-sdk/client-s3/LICENSE");
  if (license !== "MIT" || !author) throw new Error(`${name} has no licence text. Add one as ${keptText(name)}.`);
  const terms = read(keptText("zstd-codec")).replace(/^.*?(?=Permission)/s, "");
  return `Copyright (c) ${author.name ?? author.replace(/ [<(].*/, "")}\n\n${terms}`;
}

function libraryIn(folder) {
  const manifest = JSON.parse(read(join(folder, "package.json")));
  const texts = readdirSync(folder).flatMap((file) => (NOTICE_FILE.test(file) ? read(join(folder, file)) : []));
  const { name, version, license = manifest.licenses?.[0]?.type } = manifest;
  const purl = `pkg:npm/${name.replace("@", "%40")}@${version}`;
  return { name, version, license, purl, text: texts.join("\n\n") || standardText(manifest) };
}

/** Each library with a file among `inputs`, and the two whose code is compiled into WebAssembly. */
export function librariesOf(inputs) {
  const folders = new Set(inputs.flatMap((input) => LIBRARY_FOLDER.exec(input)?.[0] ?? []));
  const libzstd = {
    name: "libzstd",
    license: "BSD-3-Clause",
    purl: "pkg:github/facebook/zstd",
    text: read(keptText("libzstd")),
  };
  const libraries = [...[...folders, "node_modules/assemblyscript"].map(libraryIn), libzstd];
  return [...new Map(libraries.map((library) => [library.purl, library])).values()].sort((a, b) =>
    a.name < b.name ? -1 : 1,
  );
}

export function writeNotices(libraries, path) {
  const notices = libraries.map(
    ({ name, version, license, text }) =>
      `${[name, version, license && `(${license})`].filter(Boolean).join(" ")}\n\n${text}`,
  );
  writeFileSync(
    path,
    `${["weft's bundle holds code from these libraries.", ...notices].join(`\n\n${"=".repeat(80)}\n`)}\n`,
  );
}

/** In CycloneDX's JSON. */
export function writeSbom(libraries, path) {
  const { name, version } = JSON.parse(read("package.json"));
  const components = libraries.map(({ name, version, license, purl }) => ({
    type: "library",
    "bom-ref": purl,
    name,
    version,
    purl,
    licenses: license && [{ expression: license }],
  }));
  const metadata = { component: { type: "application", name, version } };
  writeFileSync(
    path,
    `${JSON.stringify({ bomFormat: "CycloneDX", specVersion: "1.5", version: 1, metadata, components }, null, 2)}\n`,
  );
}
