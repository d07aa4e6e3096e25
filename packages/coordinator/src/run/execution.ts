import { checkOperations } from "@weft/agent/operations/registry";
import { VERSION } from "@weft/shared/bundle";
import { Exit, messageOf, UsageError, WeftError } from "@weft/shared/errors";
import type { Plan } from "@weft/shared/plan/plan";
import { withoutSecrets } from "@weft/shared/plan/secrets";
import { LEASE_MS } from "@weft/shared/protocol/lease";
import { runKey } from "@weft/shared/protocol/messages";
import { newToken } from "@weft/shared/protocol/token";
import type { NoteOf } from "@weft/shared/records/notes";
import { RUN_FILE_FORMAT } from "@weft/shared/records/notes";
import { formatCount } from "@weft/shared/units/format";
import { Aggregator } from "../analysis/aggregator";
import { exitStatusOf } from "../analysis/checks";
import { filtersOf } from "../analysis/options";
import { RunFiles } from "../output/run-files";
import { secrets } from "../output/secrets";
import { mapValues } from "../runfile/warp-json/corrections";
import { appendNote, RunFileWriter } from "../runfile/writer";
import { openSite, type Site } from "../storage/site";
import { Written } from "../storage/written";
import { RunClock } from "./clock";
import { Conductor } from "./conductor";
import { Crew } from "./crew";
import { dial } from "./dial";
import type { RunOptions } from "./execute";
import { Halt } from "./halt";
import { windowBytesFor } from "./inbox";
import { Intake } from "./intake";
import { Journal } from "./journal";
import { keepSecrets } from "./keep-secrets";
import type { LinkContext } from "./link";
import { awaitAgents, EMBEDDED_AGENT, type Member } from "./muster";
import type { LiveRun, RunObserver, RunResult } from "./observer";
import { Progress } from "./progress";
import { keepKeysFresh } from "./renewal";
import { WindowBook } from "./windows";

export async function execute(plan: Plan, options: RunOptions): Promise<RunResult> {
  const agents = options.fleet.addresses.length || 1;
  if (plan.agents !== agents) throw new UsageError(`The plan is for ${plan.agents} agents, but there are ${agents}.`);
  // The agents would refuse the same, but only after the buckets were set up.
  checkOperations(plan);
  await keepSecrets(plan, options.fleet);

  const { file, skipsRows } = options;
  const files = file === undefined ? RunFiles.ofOwnName(`weft-${plan.runId}.csv.zst`) : await RunFiles.claim(file);
  try {
    const writer = file === undefined || skipsRows ? undefined : await RunFileWriter.create(files);
    const execution = new Execution(plan, { ...options, file: writer && file }, files, writer);
    return await execution.run().finally(() => execution.close());
  } finally {
    files.release();
  }
}

const observerFailure = (error: unknown): WeftError =>
  new WeftError("observer-failed", `An observer of the run failed: ${messageOf(error)}`);

/** One run, from the first connection to the end of cleanup. */
class Execution {
  private readonly clock = new RunClock();
  private readonly halt = new Halt((isSecond) => this.tellOfSignal(isSecond));
  private readonly windows = new WindowBook();
  private readonly over = new AbortController();
  private readonly aggregator: Aggregator;
  private readonly progress: Progress;
  private readonly journal: Journal;
  private readonly context: LinkContext;
  private readonly crew: Crew;
  private embedded?: { close(): Promise<void> };
  private site?: Site;
  private savedFile?: string;
  private readonly written: Written;
  /** What observers threw as the run ended. No such failure keeps a later step from running. */
  private readonly lateFailures: unknown[] = [];

  constructor(
    private plan: Plan,
    private readonly options: RunOptions,
    private readonly files: RunFiles,
    writer: RunFileWriter | undefined,
  ) {
    this.written = Written.of(plan);
    const { clock } = this;
    const { addresses, token, leaseMs = LEASE_MS.usual } = options.fleet;
    this.aggregator = new Aggregator(options.analysis);
    this.progress = new Progress(clock, options.quiet ?? false);
    this.journal = new Journal(writer, [this.aggregator, this.windows, this.progress, ...(options.observers ?? [])], {
      clock,
      onWriteError: (error) =>
        this.progress.notice(`${messageOf(error)} The run goes on, and its report will be whole.`),
      onSinkError: (error) => this.halt.fail(observerFailure(error)),
    });
    this.context = {
      run: runKey(plan.runId, clock.originMs),
      // A token that never leaves the process keeps the machine's other users off the embedded agent.
      token: addresses.length > 0 ? token : newToken(),
      leaseMs,
      windowBytes: windowBytesFor(plan.agents),
      clock,
      dial,
      journal: this.journal,
      intake: new Intake(this.journal, clock.originMs, this.written),
    };
    this.crew = new Crew(this.context, (error) => this.halt.fail(error));
  }

  async run(): Promise<RunResult> {
    const { halt, options } = this;
    await this.connect();
    if (!options.agentsOnly) await this.setUp();
    const conductor = new Conductor(this.plan, this.crew, this.context, halt, this.progress);
    for (const observer of options.observers ?? []) await observer.start?.(this.liveRun(conductor));
    await this.load(conductor).catch((error) => halt.fail(error));

    let result: RunResult;
    let cleanup: NoteOf<"cleanup"> | undefined;
    try {
      result = await this.report(conductor.measuring);
    } finally {
      cleanup = await this.cleanUp();
      if (cleanup) await this.record(cleanup);
    }
    if (cleanup?.failure) {
      const summary = this.aggregator.summary(result.summary.file);
      result = { ...result, summary, exitStatus: exitStatusOf(summary) };
      await this.tellObservers((observer) => observer.cleanupFailed?.(result));
    }
    if (this.lateFailures.length > 0) {
      const failures = this.lateFailures.map((error) => (error instanceof WeftError ? error : observerFailure(error)));
      const status = result.exitStatus === Exit.checkFailed ? Exit.checkFailed : Exit.partial;
      throw new WeftError(failures[0]!.code, [...new Set(failures.map(messageOf))].join("\n"), status);
    }
    return { ...result, interrupted: halt.interrupted };
  }

  async close(): Promise<void> {
    this.over.abort();
    this.progress.clear();
    try {
      await Promise.all([this.crew.release(), this.journal.close()]);
      await this.embedded?.close();
      this.site?.close();
      await this.tellObservers((observer) => observer.close?.());
    } finally {
      this.halt.close();
    }
  }

  private async tellObservers(tell: (observer: RunObserver) => Promise<void> | void): Promise<void> {
    for (const observer of this.options.observers ?? []) {
      try {
        await tell(observer);
      } catch (error) {
        this.lateFailures.push(error);
      }
    }
  }

  /** Agents come before the buckets, so that nothing is created or wiped for a run that they would refuse. */
  private async connect(): Promise<void> {
    const { addresses, waitMs } = this.options.fleet;
    const { halt } = this;
    const members = addresses.map((address) => ({ name: address, address }));
    if (members.length === 0) members.push(await this.startEmbeddedAgent());
    else this.progress.task("Connecting", `${formatCount(members.length)} ${members.length > 1 ? "agents" : "agent"}`);
    if (waitMs) await halt.race(awaitAgents(members, this.context.token, waitMs, halt.signal));
    await this.crew.claim(members, this.plan);
    halt.signal.throwIfAborted();
  }

  private async startEmbeddedAgent(): Promise<Member> {
    const { startAgent } = await import("@weft/agent/server/agent");
    const { workers } = this.options.fleet;
    const { token } = this.context;
    const agent = await startAgent({ host: "127.0.0.1", port: 0, token, workers, allowOwnCredentials: true });
    this.embedded = agent;
    return { name: EMBEDDED_AGENT, address: agent.address };
  }

  private async setUp(): Promise<void> {
    this.progress.task("Checking the server");
    this.crew.step = { doing: "the buckets were set up", survivable: false };
    this.site = await this.halt.race(openSite(this.plan));
    this.plan = this.site.plan;
    this.progress.clear();
  }

  private liveRun(conductor: Conductor): LiveRun {
    const file = this.options.file ?? "";
    const currentPlan = (): Plan => this.plan;
    return {
      get plan() {
        return currentPlan();
      },
      file,
      files: this.files,
      clock: this.clock,
      nowMs: () => this.clock.nowMs(),
      summary: () => this.aggregator.summary(file),
      note: (note) => this.journal.note(note),
      endStage: (code, message) => conductor.endStage(code, message),
    };
  }

  private async load(conductor: Conductor): Promise<void> {
    const { plan, site, journal, options } = this;
    const { originMs } = this.clock;
    const { commandLine, settings } = options.about;
    const run = {
      format: RUN_FILE_FORMAT,
      id: plan.runId,
      version: VERSION,
      originMs,
      ...options.about,
      commandLine: secrets.own(commandLine),
      settings: mapValues(settings, (text) => secrets.own(text)),
    };
    const thresholdFilters = run.thresholds && filtersOf(options.analysis ?? {});
    journal.note({ type: "run", ...run, thresholdFilters, plan: withoutSecrets(plan) });
    for (const warning of site?.warnings ?? []) journal.note({ type: "warning", ...warning });
    const onLimit = (message: string): void =>
      journal.note({ type: "warning", code: "too-many-keys", message, partial: true });
    await conductor.open();
    this.renewKeys();
    if (site) await conductor.dealKeys(site.listKeys(onLimit));
    await conductor.runStages(options.startAtMs);
  }

  private renewKeys(): void {
    const { renewKeys } = this.options;
    if (!renewKeys) return;
    void keepKeysFresh({
      renew: renewKeys,
      apply: (keys) => {
        this.plan = { ...this.plan, target: { ...this.plan.target, credentials: { kind: "keys", ...keys } } };
        secrets.add(keys.secretKey, keys.sessionToken);
        this.site?.setKeys(keys);
        void this.crew.call({ kind: "credentials", keys });
      },
      onFailure: (error) => {
        const message = `The S3 keys could not be renewed: ${messageOf(error)}`;
        this.journal.note({ type: "warning", code: "keys-not-renewed", message });
      },
      signal: this.over.signal,
      clock: this.clock,
    });
  }

  /** Closes the file and lets the observers finish. A run that failed before any measurement throws instead. */
  private async report(measured: boolean): Promise<RunResult> {
    const { journal, halt, options } = this;
    const { aborted, reason } = halt.signal;
    const code = reason instanceof WeftError ? reason.code : "run-failed";
    const failed = aborted && code !== "interrupted";
    this.progress.clear();
    const released = this.crew.release();
    if (aborted) journal.note({ type: "warning", code, message: messageOf(reason), partial: true });
    await this.tellObservers((observer) => observer.ending?.());
    journal.note(this.windows.endNote(this.clock.nowMs()));
    const [saved] = await Promise.all([journal.close(), released]);
    const file = saved ? options.file : undefined;
    this.savedFile = file;
    if (failed && !measured) throw reason;
    const summary = this.aggregator.summary(file ?? "");
    const result = { summary, file, interrupted: halt.interrupted, exitStatus: exitStatusOf(summary) };
    await this.tellObservers((observer) => observer.finish?.(result));
    return result;
  }

  private async record(cleanup: NoteOf<"cleanup">): Promise<void> {
    this.aggregator.note(cleanup);
    if (this.savedFile)
      await appendNote(this.savedFile, cleanup).catch((error) => this.progress.notice(messageOf(error)));
  }

  private async cleanUp(): Promise<NoteOf<"cleanup"> | undefined> {
    const { site, progress } = this;
    if (!site || !this.plan.cleanup.enabled) return undefined;
    const hasLostAgent = this.crew.links.some(({ state }) => state === "lost");
    if (hasLostAgent) this.written.markIncomplete();
    let removed = 0;
    const show = (count: number): void => {
      removed = count;
      progress.task("Cleaning up", `${formatCount(removed)} removed`);
    };
    try {
      show(0);
      show(await site.cleanUp(this.written, show));
      progress.finish();
    } catch (error) {
      progress.clear();
      progress.notice(messageOf(error));
      return { type: "cleanup", removed, failure: secrets.own(messageOf(error)) };
    }
    await this.tellObservers((observer) => observer.cleanedUp?.());
    if (hasLostAgent) {
      progress.notice(
        `A lost agent that is still running may write more objects. To remove them: ${site.cleanupCommand}`,
      );
    }
    return { type: "cleanup", removed };
  }

  private tellOfSignal(isSecond: boolean): void {
    const command = this.plan.cleanup.enabled ? this.site?.cleanupCommand : undefined;
    if (isSecond) for (const observer of this.options.observers ?? []) observer.leaving?.();
    if (!isSecond) this.progress.notice("Stopping, saving and cleaning up. Press Ctrl-C again to leave at once.");
    else this.progress.notice(`Leaving at once.${command ? ` To remove the run's objects: ${command}` : ""}`);
  }
}
