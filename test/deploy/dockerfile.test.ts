import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { copyOfCheckout } from "../support/checkout";
import { outputOf } from "../support/commands";
import { scratchDirectory } from "../support/weft";

/** Follows a Dockerfile with a folder for each stage's root, and this machine's Node for the base image. */
async function followSteps(dockerfile, context) {
  const stages = {};
  let stage: unknown;
  for (const [, instruction, text] of dockerfile.matchAll(/^([A-Z]+) (.*)$/gm)) {
    const words = text.split(" ");
    if (instruction === "FROM") {
      stage = { root: scratchDirectory(), WORKDIR: "/" };
      stages[words.at(-1)] = stage;
      mkdirSync(join(stage.root, "usr/local/bin"), { recursive: true });
    } else if (instruction === "COPY") {
      const from = words[0].startsWith("--from=") ? stages[words.shift().slice("--from=".length)].root : context;
      const target = join(stage.root, resolve(stage.WORKDIR, words.pop()));
      for (const source of words.map((word) => join(from, word))) {
        cpSync(source, statSync(source).isFile() ? join(target, basename(source)) : target, { recursive: true });
      }
    } else if (instruction === "RUN") {
      await outputOf(["sh", "-c", text.replaceAll(" /", ` ${stage.root}/`)], { cwd: join(stage.root, stage.WORKDIR) });
    } else {
      stage[instruction] = text;
    }
  }
  // The image must work without anything of the earlier stages.
  for (const other of Object.values(stages)) if (other !== stage) rmSync(other.root, { recursive: true });
  return stage;
}

test("the Dockerfile's steps leave a weft that runs the demo", { timeout: 600_000 }, async () => {
  const context = await copyOfCheckout();
  const image = await followSteps(readFileSync(join(context, "deploy/Dockerfile"), "utf8"), context);
  expect(image.USER).toMatch(/^[1-9]\d*:\d+$/);
  const [program] = JSON.parse(image.ENTRYPOINT);
  const command = [
    join(image.root, "usr/local/bin", program),
    "demo",
    "--duration=1s",
    "--format=json",

    "--benchdata=run",
    "--html=run.html",
  ];
  const report = JSON.parse(await outputOf(command, { cwd: join(image.root, image.WORKDIR) }));
  expect(report).toMatchObject({ complete: true, total: { errors: 0 } });
  expect(report.checks).toContainEqual(expect.objectContaining({ name: "requests", status: "passed" }));
  expect(readdirSync(join(image.root, image.WORKDIR))).toEqual(["run.csv.zst", "run.html", "run.json.zst"]);
  // Any user id must be able to write the results, and the sources stay out.
  expect(statSync(join(image.root, image.WORKDIR)).mode & 0o777).toBe(0o777);
  expect(readdirSync(join(image.root, "opt/weft"))).toEqual(["dist", "package.json"]);
  expect(readdirSync(join(image.root, "opt/weft/dist"))).toEqual(
    expect.arrayContaining(["THIRD-PARTY-NOTICES.txt", "sbom.cdx.json"]),
  );
});
