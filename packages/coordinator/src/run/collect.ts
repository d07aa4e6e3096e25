import { messageOf, UsageError, WeftError } from "@weft/shared/base/errors";
import { agentAddress } from "@weft/shared/protocol/connection";
import { type Entry, type GroupResult, runKey } from "@weft/shared/protocol/messages";
import type { Note, NoteOf, RunSink } from "@weft/shared/records/notes";
import { lock } from "../output/lock";
import { readRunFile } from "../results/run-file/reader";
import { RunFileWriter } from "../results/run-file/writer";
import type { Channel } from "./channel";
import { EMBEDDED_AGENT } from "./connect-agents";
import { ANSWER_TIMEOUT_MS, codeOf, dial, explainFailure } from "./dial";
import { Inbox, windowBytesFor } from "./inbox";
import { Ingest, type Source } from "./ingest";
import { Journal } from "./journal";
import { onTimeline, outcomeNotes, WindowBook, windowsEndedByLimit } from "./windows";

/** An agent may first have to stop its load. */
const ENTRY_TIMEOUT_MS = 30_000;

/** What a run file says about how far the run came. */
class FileState implements RunSink {
  run?: NoteOf<"run">;
  end?: NoteOf<"end">;
  readonly agents: NoteOf<"agent">[] = [];
  readonly lost = new Set<string | undefined>();
  readonly received = new Map<string, number>();
  readonly windows = new WindowBook();

  batch(): void {}

  note(note: Note): void {
    if (note.type === "run") this.run = note;
    else if (note.type === "end") this.end = note;
    else if (note.type === "agent") this.agents.push(note);
    else if (note.type === "received") this.received.set(note.agent, note.sequence);
    else if (note.type === "window") this.windows.note(note);
    else if (note.type === "event" && note.code === "agent-lost") this.lost.add(note.agent);
  }
}

/** An agent that has agreed to hand over what it kept. */
interface KeptRun extends Source {
  channel: Channel;
  after: number;
  /** Set if it ran the plan's last stage to its end. */
  lastOutcomes?: GroupResult[];
  endedAtMs?: number;
}

export interface Collection {
  records: number;
  /** The agents that handed over all that they had. */
  agents: string[];
  /** A sentence for each that did not. */
  problems: string[];
  /** Whether the file now has its end. */
  whole: boolean;
}

/** Adds to a run file what its agents kept after they lost their coordinator. */
class Collector {
  private readonly result: Collection = { records: 0, agents: [], problems: [], whole: false };
  private readonly keptRuns: KeptRun[] = [];
  private readonly windowBytes: number;
  private writeError?: unknown;

  constructor(
    private readonly path: string,
    private readonly file: FileState,
    private readonly run: NoteOf<"run">,
    private readonly token: string | undefined,
  ) {
    this.windowBytes = windowBytesFor(file.agents.length);
  }

  async collect(addresses: string[]): Promise<Collection> {
    try {
      const attempts = await Promise.allSettled(addresses.map((address) => this.attach(address)));
      for (const attempt of attempts) if (attempt.status === "rejected") throw attempt.reason;
      if (this.keptRuns.length > 0) {
        const unlock = lock(this.path, "Wait for it to end.");
        await this.append().finally(unlock);
      }
      return { ...this.result, whole: this.result.whole || this.file.end !== undefined };
    } finally {
      for (const { channel } of this.keptRuns) channel.close();
    }
  }

  private async attach(address: string): Promise<void> {
    const { file, run, token, windowBytes } = this;
    let channel: Channel | undefined;
    try {
      const greeting = await dial(address, token, ANSWER_TIMEOUT_MS);
      channel = greeting.channel;
      const agent = file.agents.find(({ identity }) => identity === greeting.identity)?.agent;
      if (agent === undefined) throw new WeftError("restarted", "it took no part in this run, or was restarted since");
      const after = file.received.get(agent) ?? 0;
      channel.send({ type: "resume", run: runKey(run.id, run.originMs), after, collect: true, windowBytes });
      const { originMs, offsetMs } = await channel.expect("attached", ANSWER_TIMEOUT_MS);
      this.keptRuns.push({ agent, channel, after, originMs, offsetMs });
    } catch (error) {
      channel?.close();
      const problem = `Cannot collect from agent ${address}: ${await explainFailure(error, address, token)}.`;
      if (codeOf(error) === "busy") throw new WeftError("busy", `${problem} The run is still going on.`);
      this.result.problems.push(problem);
    }
  }

  private async append(): Promise<void> {
    const { result, keptRuns } = this;
    const writer = await RunFileWriter.append(this.path, this.run.originMs);
    const counter: Partial<RunSink> = { batch: ({ count }) => (result.records += count) };
    const fail = (error: unknown): void => {
      this.writeError = error;
    };
    const journal = new Journal(writer, [counter, this.file.windows], { onWriteError: fail, onSinkError: fail });
    const ingest = new Ingest(journal, this.run.originMs);
    await Promise.all(
      keptRuns.map((kept) =>
        this.drain(kept, journal, ingest).catch((error) => {
          result.problems.push(`Collecting from agent ${kept.agent} broke off: ${messageOf(error)}.`);
        }),
      ),
    );
    this.conclude(journal);
    await writer.flush().finally(() => journal.close());
    for (const { agent, channel } of keptRuns.filter(({ endedAtMs }) => endedAtMs !== undefined)) {
      await channel.release();
      result.agents.push(agent);
    }
  }

  private async drain(kept: KeptRun, journal: Journal, ingest: Ingest): Promise<void> {
    const { agent, channel, after } = kept;
    // Collecting exists only to fill the file, so entries that could not be written stay on the agent.
    const acknowledge = (sequence: number): void =>
      this.writeError ? channel.close() : channel.send({ type: "ack", sequence });
    const inbox = new Inbox(agent, journal, this.windowBytes, acknowledge, after);
    const take = (entry: Entry, sequence: number): void => {
      if (entry.kind === "ended") kept.endedAtMs = Math.ceil(entry.atMs - kept.offsetMs);
      else if (entry.kind !== "reply") ingest.take(entry, sequence, kept);
      else if (entry.ran) this.takeOutcomes(kept, entry.ran.stage, entry.ran.outcomes, journal);
    };
    acknowledge(after);
    while (kept.endedAtMs === undefined) {
      const { sequence, entry } = await channel.expect("entry", ENTRY_TIMEOUT_MS);
      inbox.admit(sequence, channel.frameBytes, () => take(entry, sequence));
    }
  }

  private get lastStage(): number | undefined {
    return this.run.plan?.stages.findLastIndex(({ groups }) => groups.length > 0);
  }

  private takeOutcomes(kept: KeptRun, stage: number, outcomes: GroupResult[], journal: Journal): void {
    for (const note of outcomeNotes(kept.agent, stage, outcomes)) journal.note(note);
    const finished = outcomes.every(({ endedBy, failure }) => endedBy !== "stop" && !failure);
    if (stage === this.lastStage && finished) kept.lastOutcomes = onTimeline(outcomes, kept.offsetMs);
  }

  /**
   * A truncated file gets its `end` note only if every agent finished the plan on its own. Otherwise it stays partial.
   */
  private conclude(journal: Journal): void {
    const { file, keptRuns } = this;
    const outcomes = keptRuns.flatMap(({ lastOutcomes }) => (lastOutcomes ? [lastOutcomes] : []));
    if (file.end) {
      journal.note(file.end);
    } else if (outcomes.length === file.agents.length) {
      const windows = file.windows.ofStage(this.lastStage);
      for (const window of windowsEndedByLimit(windows, outcomes)) journal.note(window);
      journal.note(file.windows.endNote(Math.max(...keptRuns.map(({ endedAtMs = 0 }) => endedAtMs))));
      this.result.whole = true;
    }
  }
}

/** Without `addresses` it contacts the agents that the file names: the lost ones, or all if the file is truncated. */
export async function collectRun(path: string, addresses: string[], token: string | undefined): Promise<Collection> {
  const file = new FileState();
  await readRunFile(path, file);
  if (!file.run?.plan)
    throw new UsageError(`${path} is not the file of a single weft run, so no agent holds more of it.`);
  if (file.agents.every(({ agent }) => agent === EMBEDDED_AGENT)) {
    throw new UsageError(`${path} is of a run without remote agents, so no agent holds more of it.`);
  }
  const named = file.agents.filter(({ agent }) => !file.end || file.lost.has(agent)).map(({ address }) => address);

  return new Collector(path, file, file.run, token).collect(addresses.length > 0 ? addresses : named.map(agentAddress));
}
