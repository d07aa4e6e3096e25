import type { FromAgent, FromCoordinator } from "@weft/shared/protocol/messages";
import { objectionTo } from "./admission";
import type { Settings } from "./settings";
import { type Peer, Tenancy } from "./tenancy";

/** Ended runs whose entries wait for `weft collect`. */
const MAX_KEPT_RUNS = 4;

export type Refusal = Omit<FromAgent<"refused">, "type">;

/** Lets one run at a time hold the agent, and keeps the last few that were never released. */
export class Desk {
  /** Oldest first. */
  private readonly runs = new Map<string, Tenancy>();

  constructor(private readonly settings: Settings) {}

  get active(): Tenancy | undefined {
    return [...this.runs.values()].find((tenancy) => !tenancy.job.ended && !tenancy.isLeftOver);
  }

  claim(claim: FromCoordinator<"claim">, peer: Peer): Tenancy | Refusal {
    const { active, settings } = this;
    if (active) return { code: "busy", message: active.describe() };
    if (this.runs.has(claim.run)) return { code: "not-allowed", message: "it has already taken part in this run" };
    const objection = objectionTo(claim.plan, settings);
    if (objection) return { code: "not-allowed", message: objection };

    for (const earlier of this.runs.values()) void earlier.end("another run took the agent");
    this.evictOldRuns();
    const tenancy = new Tenancy(settings, claim, peer);
    this.runs.set(claim.run, tenancy);
    settings.log.info({ run: claim.plan.runId, holder: claim.holder, peer: peer.address }, "run claimed");
    tenancy.attach(peer, claim.windowBytes, 0);
    return tenancy;
  }

  resume({ run, after, collect, windowBytes }: FromCoordinator<"resume">, peer: Peer): Tenancy | Refusal {
    const tenancy = this.runs.get(run);
    if (!tenancy) return { code: "unknown-run", message: "it holds nothing of this run" };
    if (collect && tenancy.peer && !tenancy.job.ended) return { code: "busy", message: tenancy.describe() };
    if (!tenancy.outbox.canResume(after)) {
      return { code: "not-allowed", message: "what it holds does not follow on from what the run file has" };
    }
    if (collect) void tenancy.end("its records were collected");
    this.settings.log.info({ run, after, collect, peer: peer.address }, "run resumed");
    tenancy.attach(peer, windowBytes, after);
    return tenancy;
  }

  release(tenancy: Tenancy, reason: string): Promise<void> {
    for (const [run, held] of this.runs) if (held === tenancy) this.runs.delete(run);
    return tenancy.discard(reason);
  }

  async close(): Promise<void> {
    await Promise.all([...this.runs.values()].map((tenancy) => this.release(tenancy, "it was shut down")));
  }

  /** Kept runs together get as much room as a running one. */
  private evictOldRuns(): void {
    let bytes = 0;
    for (const [age, [run, tenancy]] of [...this.runs].reverse().entries()) {
      bytes += tenancy.outbox.bytes;
      if (age === 0 || (age < MAX_KEPT_RUNS && bytes <= this.settings.spool.maxBytes)) continue;
      this.settings.log.warn({ run }, "discarding the records of a run that nobody collected");
      void this.release(tenancy, "it was never collected");
    }
  }
}
