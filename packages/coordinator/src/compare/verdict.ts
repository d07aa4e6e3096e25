import { counted } from "../report/figures";
import type { JudgedChange, Regression } from "./comparison";
import { describeChange } from "./wording";

export function verdictOf(changes: JudgedChange[], runsBefore: number, runsAfter: number): string {
  if (runsBefore < 2 || runsAfter < 2) {
    const side = runsBefore === runsAfter ? "a side" : "on one side";
    return (
      `With one run ${side}, weft cannot know the run-to-run noise, so it cannot say whether these changes are real. ` +
      "Give three or more a side: weft cmp BEFORE... vs AFTER..."
    );
  }
  const beyond = changes.filter(({ judgement }) => judgement.noise === "beyond");
  const unclear = changes.filter(({ judgement }) => judgement.noise === "unclear").length;
  const found =
    beyond.length > 0
      ? `Beyond the run-to-run noise: ${beyond.map(describeChange).join("; ")}.`
      : `No change stands out from the run-to-run noise of ${runsBefore} and ${runsAfter} runs.`;
  return unclear > 0 ? `${found} More runs are needed to settle ${counted(unclear, "unclear change")}.` : found;
}

/** Changes for the worse above the limit, unless the runs show that they are noise. */
export function findRegressions(changes: JudgedChange[], droppedOps: string[], limitPercent: number): Regression[] {
  const counts = ({ figure, percent, judgement: { direction, noise } }: JudgedChange): boolean => {
    if (direction !== "worse" || Math.abs(percent ?? Infinity) <= limitPercent) return false;
    // One run with many failures is a finding, though it makes its side's spread large.
    if (figure === "successPercent") return true;
    // The tail moves by more than any useful limit between two single runs.
    return noise === "unknown" ? figure !== "latencyMs.p99" : noise !== "within";
  };
  return [
    ...changes
      .filter(counts)
      .map((change) => ({ op: change.op, figure: change.figure, message: describeChange(change) })),
    ...droppedOps.map((op) => ({ op, figure: "missing", message: `${op} is missing from a later run` })),
  ];
}
