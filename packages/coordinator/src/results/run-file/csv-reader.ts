import { UsageError } from "@weft/shared/base/errors";
import { printable } from "@weft/shared/base/format";
import type { Span } from "@weft/shared/plan/share";
import { type Note, type NoteOf, noteSchema, RUN_FILE_FORMAT, type RunSink } from "@weft/shared/records/notes";
import { Byte, damageText } from "./layout";
import { LineError, LineSplitter } from "./line-splitter";
import { TEXT_PIECE_BYTES } from "./reader-memory";
import { missingColumns, RowParser } from "./row-parser";

const NOTE_TYPES = new Set<unknown>(noteSchema.options.map((option) => option.shape.type.value));

/** The file is of a format that this version does not know. */
class LaterFormatError extends Error {}

/** Reads the JSON of a `# {…}` line. Note types that a later version added are skipped. */
function parseNote(json: string): Note | undefined {
  let value: { type?: unknown; format?: unknown; version?: unknown };
  try {
    value = JSON.parse(json);
  } catch {
    throw new LineError("its note is not valid JSON");
  }
  if (value.type === "run" && typeof value.format === "number" && value.format > RUN_FILE_FORMAT) {
    const writer = typeof value.version === "string" ? `weft ${printable(value.version.slice(0, 40))}` : "a later weft";
    throw new LaterFormatError(
      `is in run-file format ${value.format}, from ${writer}. This weft reads up to format ${RUN_FILE_FORMAT}: upgrade it.`,
    );
  }
  if (!NOTE_TYPES.has(value.type)) return undefined;
  const { data, error } = noteSchema.safeParse(value);
  if (error) throw new LineError(`its ${value.type} note has a bad ${printable(error.issues[0]!.path.join("."))}`);
  return data;
}

/** warp's oldest files have commas, and a spreadsheet may save semicolons. */
const DELIMITER = /[\t,;]/;
const BARE_CR = /^(\xef\xbb\xbf)?[\t -~]+\r+[ -~]/;
const BYTE_ORDER_MARK = "\xef\xbb\xbf";

/** Takes a CSV run file's text in chunks of any size, and gives its notes and batches to a sink. */
export class CsvReader {
  /** The comment that ends one of warp's files. */
  warpCommandLine = "";
  private readonly lines = new LineSplitter();
  private header?: string[];
  private rows?: RowParser;
  private kind?: "weft" | "warp";
  /** No row has followed an `end` note. */
  private ended = false;
  /**
   * When a group of plain rows fails to parse, its lines are reread one by one to find the bad row or skip a blank one.
   */
  private linesToReadSingly = 0;

  constructor(
    private readonly name: string,
    private readonly sink: RunSink,
    /** Every note ends a batch, and a receipt follows each agent batch, so dropping receipts gives longer batches. */
    private readonly options: { dropsReceipts?: boolean } = {},
  ) {}

  push(chunk: Uint8Array): void {
    try {
      this.takeTurn(() => {
        for (let at = 0; at < chunk.length; at += TEXT_PIECE_BYTES) {
          this.lines.push(chunk.subarray(at, at + TEXT_PIECE_BYTES));
          this.readLines();
        }
      });
    } catch (error) {
      throw this.explained(error);
    }
  }

  /**
   * `cut` means that the text is known to be truncated. `damage` lists the compressed byte ranges that were skipped.
   */
  finish(cut: boolean, damage: Span[] = []): void {
    const whole =
      !cut && (damage.length === 0 || this.lines.endsInWholeLine) && this.takeTurn(() => this.readLastLine());
    if (!this.header && !this.kind) {
      throw new UsageError(`${this.name} ${cut ? "is cut before its first line" : "is empty or not a run file"}.`);
    }
    if (!this.kind) this.begin(warpRunNote(0), "warp");
    if (damage.length > 0) {
      const message = `The run file is damaged in ${damageText(damage)}. The figures lack the records that were there.`;
      this.sink.note({ type: "warning", code: "damaged-file", message, partial: true });
    }
    const needsEndNote = this.kind === "weft" || this.rows?.isWefts;
    if (!whole || (needsEndNote && !this.ended)) {
      const message = "The run file stops before the run's end. The figures cover the records that it holds.";
      this.sink.note({ type: "warning", code: "cut-file", message, partial: true });
    } else if (this.kind === "warp") {
      this.sink.note({ type: "end", atMs: this.rows!.lastEndNs / 1e6 });
    }
  }

  private takeTurn<Result>(read: () => Result): Result {
    return this.lines.withMemory(() => {
      this.rows?.startBatch();
      const result = read();
      this.rows?.flush();
      return result;
    });
  }

  /** A last line without a line feed is either complete, as some editors save it, or truncated. */
  private readLastLine(): boolean {
    if (this.lines.rest.length === 0) return true;
    this.lines.push(Uint8Array.of(Byte.lf));
    try {
      this.readLines();
    } catch (error) {
      if (error instanceof LineError && this.header) return false;
      throw this.explained(error);
    }
    return this.lines.rest.length === 0;
  }

  private readLines(): void {
    const { lines } = this;
    while (this.header || this.findDelimiter()) {
      if (this.readPlainRows()) continue;
      if (!lines.next()) return;
      const first = lines.bytes[lines.from[0]!]!;
      if (first === Byte.hash && lines.to[0]! > lines.from[0]!) this.readComment(lines.text(0).slice(1).trim());
      else if (this.isBlank()) continue;
      else if (this.header) this.readRow(this.header);
      else this.readHeader();
    }
  }

  private readPlainRows(): boolean {
    const { lines, rows } = this;
    if (!rows || !this.kind || this.linesToReadSingly-- > 0 || !lines.nextPlainRows(this.header!.length, rows.freeRows))
      return false;
    try {
      rows.addRows();
      this.ended = false;
    } catch (error) {
      if (!(error instanceof LineError)) throw error;
      lines.unread();
      this.linesToReadSingly = lines.rows;
    }
    return true;
  }

  /** Until the header is found, any line may be the header. */
  private findDelimiter(): boolean {
    if (BARE_CR.test(this.lines.rest.toString("latin1", 0, 1024))) {
      throw new UsageError(
        `${this.name} has lines that end in CR alone. Save it with LF or CRLF, or try: tr '\\r' '\\n' < FILE | weft analyze -`,
      );
    }
    const start = this.lines.rest.toString("latin1", 0, 64);
    if (start.length < 64 && !start.includes("\n")) return false;
    if (start.startsWith(BYTE_ORDER_MARK)) this.lines.skip(BYTE_ORDER_MARK.length);
    this.lines.delimiter = DELIMITER.exec(start)?.[0].charCodeAt(0) ?? Byte.tab;
    return true;
  }

  private isBlank(): boolean {
    const { bytes, count, from, to } = this.lines;
    for (let field = 0; field < count; field++) {
      for (let at = from[field]!; at < to[field]!; at++) if (bytes[at]! > Byte.space) return false;
    }
    return true;
  }

  private readHeader(): void {
    const { lines } = this;
    this.header = Array.from({ length: lines.count }, (_, field) =>
      lines.text(field).trim().toLowerCase().replace(/[ -]/g, "_"),
    );
    // A header with `idx` may belong to a later format. The note after it will tell.
    if (!this.header.includes("idx")) this.checkHeader(this.header);
  }

  private checkHeader(header: string[]): void {
    const missing = missingColumns(header);
    if (missing.length === 0) return;
    throw new UsageError(
      `${this.name} is not a run file: it must start with a header in UTF-8, and it lacks ${missing.join(", ")}. ` +
        "weft reads its own .csv.zst files and warp's .csv.zst and .json.zst, also uncompressed.",
    );
  }

  private readRow(header: string[]): void {
    const rows = this.rowParser(header);
    if (!this.kind) this.begin(warpRunNote(rows.startSecondMs()), "warp");
    rows.addRows();
    this.ended = false;
  }

  private rowParser(header: string[]): RowParser {
    if (!this.rows) {
      this.checkHeader(header);
      this.rows = new RowParser(this.lines, header, this.sink);
    }
    return this.rows;
  }

  private begin(run: NoteOf<"run">, kind: "weft" | "warp"): void {
    this.kind = kind;
    this.rowParser(this.header ?? []).setOrigin(run.originMs);
    this.sink.note(run);
  }

  private readComment(text: string): void {
    if (!text.startsWith("{")) {
      if (/^\S*warp/i.test(text)) this.warpCommandLine = text;
      return;
    }
    const note = parseNote(text);
    if (!note || (note.type === "received" && this.options.dropsReceipts)) return;
    if (note.type === "run") {
      if (this.kind) throw new LineError("a second run starts here. Join runs with weft merge");
      this.begin(note, "weft");
    } else if (this.kind === "weft") {
      this.rows?.flush();
      this.ended ||= note.type === "end";
      this.sink.note(note);
    }
  }

  private explained(error: unknown): unknown {
    if (error instanceof LaterFormatError) return new UsageError(`${this.name} ${error.message}`);
    if (!(error instanceof LineError)) return error;
    const what = this.header ? "" : " is not a run file";
    return new UsageError(`${this.name}${what}, line ${this.lines.line}: ${error.message}.`);
  }
}

const warpRunNote = (originMs: number): NoteOf<"run"> => ({
  type: "run",
  format: 0,
  id: "",
  version: "",
  originMs,
  command: "",
  commandLine: "",
  settings: {},
  labels: {},
});
