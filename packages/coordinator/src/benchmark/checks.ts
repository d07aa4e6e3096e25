import { UsageError } from "@weft/shared/errors";
import { CAPABILITIES, type Design, type RunContext, type Workload } from "../workloads/workload";
import type { BenchmarkInvocation } from "./flags";

const SDK_OPERATIONS = ["put", "get", "stat", "delete", "list", "copy", "get-part", "multipart-put"];
const BODY_READS = ["get", "get-part"];

/** Refuses what a workload cannot honour, and says which flags do nothing. It needs no network. */
export function checkFlags(workload: Workload, run: RunContext, { name, flags }: BenchmarkInvocation): void {
  const asked = { access: flags.access.kind !== "uniform", verify: flags.verify, audit: flags.audit };
  const lacked = CAPABILITIES.find((flag) => asked[flag] && !workload.supports.includes(flag));
  if (lacked) throw new UsageError(`"${name}" cannot do --${lacked}. Drop the flag.`);
  if (flags.rate === undefined) run.noticeUnused(["rate.arrivals", "rate.ramp"], "it goes with --rate.");
  if (!flags.autoterm) run.noticeUnused(["autoterm.dur", "autoterm.pct"], "it goes with --autoterm.");
  if (flags["sse-s3-encrypt"]) run.noticeUnused(["encrypt"], "--sse-s3-encrypt wins over it.");
  if (flags["disable-multipart"]) run.noticeUnused(["part.size"], "--disable-multipart is set.");
}

/** The same, for what shows only once the workload has chosen its objects and operations. */
export function checkDesign({ sets, operations }: Design, run: RunContext, { name, flags }: BenchmarkInvocation): void {
  const isListed = sets.some(({ keys }) => keys.kind === "listed");
  const isDataset = sets.some(({ keys }) => keys.kind === "computed" && keys.id !== run.runId);
  if (flags["wipe-bucket"] && (isListed || isDataset)) {
    throw new UsageError("--wipe-bucket would delete the objects that this run is to use. Drop it.");
  }
  if (flags.verify && isListed) {
    throw new UsageError(
      '--verify knows only what weft wrote. Use "weft fill" and --dataset instead of --list-existing.',
    );
  }
  if (flags.encrypt && !flags["sse-s3-encrypt"] && (isListed || isDataset)) {
    throw new UsageError("--encrypt makes a new key, which cannot read objects that exist already. Drop it.");
  }
  if (!operations.some(({ type }) => BODY_READS.includes(type))) {
    run.noticeUnused(["verify"], "this run downloads nothing. --audit reads back what it wrote.");
  }
  if (
    flags.engine === "sdk" &&
    operations.some(({ type, options }) => !SDK_OPERATIONS.includes(type) || options?.post)
  ) {
    throw new UsageError(`--engine sdk cannot run "${name}" with these flags. Drop --engine.`);
  }
}
