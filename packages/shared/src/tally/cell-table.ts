import { entryOf } from "../base/collections";
import { UsageError } from "../base/errors";
import type { Plan } from "../plan/plan";
import { MAX_BATCH_ROWS, Phase, type RecordBatch } from "../records/batch";
import type { Note, RunSink } from "../records/notes";
import { Cell, type CellKey } from "./cell";
import { Integrity } from "./integrity";
import type { AnalysisOptions } from "./options";
import { namesHost } from "./options";
import { Rows } from "./rows";
import { groupId, RunNotes } from "./run-notes";
import { Grouper, Selection } from "./selection";
import type { Axis } from "./series";
import { noSpan } from "./spans";

const MAX_CELLS = 10_000;
const FULL_SIZED_CELLS = 64;

// Scratch buffers, reused to avoid allocating for each batch.
const rows = new Rows();
const grouper = new Grouper();
/** The rows not yet added to their cells, and for each row its cell's index among the batch's cells. */
const pending = new Selection();
const cellOfRow = new Uint16Array(MAX_BATCH_ROWS);
const isWanted = new Uint8Array(MAX_BATCH_ROWS);

const cellId = (key: CellKey): string => `${groupId(key)}/${key.prepare}/${key.op}`;

const groupNumberOf = ({ stage, group, phase }: RecordBatch, row: number): number =>
  (stage[row]! * 256 + group[row]!) * 2 + (phase[row] === Phase.prepare ? 1 : 0);

/**
 * Adds rows to `pending`, and returns the first row whose cell has no index yet, or `to`. `placesByGroup` holds the
 * cell indices by the plan's group, then by op.
 */
function assignCells(from: number, to: number, placesByGroup: Map<number, number[]>): number {
  const { batch } = rows;
  let lastGroup = -1;
  let placesByOp: number[] | undefined;
  for (let row = from; row < to; row++) {
    if (batch.phase[row] === Phase.audit) continue;
    const group = groupNumberOf(batch, row);
    if (group !== lastGroup) placesByOp = placesByGroup.get(group);
    lastGroup = group;
    const place = placesByOp?.[batch.op[row]!];
    if (place === undefined) return row;
    cellOfRow[row] = place;
    pending.indices[pending.to++] = row;
  }
  return to;
}

/** Counting by bucket costs time on every row, so it is done only if the plan uses several buckets. */
function usesSeveralBuckets(plan: Partial<Plan> | undefined): boolean {
  const names = (plan?.sets ?? []).flatMap(({ keys }): unknown => {
    if (keys?.kind !== "literal") return keys?.kind === "computed" ? keys.buckets : keys?.bucket;
    return keys.bucket?.selector ? [0, 1] : keys.bucket?.prefix;
  });
  return new Set<unknown>(names).size > 1;
}

/**
 * Counts the records that pass one set of filters. It keeps no rows, and adds each host's and agent's rows in order, so
 * batching changes no figure. Only the pooled hosts beyond the limit may differ in a last digit.
 */
export class CellTable implements RunSink {
  readonly notes = new RunNotes();
  private readonly cells = new Map<string, Cell>();
  readonly integrity = new Integrity();
  /** Shared by all measured cells, so that their bins line up. */
  private axis?: Axis;

  private byBucket = false;
  private rowsSeen = 0;
  private readonly span = noSpan();

  constructor(readonly options: AnalysisOptions = {}) {}

  note(note: Note): void {
    this.notes.add(note);
    if (note.type === "run") this.byBucket = usesSeveralBuckets(note.plan);
    if (note.type !== "window") return;
    for (const cell of this.cells.values()) {
      if (cell.key.stage === note.stage && cell.key.group === note.group) cell.expectEnd(note.endMs ?? Infinity);
    }
  }

  batch(batch: RecordBatch): void {
    const { offset = 0, limit = Infinity } = this.options;
    const from = Math.max(0, offset - this.rowsSeen);
    const to = Math.min(batch.count, offset + limit - this.rowsSeen);
    this.rowsSeen += batch.count;

    if (from >= to) return;
    rows.load(batch);
    const given = Selection.range(from, to);
    rows.stretch(this.span, given);
    this.integrity.add(rows, given);
    this.addToCells(from, to, this.filter(batch));
  }

  get allCells(): Cell[] {
    return [...this.cells.values()];
  }

  /** The part of the run that the counted records are known to cover. */
  get coverage(): { fromStart: boolean; untilMs: number } {
    const { notes, options } = this;
    const { offset = 0, limit = Infinity } = options;
    // A complete run keeps its noted windows: a paced run's last request may end before the deadline. Lost agents may
    // have stopped long before the coordinator noticed.
    const stopsShort = notes.endMs === undefined || notes.allLost || this.rowsSeen > offset + limit;
    const endMs = stopsShort ? -Infinity : notes.partial ? notes.endMs! : Infinity;
    return { fromStart: offset === 0, untilMs: Math.max(endMs, this.span.endMs) };
  }

  /** Marks the rows that match `--analyze.op` and `--analyze.host`, if either is given. */
  private filter({ count, strings, op: ops, endpoint }: RecordBatch): Uint8Array | undefined {
    const { op, host } = this.options;
    if (op === undefined && host === undefined) return undefined;
    const isOp = strings.map((text) => op === undefined || text === op);
    const isHost = strings.map((text) => host === undefined || namesHost(host, text));
    for (let row = 0; row < count; row++) isWanted[row] = isOp[ops[row]!] && isHost[endpoint[row]!] ? 1 : 0;
    return isWanted;
  }

  private addToCells(from: number, to: number, wanted: Uint8Array | undefined): void {
    const { phase, stage, group } = rows.batch;
    const cells: Cell[] = [];
    const placesByGroup = new Map<number, number[]>();
    const addPending = (): void => {
      grouper.each(pending, cellOfRow, (place, some) => cells[place]!.add(rows, some, wanted));
      pending.to = 0;
    };
    pending.to = 0;
    for (let row = assignCells(from, to, placesByGroup); row < to; row = assignCells(row, to, placesByGroup)) {
      const key = {
        stage: stage[row]!,
        group: group[row]!,
        op: rows.text("op", row),
        prepare: phase[row] === Phase.prepare,
      };
      // A new cell's `skipUntil` reads the other cells' spans, so bring them up to date first.
      if (!this.cells.has(cellId(key))) addPending();
      const placesByOp = entryOf(placesByGroup, groupNumberOf(rows.batch, row), () => []);
      placesByOp[rows.batch.op[row]!] = cells.push(this.cellFor(key, rows.startMs[row]!)) - 1;
    }
    addPending();
  }

  private cellFor(key: CellKey, firstStartMs: number): Cell {
    return entryOf(this.cells, cellId(key), () => {
      if (this.cells.size >= MAX_CELLS) {
        throw new UsageError(
          `The records have over ${MAX_CELLS} combinations of stage, group and op, which is the limit.`,
        );
      }
      const window = key.prepare ? undefined : this.notes.windows.get(groupId(key));
      const skipUntilMs = this.skipUntil(key, window?.startMs, firstStartMs);
      const startMs = Math.max(window?.startMs ?? -Infinity, skipUntilMs);
      const axis = { anchorMs: Number.isFinite(startMs) ? startMs : 0, unitMs: this.options.segmentMs ?? 1000 };
      if (!key.prepare) this.axis ??= axis;
      const expected = { startMs, endMs: window?.endMs ?? Infinity };
      return new Cell(key, key.prepare ? axis : this.axis!, skipUntilMs, expected, {
        ...this.options,
        byBucket: this.byBucket,
        isOneOfMany: this.cells.size >= FULL_SIZED_CELLS,
      });
    });
  }

  /**
   * When `--analyze.skip` ends. Without a window, it counts from the op's first start, or from that of a concurrent op
   * of the same group.
   */
  private skipUntil(key: CellKey, windowStartMs: number | undefined, startMs: number): number {
    const { skipMs } = this.options;
    if (!skipMs || key.prepare) return -Infinity;
    if (windowStartMs !== undefined) return windowStartMs + skipMs;
    const beside = [...this.cells.values()].find(
      (cell) => !cell.key.prepare && groupId(cell.key) === groupId(key) && cell.span.endMs > startMs,
    );
    return beside?.skipUntilMs ?? startMs + skipMs;
  }
}
