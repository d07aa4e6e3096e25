import { LIMITS } from "@weft/shared/plan/limits";
import { Counts, entryOf, OTHER } from "./collections";
import { Histogram, Precision } from "./histogram";
import type { Row } from "./row";
import type { Axis } from "./series";
import { noSpan, stretch } from "./spans";
import { Threads } from "./threads";
import { Work } from "./work";

/** Few, since there may be thousands of parts. They only divide the whole's rate, and only at a late edge. */
const PART_BINS = 128;

export class Tally {
  requests = 0;
  errors = 0;
  missing = 0;
  objects = 0;
  bytes = 0;
  errorsByClass?: Counts;
  readonly span = noSpan();

  add(row: Row): void {
    this.requests++;
    stretch(this.span, row);
    if (!row.failed) {
      this.objects += row.objects;
      this.bytes += row.bytes;
    } else if (row.missing) {
      this.missing++;
    } else {
      this.errors++;
      this.errorsByClass ??= new Counts();
      this.errorsByClass.add(row.errorClass);
    }
  }
}

/** One host's or one agent's share of a cell. */
export class Part {
  readonly tally = new Tally();
  readonly latency = new Histogram(Precision.compact);
  readonly ttfb = new Histogram(Precision.compact);
  readonly work: Work;
  /** Of an agent. */
  readonly threads = new Threads();

  constructor(
    readonly name: string,
    axis: Axis,
  ) {
    this.work = new Work(axis, PART_BINS);
  }

  add(row: Row): void {
    if (!row.failed) this.work.add(row);
    if (!row.measured) return;
    this.tally.add(row);
    if (row.failed) return;
    this.latency.take(row.latency);
    if (row.ttfb.value >= 0) this.ttfb.take(row.ttfb);
  }
}

export class Parts {
  readonly byName = new Map<string, Part>();
  /** By index into the current batch's strings. */
  private cache: (Part | undefined)[] = [];

  constructor(private readonly axis: Axis) {}

  startBatch(): void {
    this.cache = [];
  }

  at(strings: string[], index: number): Part {
    this.cache[index] ??= this.named(strings[index]!);
    return this.cache[index];
  }

  private named(given: string): Part {
    const name = this.byName.has(given) || this.byName.size < LIMITS.endpoints ? given : OTHER;
    return entryOf(this.byName, name, () => new Part(name, this.axis));
  }
}
