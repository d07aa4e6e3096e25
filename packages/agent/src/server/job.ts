import { monotonicMs } from "@weft/shared/base/clock";
import { messageOf, WeftError } from "@weft/shared/base/errors";
import { collectAfterSpending } from "@weft/shared/base/garbage";
import { Scrubber } from "@weft/shared/base/scrubber";
import { secretsOf } from "@weft/shared/plan/secrets";
import { type Command, type CommandReply, MAX_TEXT } from "@weft/shared/protocol/messages";
import type { LoadListener } from "../load/assignment";
import { Load } from "../load/load";
import { objectionTo } from "./admission";
import type { Outbox } from "./outbox";
import type { Settings } from "./settings";

/** How long requests in flight may go on when the agent itself ends a run. */
const END_GRACE_MS = 2000;

type State =
  | { kind: "claimed" | "opening" | "ended" }
  | { kind: "open" | "readying"; load: Load }
  | { kind: "ready"; load: Load; stage: number }
  | { kind: "running"; load: Load; finished: Promise<unknown> };

type Result = Omit<CommandReply, "kind" | "id">;

/** Executes one run's commands on the worker threads, and puts all their results in the outbox. */
export class Job {
  readonly originMs = monotonicMs();
  private state: State = { kind: "claimed" };
  private scrubber = new Scrubber();
  private lastStage = -1;
  /** The plan's last stage is complete, so the coordinator has no more work to send. */
  isFinished = false;
  private ending?: Promise<void>;

  constructor(
    private readonly settings: Settings,
    private readonly outbox: Outbox,
  ) {}

  get ended(): boolean {
    return this.state.kind === "ended";
  }

  /** A command that fails ends the run. */
  async obey(id: number, command: Command): Promise<void> {
    try {
      const result = await this.carryOut(command);
      if (!this.ended) this.outbox.put({ kind: "reply", id, ...result });
    } catch (error) {
      await this.end(this.clean(messageOf(error)));
    }
  }

  /** Stops the load, keeps its last records and closes the threads. */
  end(reason: string): Promise<void> {
    this.ending ??= this.windDown(reason);
    return this.ending;
  }

  private async windDown(reason: string): Promise<void> {
    const { state, settings, isFinished } = this;
    const atMs = monotonicMs();
    this.state = { kind: "ended" };
    settings.log.info({ reason }, "run ended");
    if (state.kind === "running") {
      state.load.stop(END_GRACE_MS);
      await Promise.allSettled([state.finished]);
    }
    this.scrubber = new Scrubber();
    this.outbox.put({ kind: "ended", atMs, reason, isFinished });
    if (!("load" in state)) return;
    await state.load.close().catch((error) => settings.log.error(messageOf(error)));
    settings.afterRun?.();
  }

  private async carryOut(command: Command): Promise<Result> {
    const { state } = this;
    if (command.kind === "open" && state.kind === "claimed") return this.open(command);
    if (command.kind === "ready" && state.kind === "open") return this.ready(state.load, command.stage);
    if (command.kind === "run" && state.kind === "ready") return this.run(state.load, state.stage, command.startAtMs);

    if (command.kind === "stop") {
      if (state.kind === "running") state.load.stop(command.graceMs);
    } else if (command.kind === "keys" && state.kind === "open") {
      state.load.addKeys(command.page);
    } else if (command.kind === "credentials" && "load" in state) {
      this.scrubber.add(command.keys.secretKey, command.keys.sessionToken);
      state.load.setKeys(command.keys);
    } else {
      throw new WeftError("bad-command", `it was sent "${command.kind}" while ${state.kind}`);
    }
    return {};
  }

  private async open({ plan, agentIndex, epochOffsetMs }: Extract<Command, { kind: "open" }>): Promise<Result> {
    const objection = objectionTo(plan, this.settings);
    if (objection) throw new WeftError("not-allowed", objection);
    if (agentIndex >= plan.agents) throw new WeftError("bad-command", "the plan has no place for it");
    this.scrubber.add(...secretsOf(plan.target));
    this.lastStage = plan.stages.findLastIndex(({ groups }) => groups.length > 0);
    this.state = { kind: "opening" };
    const { workers: threads, cores, localAddress } = this.settings;
    const assignment = { plan, agentIndex, threads, cores, localAddress, originMs: this.originMs, epochOffsetMs };
    const load = await Load.open(assignment, this.listener());
    if (!this.advance({ kind: "open", load })) await load.close();
    return { threads: load.threads };
  }

  private async ready(load: Load, stage: number): Promise<Result> {
    this.state = { kind: "readying", load };
    await load.ready(stage);
    this.advance({ kind: "ready", load, stage });
    return {};
  }

  private async run(load: Load, stage: number, startAtMs: number): Promise<Result> {
    const { log, meter } = this.settings;
    const finished = load.run(startAtMs);
    this.state = { kind: "running", load, finished };
    log.info({ stage }, "stage started");
    meter?.running(true);
    const outcomes = await finished.finally(() => meter?.running(false));
    this.advance({ kind: "open", load });
    this.isFinished = stage === this.lastStage;
    const cleaned = outcomes.map((outcome) => ({
      ...outcome,
      failure: outcome.failure && this.clean(outcome.failure),
    }));
    return { ran: { stage, outcomes: cleaned } };
  }

  /** Moves to the next state. Returns false if the run ended while the step was in progress. */
  private advance(next: State): boolean {
    if (this.ended) return false;
    this.state = next;
    return true;
  }

  private listener(): LoadListener {
    const { meter } = this.settings;
    return {
      batch: (encoded) => {
        this.outbox.offer({ kind: "batch", encoded });
        meter?.batch(encoded);
        collectAfterSpending(encoded.length);
      },
      wrote: (writes) => this.outbox.offer({ kind: "wrote", writes }),
      hostEvent: (event) => this.outbox.offer({ kind: "host", ...event, message: this.clean(event.message) }),
      paused: (atMs, lengthMs) => this.outbox.offer({ kind: "paused", atMs, lengthMs }),
      health: (sample) => {
        this.outbox.offer({ kind: "health", atMs: monotonicMs(), sample });
        meter?.health(sample);
      },
    };
  }

  private clean(text: string): string {
    return this.scrubber.quoted(text).slice(0, MAX_TEXT);
  }
}
