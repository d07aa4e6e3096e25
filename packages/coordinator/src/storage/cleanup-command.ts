import { bracketed, type Target } from "@weft/shared/plan/target";
import { inSection, textFlag, valueFlag } from "../cli/flag";
import { invocationOf } from "../cli/invocation";
import { datasetFlag } from "../dataset/flags";
import { bucketFlags, targetFlags } from "../target/flags";

export const cleanupFlags = {
  ...targetFlags,
  ...inSection("Cleanup", {
    bucket: valueFlag("NAMES", (text) => text.split(",").map((name) => bucketFlags.bucket.read([name])), {
      help: "The bucket, or several with commas. A run file names its own.",
      default: bucketFlags.bucket.default!,
    }),
    prefix: textFlag("PREFIX", { help: "The --prefix that the run had. A run file names its own.", default: "" }),
    dataset: datasetFlag("Remove this named data set instead of a run's objects."),
  }),
};

/** The flags that say how a target is reached, less its keys. */
export const addressFlagsOf = ({
  endpoints,
  tls,
  lookup,
  signature,
}: Pick<Target, "endpoints" | "tls" | "lookup" | "signature">): Record<string, string | undefined> => ({
  host: [...new Set(endpoints.map(({ host, port }) => `${bracketed(host)}:${port}`))].join(","),
  tls: tls && "true",
  insecure: tls?.insecure ? "true" : undefined,
  lookup: lookup === "host" ? lookup : undefined,
  signature: signature === "v2" ? "S3V2" : undefined,
});

/** The command line that removes an id's objects. The keys are left for the user to add. */
export function cleanupCommandOf(target: Target, id: string, buckets: string[], prefix: string): string {
  const texts = {
    ...addressFlagsOf(target),
    ...(target.credentials.kind === "own" && { signature: "IAM" }),
    bucket: buckets.join(",") || undefined,
    prefix: prefix || undefined,
  };
  return invocationOf("cleanup", cleanupFlags, texts, { args: [id], env: {} }).commandLine;
}
