import { UsageError } from "@weft/shared/errors";
import { Phase, type RecordBatch } from "@weft/shared/records/batch";
import type { Note } from "@weft/shared/records/notes";
import type { RunSink } from "@weft/shared/records/sink";
import { Cell, type CellKey } from "./cell";
import { entryOf } from "./collections";
import { Integrity } from "./integrity";
import type { AnalysisOptions } from "./options";
import { Row } from "./row";
import { groupId, RunNotes } from "./run-notes";
import type { Axis } from "./series";
import { summarise } from "./summarise";
import type { Summary } from "./summary";
import { findCohorts } from "./windows";
import { WorkTally } from "./works";

const MAX_CELLS = 10_000;

const cellId = (key: CellKey): string => `${groupId(key)}/${key.prepare}/${key.op}`;

/** `host`, `host:9000` and `http://host:9000` all name `http://host:9000`. */
function namesHost(given: string, endpoint: string): boolean {
  const address = endpoint.toLowerCase().replace(/^\w+:\/\//, "");
  return [endpoint.toLowerCase(), address, address.replace(/:\d+$/, "")].includes(
    given.toLowerCase().replace(/\/$/, ""),
  );
}

/**
 * Turns notes and records into a Summary, live or from a file. It keeps no rows, and takes each row by itself, so the
 * result does not depend on how they were batched.
 */
export class Aggregator implements RunSink {
  private readonly notes = new RunNotes();
  private readonly cells = new Map<string, Cell>();
  private readonly integrity = new Integrity();
  private readonly row = new Row();
  /** Shared by all measured cells, so that their bins line up. */
  private axis?: Axis;
  private works?: WorkTally;
  private rowsSeen = 0;
  private lastEndMs = -Infinity;

  constructor(private readonly options: AnalysisOptions = {}) {}

  note(note: Note): void {
    this.notes.add(note);
    if (note.type === "run") this.works ??= WorkTally.of(note);
    if (note.type !== "window") return;
    for (const cell of this.cells.values()) {
      if (cell.key.stage === note.stage && cell.key.group === note.group) cell.expectEnd(note.endMs ?? Infinity);
    }
  }

  batch(batch: RecordBatch): void {
    const { row } = this;
    const { op, host, offset = 0, limit = Infinity } = this.options;
    const from = Math.max(0, offset - this.rowsSeen);
    const to = Math.min(batch.count, offset + limit - this.rowsSeen);
    this.rowsSeen += batch.count;
    this.works?.batch(batch);
    const cellsByPlace = new Map<number, Cell[]>();
    let [lastPlace, cellsByOp] = [-1, [] as Cell[]];
    const wantedHosts = host === undefined ? undefined : batch.strings.map((endpoint) => namesHost(host, endpoint));
    for (let index = from; index < to; index++) {
      row.load(batch, index);
      if (row.endMs > this.lastEndMs) this.lastEndMs = row.endMs;
      const phase = batch.phase[index]!;
      if (row.failed || phase === Phase.audit) this.integrity.add(row);
      if (phase === Phase.audit) continue;
      const prepare = phase === Phase.prepare;
      const place = (batch.stage[index]! * 256 + batch.group[index]!) * 2 + (prepare ? 1 : 0);
      if (place !== lastPlace) cellsByOp = entryOf(cellsByPlace, place, () => []);
      lastPlace = place;
      let cell = cellsByOp[batch.op[index]!];
      if (cell === undefined) {
        cell = this.cellFor({ stage: batch.stage[index]!, group: batch.group[index]!, op: row.text("op"), prepare });
        cell.startBatch();
        cellsByOp[batch.op[index]!] = cell;
      }
      row.measured = phase !== Phase.warmup;
      cell.add(row, (op === undefined || op === cell.key.op) && (wantedHosts?.[batch.endpoint[index]!] ?? true));
    }
  }

  /** May be called at any time, also mid-run. Complete only after an `end` note and no partial warning. */
  summary(file: string): Summary {
    const { notes, options, integrity } = this;
    const { offset = 0, limit = Infinity } = options;
    // A whole run's windows stand as noted: a paced one may end, after its last arrival, before its deadline.
    const endMs =
      notes.endMs === undefined || this.rowsSeen > offset + limit ? -Infinity : notes.partial ? notes.endMs : Infinity;
    const known = { fromStart: offset === 0, untilMs: Math.max(endMs, this.lastEndMs) };
    const cohorts = findCohorts([...this.cells.values()], notes, known);
    // Mid-run, a work that has yet to start would pass for one that never ran.
    const works = notes.endMs !== undefined || notes.partial ? this.works?.results() : undefined;
    return summarise({ file, notes, options, integrity, cohorts, works });
  }

  /** The current row is the cell's first, if it is new. */
  private cellFor(key: CellKey): Cell {
    return entryOf(this.cells, cellId(key), () => {
      if (this.cells.size >= MAX_CELLS) {
        throw new UsageError(
          `The records have over ${MAX_CELLS} combinations of stage, group and op, which is the limit.`,
        );
      }
      const window = key.prepare ? undefined : this.notes.windows.get(groupId(key));
      const skipUntilMs = this.skipUntil(key, window?.startMs);
      const startMs = Math.max(window?.startMs ?? -Infinity, skipUntilMs);
      const axis = { anchorMs: Number.isFinite(startMs) ? startMs : 0, unitMs: this.options.segmentMs ?? 1000 };
      if (!key.prepare) this.axis ??= axis;
      const expected = { startMs, endMs: window?.endMs ?? Infinity };
      return new Cell(key, key.prepare ? axis : this.axis!, skipUntilMs, expected, this.options);
    });
  }

  /** Without a window to count from, an op counts from its own first start, or that of an op still running beside it. */
  private skipUntil(key: CellKey, windowStartMs: number | undefined): number {
    const { skipMs } = this.options;
    if (!skipMs || key.prepare) return -Infinity;
    if (windowStartMs !== undefined) return windowStartMs + skipMs;
    const { startMs } = this.row;
    const beside = [...this.cells.values()].find(
      (cell) => !cell.key.prepare && groupId(cell.key) === groupId(key) && cell.span.endMs > startMs,
    );
    return beside?.skipUntilMs ?? startMs + skipMs;
  }
}
