import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runWeft, scratchDirectory, startWeft, WEFT } from "../support/weft";

const [accepted, mistakes] = readFileSync("test/fixtures/warp/command-lines.txt", "utf8")
  .split("# These are mistakes")
  .map((half) => half.split("\n").filter((line) => /^(\w+=\S+ )*warp /.test(line)));

// The sample hosts must not even be looked up, so any use of the network ends the process.
const guard = join(scratchDirectory(), "no-network.cjs");
writeFileSync(
  guard,
  `const leave = () => process.exit(99), dns = require("node:dns");
  require("node:net").Socket.prototype.connect = dns.lookup = dns.promises.lookup = leave;
  require("node:module").syncBuiltinESMExports();`,
);
const offline = { NODE_OPTIONS: `--require ${guard}` };

function dryRun(line) {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g).map((word) => word.replace(/["']/g, ""));
  const start = words.indexOf("warp");
  const env = Object.fromEntries(words.slice(0, start).map((word) => word.split("=")));
  return runWeft([...words.slice(start + 1), "--dry-run"], { env: { ...env, ...offline } });
}

describe("warp's command lines", () => {
  test("are all read from the sample", () => expect([accepted.length, mistakes.length]).toEqual([29, 4]));

  test.concurrent.each(accepted)("accepted: line %#", async (line) => {
    // The one difference: off a terminal, deleting from all of a bucket must be asked for.
    const { status, stdout, stderr, cwd } = await dryRun(line.replace(/delete --list-existing/, "$& --whole-bucket"));
    expect(status, stderr).toBe(0);
    expect(JSON.parse(stdout).stages.at(-1).name).toBe(line.match(/warp (\S+)/)[1]);
    expect(stdout + stderr).not.toMatch(/SECRET_KEY|ACCESS_KEY/);
    expect(readdirSync(cwd)).toEqual([]);
  });

  const causes = [
    /--warp\.client.*--warp-client/,
    /--obj\.seze.*--obj\.size/,
    /--obj\.size.*3 sizes/,
    /--concurrent-parts.*--part\.concurrent/,
  ];
  test.concurrent.each(mistakes.map((line, at) => [line, causes[at]]))("refused: line %#", async (line, cause) => {
    const { status, stdout, stderr } = await dryRun(line);
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
    expect(stderr).toMatch(cause);
    expect(stderr).not.toMatch(/\n\s+at /);
  });
});

describe.concurrent("the program", () => {
  test("keeps a dry run off the network whatever the flags ask for", async () => {
    const line =
      "warp get --host s3.example.test --resolve-host --dataset d --signature STS_WEB_TOKEN --sts-web-token SECRET_KEY";
    const { status, stderr } = await dryRun(line);
    expect(status, stderr).toBe(0);
  });

  test("runs a YAML file, under flags and over the environment", async () => {
    const file = join(process.cwd(), "test/fixtures/warp/with-nulls.yml");
    const variables = ["Host=s3.example.test", "AccessKey=a", "SecretKey=SECRET_KEY"].flatMap((pair) => ["-var", pair]);
    const env = { ...offline, WARP_HOST: "other.example.test" };
    const { stdout, stderr } = await runWeft(["run", file, ...variables, "--concurrent=5", "--dry-run"], { env });
    const plan = JSON.parse(stdout);
    expect(plan).toMatchObject({
      agents: 4,
      cleanup: { enabled: false },
      target: { endpoints: [{ host: "s3.example.test" }] },
    });
    expect(plan.stages[1].groups[0]).toMatchObject({ workers: 20, stop: { durationMs: 90_000 } });
    expect(stderr).toContain("--sndbuf has no effect");
    expect(stdout + stderr).not.toContain("SECRET_KEY");
  });

  test.each([
    [["gett"], "Did you mean get?"],
    [["iceberg"], "no Iceberg support"],
    [["get", "--ktls"], "no kernel TLS support"],
    [["put", "--checksum", "xxh3"], "no XXH3 checksum"],
    [["get", "--bucket", "\x1b[2J"], "\\u001b[2J"],
  ])("refuses %j by name", async (args, reason) => {
    const { status, stderr } = await runWeft([...args, "--dry-run"], { env: offline });
    expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
  });

  test.each([
    [["--secret-key", "hush", "get"], "A command must come first"],
    [["get", "--secret-key hush"], "Write --secret-key=VALUE"],
    [["get", "--secret-keyhush"], "Write --secret-key=VALUE"],
    [["run", "get.yml", "-var", "Secret:hush"], "Write NAME=VALUE"],
  ])("refuses %j without repeating the secret", async (args, reason) => {
    const { status, stderr } = await runWeft([...args, "--dry-run"], { env: offline });
    expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
    expect(stderr).not.toContain("hush");
  });

  test("says when --syncstart has just been missed", async () => {
    const missed = new Date(Date.now() - 60_000).toISOString().slice(11, 16);
    const { stderr } = await runWeft(["put", "--syncstart", missed, "--dry-run"], { env: { ...offline, TZ: "UTC" } });
    expect(stderr).toContain("--syncstart is in 24 hours");
  });

  test("names the flag when calibrate is given an empty size", async () => {
    const { status, stderr } = await runWeft(["calibrate", "--obj.size", "4KiB,0"], { env: offline });
    expect([status, stderr]).toEqual([2, "weft: --obj.size: A size must be at least 1 byte.\n"]);
  });

  test.each([
    [["--html", "."], "--html: Cannot write .: it is a folder"],
    [["--stress", "--benchdata", "missing/run"], "--benchdata: Cannot write missing/run.csv.zst"],
  ])("refuses %j before it uses the network", async (flags, reason) => {
    const { status, stderr } = await runWeft(["put", ...flags], { env: offline });
    expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
  });

  test("shows a stack only with --debug", async () => {
    expect((await runWeft(["--debug", "get", "--dry-run", "--objects", "0"])).stderr).toMatch(/\n\s+at /);
  });

  test("ends quietly when its reader has left", async () => {
    const { child, done } = startWeft(["get", "--help"]);
    child.stdout.destroy();
    expect(await done).toMatchObject({ status: 0, stderr: "" });
  });

  test("completes commands, flags and choices in bash", () => {
    const script = `source <("$0" "$1" completion bash)
      try() { COMP_WORDS=(weft "$@"); COMP_CWORD=$#; _weft; echo "\${COMPREPLY[@]}"; }
      try multi; try get --range; try put --host-select r`;
    expect(execFileSync("bash", ["-c", script, process.execPath, WEFT], { encoding: "utf8" })).toBe(
      "multipart multipart-put\n--range --range-size\nroundrobin\n",
    );
  });

  const hasShell = (name) => spawnSync(name, ["--version"]).status === 0;

  test.runIf(hasShell("zsh"))("registers its completion in a zsh that has loaded none", () => {
    // compinit would ask about folders that others can write to.
    const script = `fpath=(\${fpath:#/usr/local/*}); source <("$0" "$1" completion zsh); echo $_comps[weft]`;
    const env = { ...process.env, ZDOTDIR: scratchDirectory() };
    expect(execFileSync("zsh", ["-fc", script, process.execPath, WEFT], { encoding: "utf8", env })).toContain(
      "-F _weft",
    );
  });

  test.runIf(hasShell("fish"))("completes commands, flags and choices in fish", () => {
    const script = `$argv completion fish | source
      complete -C 'weft multi'; complete -C 'weft put --q'; complete -C 'weft put --host-select r'`;
    expect(execFileSync("fish", ["--no-config", "-c", script, process.execPath, WEFT], { encoding: "utf8" })).toBe(
      "multipart\nmultipart-put\n--quiet\nroundrobin\n",
    );
  });
});
