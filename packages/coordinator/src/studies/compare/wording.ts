import { formatMiBPerSec, formatMs } from "../../results/summary/wording";
import type { Change, Difference, JudgedChange, Judgement } from "./comparison";
import { FIGURES, type FigureUnit } from "./figures";

export const signed = (value: number, decimals: number): string =>
  `${value < 0 ? "-" : "+"}${Math.abs(value).toFixed(decimals)}`;

export const percentText = ({ percent }: Change): string => (percent === null ? "up from 0" : `${signed(percent, 2)}%`);

const FORMATS: Record<FigureUnit, (value: number) => string> = {
  bytesPerSec: formatMiBPerSec,
  objectsPerSec: (value) => `${value.toFixed(2)} obj/s`,
  ms: formatMs,
  // Rounded down, so that 100% means no failure.
  percent: (value) => `${Math.floor(value * 1000) / 1000}%`,
};

const valueText = (figure: string, value: number): string => FORMATS[FIGURES[figure]!.unit](value);

const JUDGED_NAMES: Record<string, string> = {
  bytesPerSec: "throughput",
  objectsPerSec: "throughput",
  successPercent: "share of successes",
  "latencyMs.mean": "mean latency",
  "latencyMs.p99": "p99 latency",
};

export const figureName = (figure: string): string => JUDGED_NAMES[figure]!;

/** `GET throughput -12.00% (worse)` */
export const describeChange = (change: JudgedChange): string =>
  `${change.op} ${figureName(change.figure)} ${percentText(change)} (${change.judgement.direction})`;

function noiseText({ noise, direction }: Judgement): string {
  return { beyond: `${direction}, beyond noise`, unclear: "unclear", within: "within noise", unknown: "unknown" }[
    noise
  ];
}

/** The judged changes as a table, for the terminal and the page. */
export function judgementTable(changes: JudgedChange[]): { header: string[]; rows: string[][] } {
  const rows = changes.map((change) => {
    const { op, figure, before, after, judgement } = change;
    const { low, high } = judgement.intervalPercent ?? {};
    return [
      op,
      figureName(figure),
      valueText(figure, before.mean),
      valueText(figure, after.mean),
      percentText(change),
      low === undefined || high === undefined ? "-" : `${signed(low, 1)}% to ${signed(high, 1)}%`,
      noiseText(judgement),
    ];
  });
  return { header: ["Operation", "Figure", "Before", "After", "Change", "95% interval", "Noise"], rows };
}

export const differenceText = ({ name, before, after }: Difference): string =>
  `${name}: ${before.join(" or ")} -> ${after.join(" or ")}`;
