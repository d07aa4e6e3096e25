import { UsageError } from "@weft/shared/errors";
import { groupBy } from "../analysis/collections";
import type { Summary, Warning } from "../analysis/summary";
import { refuseRepeats } from "../runfile/repeats";
import { holmAdjusted } from "../statistics/holm";
import { mean } from "../statistics/sample";
import { welchTest } from "../statistics/student";
import { type Change, type Comparison, type Judgement, judgedChanges, type OperationComparison } from "./comparison";
import { isWarps, parameterDifferences, type RunOperation, settingDifferences } from "./differences";
import { FIGURES } from "./figures";
import { findRegressions, verdictOf } from "./verdict";

/** The chance that equal sides are called different. */
const SIGNIFICANCE = 0.05;

/** Compares one or more runs a side. `limitPercent` is the change for the worse that counts as a regression. */
export function compareRuns(before: Summary[], after: Summary[], limitPercent?: number): Comparison {
  for (const side of [before, after]) refuseRepeats(side);
  const runs = [...before, ...after];
  const allOps = [...new Set(runs.flatMap((run) => Object.keys(run.operations)))].sort();
  const isIn = (side: Summary[], op: string): boolean => side.every((run) => Object.hasOwn(run.operations, op));
  const ops = allOps.filter((op) => isIn(runs, op));
  if (ops.length === 0) {
    const contents = runs.map((run) => `${run.file} has ${Object.keys(run.operations).join(", ") || "none"}`);
    throw new UsageError(`The runs have no operation in common: ${contents.join("; ")}.`);
  }

  const compare = (pick: (summary: Summary) => RunOperation["figures"]): OperationComparison => {
    const [first, second] = [before, after].map((side) => side.map((summary) => ({ summary, figures: pick(summary) })));
    return compareOperation(first!, second!);
  };
  const sections = {
    operations: Object.fromEntries(ops.map((op) => [op, compare((run) => run.operations[op]!)])),
    total: ops.length > 1 && ops.length === allOps.length ? compare((run) => run.total) : undefined,
  };
  allowForManyTests(judgedChanges(sections).map(({ judgement }) => judgement));

  const unshared = allOps.filter((op) => !ops.includes(op));
  const dropped = unshared.filter((op) => isIn(before, op));
  return {
    schema: 1,
    before: before.map((run) => run.file),
    after: after.map((run) => run.file),
    complete: runs.every((run) => run.complete),
    verdict: verdictOf(judgedChanges(sections), before.length, after.length),
    warnings: warningsOf(runs, unshared),
    settings: settingDifferences(before, after),
    ...sections,
    gate:
      limitPercent === undefined
        ? undefined
        : { limitPercent, regressions: findRegressions(judgedChanges(sections), dropped, limitPercent) },
  };
}

function compareOperation(before: RunOperation[], after: RunOperation[]): OperationComparison {
  const changes: Record<string, Change> = {};
  for (const [name, { read }] of Object.entries(FIGURES)) {
    const [first, second] = [before, after].map((side) => side.map(({ figures }) => read(figures)));
    if (isWhole(first!) && isWhole(second!)) changes[name] = changeOf(first, second);
  }

  const errorsOf = (side: RunOperation[]): number => side.reduce((sum, { figures }) => sum + figures.errors, 0);
  const judge = (name: string, betterSign: 1 | -1): void => {
    if (changes[name]) changes[name].judgement = judgementOf(changes[name], betterSign);
  };
  judge(before.some(({ figures }) => figures.bytes > 0) ? "bytesPerSec" : "objectsPerSec", 1);
  if ([...before, ...after].some(({ figures }) => figures.errors || figures.unmade)) judge("successPercent", 1);
  judge("latencyMs.mean", -1);
  judge("latencyMs.p99", -1);
  return {
    differences: parameterDifferences(before, after),
    errors: { before: errorsOf(before), after: errorsOf(after) },
    changes,
  };
}

const isWhole = (values: (number | undefined)[]): values is number[] => !values.includes(undefined);

function changeOf(first: number[], second: number[]): Change {
  const [before, after] = [mean(first), mean(second)];
  const percent = before === after ? 0 : before === 0 ? null : (100 * (after - before)) / before;
  return { before: { mean: before, values: first }, after: { mean: after, values: second }, percent };
}

function judgementOf({ before, after }: Change, betterSign: 1 | -1): Judgement {
  const gain = (after.mean - before.mean) * betterSign;
  const direction = gain > 0 ? "better" : gain < 0 ? "worse" : "same";
  const test = welchTest(before.values, after.values);
  if (!test) return { direction, noise: "unknown" };
  const percentOf = (difference: number): number => (100 * difference) / before.mean;
  const intervalPercent =
    before.mean > 0 ? { low: percentOf(test.interval.low), high: percentOf(test.interval.high) } : undefined;
  return { direction, noise: test.p < SIGNIFICANCE ? "unclear" : "within", p: test.p, intervalPercent };
}

/** Of fifteen figures tested at 5% each, one would differ by chance in every other comparison. */
function allowForManyTests(judgements: Judgement[]): void {
  const tested = judgements.filter(({ p }) => p !== undefined);
  for (const [index, adjustedP] of holmAdjusted(tested.map(({ p }) => p!)).entries()) {
    tested[index]!.adjustedP = adjustedP;
    if (adjustedP < SIGNIFICANCE) tested[index]!.noise = "beyond";
  }
}

function warningsOf(runs: Summary[], unsharedOps: string[]): Warning[] {
  const own = runs.flatMap(({ file, warnings }) => warnings.map((warning) => ({ ...warning, file })));
  // Repeats of one run tend to draw the same warning.
  const warnings = [...groupBy(own, ({ code }) => code)].map(([code, [first, ...others]]) => {
    const files = [...new Set(others.map(({ file }) => file))].filter((file) => file !== first!.file);
    const likewise = files.length > 0 ? ` Likewise ${files.join(", ")}.` : "";
    return { code, message: `${first!.file}: ${first!.message}${likewise}` };
  });
  if (unsharedOps.length > 0) {
    const message = `Not every run has ${unsharedOps.join(", ")}, which is left out.`;
    warnings.push({ code: "unshared-operation", message });
  }
  if (new Set(runs.map(isWarps)).size > 1) {
    const message = "Some runs are warp's, which retries inside a request's time; weft records each failure.";
    warnings.push({ code: "different-tools", message });
  }
  return warnings;
}
