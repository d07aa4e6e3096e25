import { LIMITS } from "@weft/shared/plan/limits";
import { loadFlags } from "../benchmark/load-flags";
import { objectFlags, objectSizeFlag } from "../benchmark/object-flags";
import { runFlags } from "../benchmark/run-flags";
import { uploadFlags } from "../benchmark/upload-flags";
import type { Invocation } from "../cli/command";
import { integerFlag } from "../cli/flag";
import { bucketFlags, targetFlags } from "../target/flags";
import { datasetFlag } from "./flags";

export const fillFlags = {
  dataset: datasetFlag("The name to give the data set, or of the one to resume."),
  objects: integerFlag({ help: "How many objects in all, over all agents.", min: 1, max: LIMITS.objects }),
  "obj.size": objectSizeFlag("10MiB"),
  buckets: integerFlag({
    help: "Spread the objects over this many buckets: --bucket, then its name with -2, -3 and so on.",
    default: "1",
    min: 1,
    max: LIMITS.buckets,
  }),
  ...targetFlags,
  ...bucketFlags,
  concurrent: loadFlags.concurrent,
  ...objectFlags,
  ...uploadFlags,
  ...runFlags,
};
export type FillInvocation = Invocation<typeof fillFlags>;
