import { randomBytes } from "node:crypto";
import { VERSION } from "@weft/shared/base/bundle";
import { Exit, UsageError, WeftError } from "@weft/shared/base/errors";
import { LIMITS } from "@weft/shared/plan/limits";
import { BatchBuilder } from "@weft/shared/records/builder";
import { type Note, RUN_FILE_FORMAT } from "@weft/shared/records/notes";
import type { Warning } from "@weft/shared/tally/figures";
import { hullOf } from "@weft/shared/tally/spans";
import type { RunFiles } from "../../output/run-files";
import { refuseRepeats } from "../run-file/repeats";
import { RunFileWriter } from "../run-file/writer";
import { Cursor, type Placement } from "./cursor";
import { type Joined, joinStretches, sourcesOfMerge, timingWarnings, uniqueNames } from "./joining";
import { type InputStage, type Survey, surveyFile } from "./survey";

export interface Merged {
  requests: number;
  complete: boolean;
  warnings: Warning[];
}

/** With more rows than this waiting to be written, reading pauses. */
const MAX_PENDING_ROWS = 200_000;

/** Joins CSV run files into one, in order of time. Each is read twice, so that none is held in memory. */
export async function mergeRows(paths: string[], output: RunFiles, commandLine: string): Promise<Merged> {
  const surveys: Survey[] = [];
  for (const path of paths) surveys.push(await surveyFile(path));
  const empty = surveys.find(({ threads }) => threads === 0);
  if (empty) throw new UsageError(`${empty.summary.file} holds no records. Leave it out.`);
  refuseRepeats(surveys.map(({ summary }) => summary));

  const originMs = Math.min(...surveys.map(({ run }) => run.originMs));
  const stages = surveys.flatMap((survey) => survey.stages);
  const endMs = hullOf(stages).endMs - originMs;
  if (endMs > LIMITS.durationMs) {
    throw new UsageError("The runs span more than 90 days, which one file cannot hold. Compare them with weft cmp.");
  }
  const joined = joinStretches(stages);
  const warnings = timingWarnings(joined, paths.length);

  const writer = await RunFileWriter.create(output);
  try {
    writer.note(runNoteOf(surveys, originMs, commandLine));
    for (const note of windowNotes(joined, originMs)) writer.note(note);
    for (const warning of warnings) writer.note({ type: "warning", ...warning });
    const placements = placementsOf(surveys, joined, originMs);
    const cursors = paths.map((path, index) => new Cursor(path, placements[index]!, (note) => writer.note(note)));
    const requests = await interleave(cursors, writer);
    writer.note({ type: "end", atMs: endMs });
    const { error } = await writer.close();
    if (error) throw new WeftError("write-failed", error, Exit.partial);
    return { requests, complete: surveys.every(({ summary }) => summary.complete), warnings };
  } finally {
    await writer.close();
  }
}

function runNoteOf(surveys: Survey[], originMs: number, commandLine: string): Note {
  const shared = (field: "settings" | "labels"): Record<string, string> =>
    Object.fromEntries(
      Object.entries(surveys[0]!.run[field]).filter(([name, value]) =>
        surveys.every(({ run }) => run[field][name] === value),
      ),
    );
  return {
    type: "run",
    format: RUN_FILE_FORMAT,
    id: randomBytes(5).toString("hex"),
    version: VERSION,
    originMs,
    command: "merge",
    commandLine,
    settings: shared("settings"),
    labels: shared("labels"),
    sources: sourcesOfMerge(surveys.map(({ summary }) => summary)),
  };
}

function windowNotes(joined: Joined<InputStage>[], originMs: number): Note[] {
  return joined.flatMap(({ members, window }, stage) =>
    [...new Map(members.flatMap(({ groups }) => [...groups]))].map(([group, own]): Note => {
      const { startMs, endMs } = members.length === 1 ? own : window;
      // A prepare or an audit lasts from its first start to its last end.
      if (!members[0]!.measured) return { type: "window", stage, group, startMs: hullOf(members).startMs - originMs };
      return { type: "window", stage, group, startMs: startMs - originMs, endMs: endMs - originMs };
    }),
  );
}

function placementsOf(surveys: Survey[], joined: Joined<InputStage>[], originMs: number): Placement[] {
  const names = uniqueNames(surveys.map(({ clients }) => clients));
  const mergedStage = new Map(joined.flatMap(({ members }, stage) => members.map((member) => [member, stage])));
  let threads = 0;
  return surveys.map((survey, index) => {
    const stages = survey.stages.flatMap((stage) =>
      (stage.index === undefined ? stage.ops : [stage.index]).map((key) => [key, mergedStage.get(stage)!] as const),
    );
    const firstThread = threads;
    threads += survey.threads;
    if (threads > 2 ** 32) throw new UsageError(`${survey.summary.file} has thread numbers too high to renumber.`);
    return { shiftMs: survey.run.originMs - originMs, firstThread, clients: names[index]!, stages: new Map(stages) };
  });
}

async function interleave(cursors: Cursor[], writer: RunFileWriter): Promise<number> {
  const builder = new BatchBuilder();
  let rows = 0;
  for (const cursor of cursors) await cursor.load();
  while (true) {
    const earliest = cursors.reduce((a, b) => (b.startNs < a.startNs ? b : a));
    if (earliest.startNs === Infinity) break;
    earliest.moveRow(builder);
    rows++;
    if (earliest.startNs === Infinity) await earliest.load();
    if (!builder.full) continue;
    writer.batch(builder.batch);
    builder.clear();
    if (writer.pendingRows > MAX_PENDING_ROWS) await writer.flush();
  }
  writer.batch(builder.batch);
  return rows;
}
