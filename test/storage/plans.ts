import { namerOf, randomId } from "../../packages/shared/src/plan/object-keys";
import { parsePlan } from "../../packages/shared/src/plan/plan";

/** A plan for `setUpBuckets`, which looks at little but the target, the set-up and the cleanup. */
export function planFor(target, bucket, { setup = {}, cleanup = {}, type = "put", keys = undefined } = {}) {
  const runId = randomId();
  return parsePlan({
    runId,
    seed: 1,
    agents: 1,
    target,
    setup: { buckets: [bucket], ...setup },
    sets: [{ keys: keys ?? { kind: "computed", buckets: [bucket], id: runId, prefix: cleanup.prefix, count: 0 } }],
    stages: [{ name: type, phase: "measured", groups: [{ workers: 1, operations: [{ type }] }] }],
    cleanup,
  });
}

export const ownKeys = (plan, count) => Array.from({ length: count }, (_, index) => namerOf(plan.sets[0].keys)(index));

/** Keys that resemble a run's own and are not. */
export const lookAlikes = ({ runId, cleanup: { prefix } }) => [
  `${prefix}00-${runId}.rnd`,
  `${prefix}00-${runId}x/0.rnd`,
  `${prefix}zz-${runId}/0.rnd`,
  `${prefix}${runId}x.0.rnd`,
  `${prefix}${runId}.csv.zst`,
  `${prefix}${runId}/0.rnd`,
  `${prefix}backup/00-${runId}/0.rnd`,
  `${prefix}00-${randomId()}/0.rnd`,
  `elsewhere/${prefix}00-${runId}/0.rnd`,
];

export async function putAll(server, Bucket, keys) {
  for (let at = 0; at < keys.length; at += 16) {
    await Promise.all(keys.slice(at, at + 16).map((Key) => server.send("PutObject", { Bucket, Key, Body: "data" })));
  }
}
