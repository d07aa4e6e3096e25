import { join } from "node:path";
import { afterAll, expect, vi } from "vitest";
import { readRunFile } from "../../packages/coordinator/src/results/run-file/reader";
import { Collector } from "../runfile/records";
import { startAgents } from "../support/agents";
import { startScriptedS3 } from "../support/scripted-s3";
import { scratchDirectory, startWeft } from "../support/weft";

export const BUCKET = "bench";

const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.stop())));

/** Waits until the check passes. */
export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

/** Every row and note of a run file. */
export async function contentsOf(file) {
  const contents = new Collector();
  await readRunFile(file, contents);
  return { rows: contents.rows, notes: (type) => contents.notes.filter((note) => note.type === type) };
}

export const codesOf = (list) => list.map(({ code }) => code);

/** Agent processes and a scripted server that takes 20 ms over each upload, which keeps the load light. */
export async function stage({ agents: count = 2, ...agentOptions } = {}) {
  const slowUploads = ({ operation }) => (operation === "PutObject" ? { delayMs: 20 } : undefined);
  const s3 = await startScriptedS3({ hook: slowUploads, buckets: [BUCKET] });
  servers.push(s3);
  const { agents, flags } = await startAgents(count, agentOptions);
  const base = join(scratchDirectory(), "run");
  const file = `${base}.csv.zst`;
  const uploads = () => s3.log.filter(({ operation }) => operation === "PutObject");

  /** Starts a benchmark on the agents. `report()` waits for its end and checks its exit status. */
  function start(command, args, options = {}) {
    const common = [
      "--bucket",
      BUCKET,
      "--obj.size",
      "100",
      "--concurrent",
      2,
      "--benchdata",
      base,
      "--format",
      "json",
    ];
    const run = startWeft([command, ...s3.flags, ...(count > 0 ? flags : []), ...common, ...args], options);
    async function report(status) {
      const result = await run.done;
      expect(result.status, result.stderr).toBe(status);
      return JSON.parse(result.stdout);
    }
    return { ...run, report };
  }

  return {
    s3,
    agents,
    flags,
    file,
    uploads,
    start,
    /** Resolves once the server has seen this many more uploads. */
    afterUploads(more) {
      const goal = uploads().length + more;
      return until(() => expect(uploads().length).toBeGreaterThanOrEqual(goal));
    },
    /** Each upload has a key of its own, so equal lists mean that no record was lost or doubled. */
    async expectEveryUploadOnce() {
      const keysOf = (list) => list.map(({ key }) => key).sort();
      expect(keysOf((await contentsOf(file)).rows)).toEqual(keysOf(uploads()));
    },
  };
}

/** The longest time between two neighbours. */
export function longestGap(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return Math.max(...sorted.slice(1).map((time, at) => time - sorted[at]));
}
