// Uploads 100 objects, reads them for two seconds, then finds the slowest read in the run file.
// Set S3_HOST, S3_PORT, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
import { type PlanInput, type RunRecord, randomId, readRecords, readSummary, runPlan } from "weft-bench";

const { S3_HOST = "127.0.0.1", S3_PORT = "9000", AWS_ACCESS_KEY_ID = "", AWS_SECRET_ACCESS_KEY = "" } = process.env;
const bucket = "weft-api-example";
const file = "example.csv.zst";

// Cleanup removes the keys that carry the run's id, so the object set takes the same one.
const runId = randomId();

const plan: PlanInput = {
  runId,
  seed: 1,
  agents: 1,
  target: {
    endpoints: [{ host: S3_HOST, port: Number(S3_PORT) }],
    credentials: { kind: "keys", accessKey: AWS_ACCESS_KEY_ID, secretKey: AWS_SECRET_ACCESS_KEY },
  },
  setup: { buckets: [bucket] },
  sets: [
    { keys: { kind: "computed", buckets: [bucket], id: runId, count: 100 }, sizes: { kind: "fixed", bytes: 4096 } },
  ],
  stages: [
    {
      name: "upload",
      phase: "prepare",
      groups: [{ workers: 4, operations: [{ type: "fill" }], retries: 5, mustSucceed: true }],
    },
    {
      name: "read",
      phase: "measured",
      groups: [{ workers: 4, operations: [{ type: "get" }], stop: { durationMs: 2000 } }],
    },
  ],
};

const { exitStatus } = await runPlan(plan, { file, quiet: true });
process.exitCode = exitStatus;

const { total } = await readSummary(file);
console.log(`${total.requests} reads, ${total.errors} failed, ${total.objectsPerSec.toFixed(0)} a second`);

let slowest: RunRecord | undefined;
await readRecords(file, (record) => {
  if (record.phase === "measured" && record.durationMs > (slowest?.durationMs ?? 0)) slowest = record;
});
if (slowest) console.log(`Slowest: ${slowest.durationMs.toFixed(1)} ms for ${slowest.key}`);
