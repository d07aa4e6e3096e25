import type { Unit } from "../../present/page/page";
import type { Cell, RowResult } from "./results";
import type { Row } from "./row";

/** The figure that a row is shown by. */
export function headlineOf({ count, operation }: Row): { unit: Unit; field: RowResult["metric"] | "bytesPerSec" } {
  if (count !== undefined) return { unit: "ms", field: "elapsedMs" };
  const field = operation === "put" || operation === "get" ? "bytesPerSec" : "objectsPerSec";
  return { unit: field, field };
}

const times = (ratio: number): string => (ratio < 0.1 ? ratio.toPrecision(2) : ratio.toFixed(2));

/** `leader`, `0.82× (0.79 to 0.85)`. The short form leaves out the interval. */
export function standingOf({ comparable, ratio }: Cell, short = false): string | undefined {
  if (!comparable) return "not comparable";
  if (!ratio || ratio.verdict === "leader") return ratio?.verdict;
  const interval = ratio.low === undefined || short ? "" : ` (${times(ratio.low)} to ${times(ratio.high!)})`;
  return `${times(ratio.value)}×${interval}${ratio.verdict === "no clear difference" ? `, ${ratio.verdict}` : ""}`;
}
