import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startEmbeddedS3 } from "../../packages/agent/src/test-servers/demo/server";
import { TOKEN } from "../support/agents";
import { ROOT } from "../support/checkout";
import { outputOf } from "../support/commands";
import { findTool } from "../support/tools";
import { runWeft, scratchDirectory, startWeft, WEFT } from "../support/weft";

const UNIT = join(ROOT, "deploy/systemd/weft-agent.service");
const unit = readFileSync(UNIT, "utf8");
const analyze = findTool("systemd-analyze");

describe.skipIf(!analyze)("systemd-analyze", () => {
  test("verifies the unit without a remark", async () => {
    const copy = join(scratchDirectory(), "weft-agent.service");
    writeFileSync(copy, unit.replace("ExecStart=weft", `ExecStart=${WEFT}`));
    // An unknown setting is only a line on stderr.
    expect(await outputOf(["sh", "-c", '"$0" verify "$1" 2>&1', analyze, copy])).not.toContain("weft-agent");
  });

  test("rates the unit's exposure under 2 of 10", async () => {
    const [, exposure] = /exposure level.*: ([\d.]+)/.exec(
      await outputOf([analyze, "security", "--offline=true", UNIT]),
    );
    expect(Number(exposure)).toBeLessThan(2);
  });
});

test("the unit's command serves a coordinator that has the token, and stops cleanly", async () => {
  const variables = {
    CREDENTIALS_DIRECTORY: scratchDirectory(),
    CACHE_DIRECTORY: scratchDirectory(),
    WEFT_AGENT_ARGS: "127.0.0.1:0 --workers=1",
  };
  writeFileSync(join(variables.CREDENTIALS_DIRECTORY, /^LoadCredential=(\w+):/m.exec(unit)[1]), `${TOKEN}\n`);
  const line = /^ExecStart=weft (.*)/m.exec(unit)[1].replace(/\$\{?(\w+)\}?/g, (_, name) => variables[name]);
  const agent = startWeft(line.split(" "));
  const [, address] = await agent.waitFor(/Listening on ([\d.:]+)/);
  const server = await startEmbeddedS3();
  onTestFinished(() => server.close());
  const put = [
    "put",
    `--host=127.0.0.1:${server.port}`,
    `--warp-client=${address}`,
    "--duration=1s",
    "--obj.size=1KiB",
  ];
  expect(await runWeft(put)).toMatchObject({ status: 1, stderr: expect.stringContaining("WEFT_TOKEN") });
  expect(await runWeft(put, { env: { WEFT_TOKEN: TOKEN } })).toMatchObject({ status: 0 });
  agent.child.kill("SIGTERM");
  expect((await agent.done).status).toBe(0);
});
