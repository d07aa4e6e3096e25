import { entryOf } from "@weft/shared/base/collections";
import type { RecordBatch } from "@weft/shared/records/batch";
import type { Note, RunSink } from "@weft/shared/records/notes";
import { CellTable } from "@weft/shared/tally/cell-table";
import { type AnalysisOptions, filtersOf } from "@weft/shared/tally/options";
import { filteredFrom, withChecks } from "./checks/checks";
import { judgeThreshold, type Threshold } from "./checks/threshold";
import { CosbenchTally } from "./summary/cosbench-results";
import { summarise } from "./summary/summarise";
import type { Summary } from "./summary/summary";

/**
 * Turns notes and records into a Summary, live or from a file. Filters change the figures and not the verdict: the
 * checks see every record, and a run's own thresholds see the records that they saw during the run.
 */
export class Aggregator implements RunSink {
  /** One for each set of filters in use, which is usually just one. */
  private readonly tables = new Map<string, CellTable>();
  private readonly shown: CellTable;
  private readonly whole: CellTable;
  private gated: CellTable;
  private works?: CosbenchTally;

  /** Any `thresholds` replace the run's own. */
  constructor(
    options: AnalysisOptions = {},
    private thresholds: (Threshold | string)[] = [],
  ) {
    this.shown = this.tableFor(options);
    this.whole = this.tableFor({ segmentMs: options.segmentMs, byBitLength: options.byBitLength });
    this.gated = this.shown;
  }

  note(note: Note): void {
    if (note.type === "run") this.works ??= CosbenchTally.of(note);
    if (note.type === "run" && note.thresholds && this.thresholds.length === 0) {
      this.thresholds = note.thresholds;
      this.gated = this.tableFor(note.thresholdFilters ?? {});
    }
    for (const table of this.tables.values()) table.note(note);
  }

  batch(batch: RecordBatch): void {
    this.works?.batch(batch);
    for (const table of this.tables.values()) table.batch(batch);
  }

  /** May be called at any time, also mid-run. Complete only after an `end` note and no partial warning. */
  summary(file: string): Summary {
    const figures = new Map([...this.tables.values()].map((table) => [table, summarise(file, table, this.works)]));
    const thresholds = this.thresholds.map((threshold) => judgeThreshold(threshold, figures.get(this.gated)!));
    const whole = withChecks(figures.get(this.whole)!, thresholds);
    return this.shown === this.whole ? whole : filteredFrom(whole, figures.get(this.shown)!);
  }

  private tableFor(options: AnalysisOptions): CellTable {
    return entryOf(this.tables, JSON.stringify(filtersOf(options) ?? {}), () => new CellTable(options));
  }
}
