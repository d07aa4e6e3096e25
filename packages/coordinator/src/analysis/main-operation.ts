import { chainsOf } from "./spans";
import type { OperationSummary, Summary } from "./summary";

/**
 * The operation that a run is about, where the total would mislead: warp's files hold the uploads that prepared a run
 * as a PUT before it, and a multipart upload's other steps move no data.
 */
export function mainOperationOf({
  operations,
  stages,
}: Pick<Summary, "operations" | "stages">): [string, OperationSummary] | undefined {
  const entries = Object.entries(operations);
  if (stages || entries.length < 2) return undefined;
  if (operations.PUTPART) return ["PUTPART", operations.PUTPART];
  const [last, ...earlier] = chainsOf(entries, ([, { window }]) => window).reverse();
  return earlier.length > 0 && last!.length === 1 ? last![0] : undefined;
}
