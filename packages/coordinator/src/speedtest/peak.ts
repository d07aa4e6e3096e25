import { groupBy } from "@weft/shared/collections";
import { formatValue } from "../html/units";
import type { Sample } from "./sample";

/** The samples at one concurrency, slowest first. */
export const levelsOf = (samples: Sample[]): Sample[][] =>
  [...groupBy(samples, ({ concurrency }) => concurrency).values()].map((level) =>
    level.toSorted((a, b) => a.bytesPerSec - b.bytesPerSec),
  );

/** The samples of the fastest concurrency. Each counts with its slower one, so that one lucky moment is no peak. */
export const peakLevelOf = (samples: Sample[]): Sample[] | undefined =>
  levelsOf(samples)
    .filter((level) => level.at(-1)!.bytesPerSec > 0)
    .map((level) => level.filter(({ bytesPerSec }) => bytesPerSec > 0))
    .sort((a, b) => b[0]!.bytesPerSec - a[0]!.bytesPerSec)[0];

/** `4.24 MiB/s to 6.63 MiB/s` */
export const spreadText = (level: Sample[]): string =>
  [level[0]!, level.at(-1)!].map(({ bytesPerSec }) => formatValue("bytesPerSec", bytesPerSec)).join(" to ");
