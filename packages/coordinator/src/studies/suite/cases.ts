import { LIMITS } from "@weft/shared/plan/limits";
import { choiceFlag, durationFlag, type FlagValues, integerFlag, switchFlag, valueFlag } from "../../flags/flag";
import { mapOf, type YamlValue, yamlError } from "../../flags/yaml";
import { parseObjectSize } from "../../plans/load-flags/object-flags";
import { MAX_CYCLES } from "./flags";
import { DOWNLOADS, OPERATIONS, type Row } from "./row";
import { readSettings, several } from "./settings";

export const MAX_RUNS = 100_000;

const size = valueFlag("SIZE", parseObjectSize, { help: "Bytes." });
const caseKeys = {
  operations: several(choiceFlag(OPERATIONS, { help: "What to measure." })),
  sizes: several(size),
  concurrency: several(integerFlag({ help: "Workers over all agents.", min: 1 })),
  downloads: several(choiceFlag(DOWNLOADS, { help: "How a get is authorised.", default: "signed" })),
  duration: durationFlag({ help: "How long each run lasts." }),
  count: integerFlag({ help: "How many objects each run handles.", min: 1, max: LIMITS.objects }),
  objects: integerFlag({ help: "How many objects a timed run prepares.", min: 1, max: LIMITS.objects }),
  batch: integerFlag({ help: "Keys in each delete request.", min: 1, max: 1000 }),
  "max-bytes": size,
  multipart: switchFlag({ help: "Whether large uploads go in parts.", default: "true" }),
  cycles: integerFlag({ help: "Cycles, if not the suite's.", min: 1, max: MAX_CYCLES }),
};
const LISTS = ["operations", "sizes", "concurrency", "downloads"] as const;
type Case = FlagValues<typeof caseKeys>;

/** Upper bounds that scale a suite down for a trial. */
export type Caps = Partial<Record<"durationMs" | "objects" | "sizeBytes" | "concurrency", number>>;

const capped = <Value extends number | undefined>(value: Value, cap = Number.POSITIVE_INFINITY): Value =>
  (value === undefined ? value : Math.min(value, cap)) as Value;

function problemOf(settings: Case): string | undefined {
  const { operations, duration, count, objects } = settings;
  const missing = LISTS.find((key) => settings[key].length === 0);
  if (missing) return `This case needs "${missing}".`;
  if (LISTS.reduce((rows, key) => rows * settings[key].length, 1) > MAX_RUNS)
    return `This case has over ${MAX_RUNS} rows.`;
  if (!duration === !count) return 'A case needs either "duration" or "count", above 0, and not both.';
  if (count && objects) return '"count" already says how many objects there are. Remove "objects".';
  if (count && settings["max-bytes"]) return '"count" already bounds the bytes. Remove "max-bytes".';
  if (settings.sizes.some((bytes) => bytes > (settings["max-bytes"] ?? bytes))) return '"max-bytes" is below a size.';
  const prepared = operations.find((operation) => operation !== "put");
  if (duration && prepared && !objects) return `A timed ${prepared} needs "objects": how many to upload beforehand.`;
  if (settings.batch && !operations.includes("delete")) return '"batch" applies only to delete.';
  return undefined;
}

/** A case's rows: by size, then operation, then concurrency. */
export function readCase(value: YamlValue, caps: Caps): { rows: Row[]; cycles?: number } {
  const settings = readSettings(caseKeys, mapOf(value, "case", Object.keys(caseKeys)), LISTS);
  const problem = problemOf(settings);
  if (problem) throw yamlError(value, problem);
  const kinds = settings.operations.flatMap((operation): Pick<Row, "operation" | "download">[] =>
    operation === "get" ? settings.downloads.map((download) => ({ operation, download })) : [{ operation }],
  );
  const rows = settings.sizes.flatMap((sizeBytes) =>
    kinds.flatMap((kind) =>
      settings.concurrency.map(
        (concurrency): Row => ({
          ...kind,
          sizeBytes: capped(sizeBytes, caps.sizeBytes),
          concurrency: capped(concurrency, caps.concurrency),
          durationMs: capped(settings.duration || undefined, caps.durationMs),
          count: capped(settings.count, caps.objects),
          objects: kind.operation === "put" ? undefined : capped(settings.objects, caps.objects),
          batch: kind.operation === "delete" ? settings.batch : undefined,
          maxBytes: kind.operation === "put" ? settings["max-bytes"] : undefined,
          upload: settings.multipart ? undefined : "single",
        }),
      ),
    ),
  );
  return { rows, cycles: settings.cycles };
}
