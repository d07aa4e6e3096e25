import { Counts, entryOf, OTHER } from "../base/collections";
import { LIMITS } from "../plan/limits";
import { isRefusedKey } from "../records/batch";
import type { Window } from "./figures";
import { Histogram, Precision } from "./histogram";
import type { Outcomes, Rows } from "./rows";
import type { Selection } from "./selection";
import type { Axis } from "./series";
import { noSpan } from "./spans";
import { Threads } from "./threads";
import { Volume } from "./volume";

/**
 * Small, since there may be thousands of parts. These bins only split the cell's rate among its parts, and only at a
 * `late` window edge.
 */
const PART_BINS = 128;

export class Tally {
  requests = 0;
  errors = 0;
  refusedKeys = 0;
  missing = 0;
  objects = 0;
  bytes = 0;
  errorsByClass?: Counts;
  readonly span = noSpan();

  add(rows: Rows, { measured, measuredSuccesses, measuredFailures }: Outcomes): void {
    this.requests += measured.count;
    rows.stretch(this.span, measured);
    this.objects += measuredSuccesses.sum(rows.objects);
    this.bytes += measuredSuccesses.sum(rows.batch.bytes);
    if (measuredFailures.count > 0) this.addFailures(rows, measuredFailures);
  }

  private addFailures(rows: Rows, failures: Selection): void {
    for (let at = failures.from; at < failures.to; at++) {
      const row = failures.indices[at]!;
      if (rows.isMissing(row)) {
        this.missing++;
      } else {
        if (isRefusedKey(rows.batch, row)) {
          this.refusedKeys++;
          this.requests--;
        }
        this.errors++;
        this.errorsByClass ??= new Counts();
        this.errorsByClass.add(rows.errorClass[row]!);
      }
    }
  }
}

/** One host's or one agent's share of a cell. */
export class Part {
  readonly tally = new Tally();
  readonly latency = new Histogram(Precision.compact);
  readonly ttfb = new Histogram(Precision.compact);
  readonly work: Volume;
  /** Filled only in an agent's part. */
  readonly threads = new Threads();

  constructor(
    readonly name: string,
    axis: Axis,
    expected: Window,
  ) {
    this.work = new Volume(axis, PART_BINS, expected);
  }

  add(rows: Rows, selection: Selection): void {
    const outcomes = rows.outcomesOf(selection);
    this.work.add(rows, outcomes.succeeded);
    this.tally.add(rows, outcomes);
    this.latency.addAll(rows.latency, outcomes.measuredSuccesses);
    this.ttfb.addAll(rows.ttfb, outcomes.measuredSuccesses);
  }
}

export class Parts {
  readonly byName = new Map<string, Part>();

  constructor(
    private readonly axis: Axis,
    private readonly expected: Window,
  ) {}

  named(given: string): Part {
    const known = this.byName.get(given);
    if (known) return known;
    const name = this.byName.size < LIMITS.endpoints ? given : OTHER;
    return entryOf(this.byName, name, () => new Part(name, this.axis, this.expected));
  }
}
