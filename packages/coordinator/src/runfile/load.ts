import { Aggregator } from "../analysis/aggregator";
import type { Summary } from "../analysis/summary";
import { readRunFile } from "./reader";

/** The figures of any run file. */
export async function loadSummary(
  path: string,
  ...options: ConstructorParameters<typeof Aggregator>
): Promise<Summary> {
  const aggregator = new Aggregator(...options);
  await readRunFile(path, aggregator);
  return aggregator.summary(path);
}
