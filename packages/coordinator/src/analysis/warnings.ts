import { ErrorClass } from "@weft/shared/records/error-classes";
import type { Health } from "@weft/shared/records/notes";
import { formatCount, formatDuration } from "@weft/shared/units/format";
import { counted, formatRates, formatShare } from "../report/figures";
import { groupBy, sortedByName, sumOf } from "./collections";
import type { AnalysisOptions } from "./options";
import { onlyPrepares } from "./outcome";
import type { RunNotes } from "./run-notes";
import { MAX_SEGMENTS } from "./segments";
import { hullOf, lengthOf, perSecond } from "./spans";
import { type Audit, type OperationSummary, successesOf, type Warning } from "./summary";
import type { Cohort } from "./windows";

const SHORT_RUN_MS = 5000;
const FEW_REQUESTS = 100;
const LONG_REQUEST_SHARE = 0.1;
/** An agent is saturated if this share of its samples in one window is. */
const SATURATED_SHARE = 1 / 3;
const UNEVEN_RATIO = 1.5;
/** With fewer requests for each agent, chance alone makes rates differ by that much. */
const UNEVEN_MIN_REQUESTS = 30;

interface Evidence {
  total: OperationSummary;
  prepare?: OperationSummary;
  audit?: Audit;
  /** The measured ones. */
  cohorts: Cohort[];
  notes: RunNotes;
  options: AnalysisOptions;
}

function tooLittle({ total, notes, options }: Evidence): Warning | undefined {
  const { requests, measuredMs = 0 } = total;
  if (requests === 0) {
    const filtered = options.op || options.host || options.skipMs || options.offset;
    if (filtered) return { code: "no-requests", message: "No measured request is left after the --analyze filters." };
    return onlyPrepares(notes.run?.plan) ? undefined : { code: "no-requests", message: "No request was measured." };
  }
  if (successesOf(total) === 0)
    return { code: "no-successes", message: `No request succeeded, out of ${formatCount(requests)}.` };
  if (measuredMs >= SHORT_RUN_MS && requests >= FEW_REQUESTS) return undefined;
  return {
    code: "short-run",
    message: `These figures rest on ${counted(requests, "request")} in ${formatDuration(measuredMs)}. Run longer before relying on them.`,
  };
}

/** Requests that only wait in a queue at the deadline are credited with work too, about half a latency's worth. */
function longRequests({
  total: { latencyMs, serviceMs, span, window, measuredMs = 0 },
}: Evidence): Warning | undefined {
  const { mean } = serviceMs ?? latencyMs;
  if (!span || span.endMs <= window.endMs || mean <= LONG_REQUEST_SHARE * measuredMs) return undefined;
  return {
    code: "long-requests",
    message:
      `Requests took ${formatDuration(mean)} on average in a window of ${formatDuration(measuredMs)}, so those in flight ` +
      `at its end weigh heavily and the rates may be too high. Run for at least ${formatDuration(50 * mean)}.`,
  };
}

const someNames = (names: string[]): string =>
  names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");

function remedyFor({ cpu, cores, loopUtilization }: Health, threads: number | undefined): string {
  // A thread that is busy without using a core is waiting for one.
  if (cpu < loopUtilization / 2) return "Other processes took its CPU: add agents on machines of their own";
  if (threads === undefined || threads >= Math.floor(cores)) return "Add agents or give them more cores";
  return `Raise --workers from ${threads} to ${Math.floor(cores)}, or add agents`;
}

function saturated({ cohorts, notes }: Evidence): Warning | undefined {
  const found = sortedByName(notes.agents).flatMap(([name, { health, threads }]) => {
    const busy = cohorts
      .map(({ window }) => health.within(window))
      .find((during) => during && during.saturated >= Math.max(2, SATURATED_SHARE * during.samples));
    return busy ? { name, threads, ...busy } : [];
  });
  const [worst] = found.toSorted((a, b) => b.saturated / b.samples - a.saturated / a.samples);
  if (!worst) return undefined;
  const { cpu, cores, loopUtilization } = worst.mean;
  const remedy = remedyFor(worst.mean, worst.threads);
  const names = someNames(found.map(({ name }) => name));
  return {
    code: "agent-saturated",
    message:
      `${found.length > 1 ? `Agents ${names} were saturated, ${worst.name}` : `Agent ${names} was saturated`} for ` +
      `${formatShare(worst.saturated, worst.samples)} of the measured time (${cpu.toFixed(1)} of ${cores} cores in use, busiest ` +
      `thread ${Math.round(100 * loopUtilization)}% busy). The figures may show the client's limit and not the storage's. ${remedy}.`,
  };
}

/** Each agent's rates over its own active time, since in a run bound by count a slow agent only takes longer. */
function unevenIn({ cells, threadsByAgent }: Cohort, notes: RunNotes): Warning | undefined {
  const byAgent = groupBy(
    cells.flatMap((cell) => [...cell.agents.byName.values()]),
    (part) => part.name,
  );
  const agents = [...byAgent].flatMap(([name, parts]) => {
    const tallies = parts.map((part) => part.tally);
    const activeMs = lengthOf(hullOf(tallies.map((tally) => tally.span)));
    if (notes.agents.get(name)?.lost || activeMs === 0) return [];
    const successes = sumOf(tallies, successesOf);
    const rate = (amount: "bytes" | "objects"): number =>
      perSecond(
        sumOf(tallies, (tally) => tally[amount]),
        activeMs,
      );
    const requestRate = perSecond(successes, activeMs);
    const text = (): string => `${name} did ${formatRates(rate("bytes"), rate("objects"))}`;
    return { successes, requestRate, threadRate: requestRate / threadsByAgent.get(name)!, text };
  });
  if (agents.length < 2 || sumOf(agents, (agent) => agent.successes) < UNEVEN_MIN_REQUESTS * agents.length)
    return undefined;
  agents.sort((a, b) => a.threadRate - b.threadRate);
  const slowest = agents[0]!;
  const fastest = agents.at(-1)!;
  // An agent with fewer threads is rightly slower, and one under an arrival rate rightly uses more threads.
  if (fastest.threadRate <= UNEVEN_RATIO * slowest.threadRate) return undefined;
  if (fastest.requestRate <= UNEVEN_RATIO * slowest.requestRate) return undefined;
  return {
    code: "agents-uneven",
    message:
      `The agents' rates differ widely: ${slowest.text()} and ${fastest.text()}. Check the slower agents' network ` +
      "paths and CPU; `weft calibrate` shows what each can do.",
  };
}

const uneven = ({ cohorts, notes }: Evidence): Warning | undefined =>
  cohorts.map((cohort) => unevenIn(cohort, notes)).find(Boolean);

function clientLimit({ total, prepare }: Evidence): Warning | undefined {
  const count = sumOf([total, prepare], (figures) => figures?.errorsByClass[ErrorClass.clientLimit] ?? 0);
  const first = [total, prepare]
    .flatMap((figures) => figures?.firstErrors ?? [])
    .find((one) => one.class === ErrorClass.clientLimit);
  return (
    first && {
      code: "client-limit",
      message: `${counted(count, "request")} failed at a limit of the client, not of the storage. ${first.agent}: ${first.message}`,
    }
  );
}

function incompleteSet({ total }: Evidence): Warning | undefined {
  const count = total.missing;
  if (!count) return undefined;
  return {
    code: "dataset-incomplete",
    message:
      `The data set is incomplete: ${counted(count, "request")} asked for objects that are no longer in it. ` +
      "They do not count as errors. Unless something deleted them, the storage has lost them. " +
      "`weft fill --dataset NAME` restores them.",
  };
}

function unmadeArrivals({ total: { unmade, requests } }: Evidence): Warning | undefined {
  if (!unmade) return undefined;
  return {
    code: "arrivals-unmade",
    message:
      `${counted(unmade, "arrival")} (${formatShare(unmade, unmade + requests)}) never started, so the rate was not ` +
      "kept. Lower --rate, or raise --concurrent if the storage has room.",
  };
}

function segmentsCut({ cohorts }: Evidence): Warning | undefined {
  if (!cohorts.some(({ cells }) => cells.some((cell) => cell.segments?.overflowed))) return undefined;
  return {
    code: "segments-omitted",
    message: `--analyze.out leaves out an operation with over ${formatCount(MAX_SEGMENTS)} segments. Raise --analyze.dur.`,
  };
}

function auditUnsure({ audit, notes }: Evidence): Warning | undefined {
  if (audit?.verdict !== "inconclusive" || notes.endMs === undefined) return undefined;
  const cause =
    audit.unchecked > 0
      ? `it could not read ${counted(audit.unchecked, "object")}`
      : notes.partial
        ? "the run is partial"
        : "it had no object to read";
  return { code: "audit-inconclusive", message: `The audit cannot say that nothing was lost: ${cause}.` };
}

const CHECKS = [
  tooLittle,
  longRequests,
  clientLimit,
  saturated,
  uneven,
  unmadeArrivals,
  incompleteSet,
  auditUnsure,
  segmentsCut,
];

export const findWarnings = (evidence: Evidence): Warning[] => CHECKS.flatMap((check) => check(evidence) ?? []);
