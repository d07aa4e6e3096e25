import type { GroupInput, OperationInput, StopRule } from "@weft/shared/plan/stage";
import { countOf, isOn, type NameKind, type Names, namesOf } from "./names";
import type { KeyUse, LiteralSets } from "./sets";
import { type Notice, refuse, type Work, type WorkOperation } from "./workload";

const TYPES = { read: "get", write: "put", delete: "delete", list: "list" } as const;
const ONE_PASS_RETRIES = 5;

/** A work's groups. Creating and deleting its buckets must come before and after the rest of the stage. */
export interface WorkGroups {
  before?: GroupInput;
  main?: GroupInput;
  after?: GroupInput;
}

/** Undefined for `r(0,0)`, which means no names. */
function rangeOf(work: Work, kind: NameKind): Names | undefined {
  const names = namesOf(work, kind);
  if (names.form === "u" || names.form === "h") {
    refuse(work.place, `a work of type ${work.type} visits each ${kind} once, so it needs a range such as r(1,10).`);
  }
  return names.form === "r" && names.ranges[0].max === 0 ? undefined : { ...names, form: "r" };
}

function onePassGroups(work: Work, sets: LiteralSets, notice: Notice): WorkGroups {
  const buckets = rangeOf(work, "container");
  if (!buckets) return {};
  const pass = (type: KeyUse["type"], objects?: Names): GroupInput => {
    const division = objects ? "object" : "container";
    const workers = Math.min(work.workers, countOf(objects ?? buckets));
    if (objects && workers < work.workers) {
      notice(work.place, `Only ${workers} of ${work.workers} workers run: one for each object of a bucket.`);
    }
    const set = sets.add({ ...work, type, buckets, objects, division, workers, onePass: true });
    return { name: work.name, workers, operations: [{ type, set }], retries: ONE_PASS_RETRIES };
  };
  if (work.type === "init") return { main: pass("create-bucket") };
  if (work.type === "dispose") return { main: pass("delete-bucket") };
  const objects = rangeOf(work, "object");
  return work.type === "prepare"
    ? {
        before: isOn(work, "createContainer") ? pass("create-bucket") : undefined,
        main: objects && pass("put", objects),
      }
    : {
        main: objects && pass("delete", objects),
        after: isOn(work, "deleteContainer") ? pass("delete-bucket") : undefined,
      };
}

/** COSBench gives each worker an equal share of a total, rounded down. */
function stopRuleOf(work: Work, workers: number, notice: Notice): StopRule {
  const evenly = (total: number): number | undefined => (total > 0 ? total - (total % workers) || total : undefined);
  const count = evenly(work.totalOps);
  if (count !== undefined && count < work.totalOps) {
    notice(work.place, `totalOps is split evenly between ${workers} workers, so ${count} operations run.`);
  }
  return { durationMs: work.runtime * 1000 || undefined, count, bytes: evenly(work.totalBytes) };
}

function normalGroup(work: Work, sets: LiteralSets, notice: Notice): GroupInput {
  const workers = Math.min(work.workers, work.totalOps || work.workers);
  if (workers < work.workers)
    notice(work.place, `Only ${workers} of ${work.workers} workers run: one for each of totalOps.`);
  const operationOf = (operation: WorkOperation): OperationInput[] => {
    const type = TYPES[operation.type];
    if (type === "list" && !operation.config.has("containers")) {
      notice(operation.place, "This list names no containers, so it is left out.");
      return [];
    }
    if (type === "list")
      notice(operation.place, "list fetches one page of the bucket. COSBench sends S3 no request for it.");
    const buckets = namesOf(operation, "container");
    const objects = type === "list" ? undefined : namesOf(operation, "object");
    const set = sets.add({ ...operation, type, buckets, objects, workers, onePass: false });
    return [{ type, set, weight: operation.ratio }];
  };
  const operations = work.operations.flatMap(operationOf);
  if (operations.length === 0) refuse(work.place, 'this work sends no request. Give its list "containers=".');
  const timed = work.runtime > 0;
  return {
    name: work.name,
    workers,
    operations,
    stop: stopRuleOf(work, workers, notice),
    warmupMs: timed ? work.rampup * 1000 : 0,
    cooldownMs: timed ? work.rampdown * 1000 : 0,
    verify: work.operations.some((operation) => operation.type === "read" && isOn(operation, "hashCheck")),
  };
}

export function groupsOf(work: Work, sets: LiteralSets, notice: Notice): WorkGroups {
  if (work.type === "delay") return {};
  return work.type === "normal" ? { main: normalGroup(work, sets, notice) } : onePassGroups(work, sets, notice);
}
