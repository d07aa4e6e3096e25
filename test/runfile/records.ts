import { COLUMN_NAMES, keyAt, STRING_COLUMNS } from "../../packages/shared/src/records/batch";
import { BatchBuilder } from "../../packages/shared/src/records/builder";

/** A successful 10 ms GET. */
export const ROW = {
  key: "folder/1",
  startNs: 0,
  durationNs: 10e6,
  firstByteNs: -1,
  lastByteNs: -1,
  delayNs: -1,
  bytes: 1024,
  objects: 1,
  thread: 0,
  httpRequests: 1,
  op: "GET",
  client: "agent-1",
  endpoint: "http://s3.example:9000",
  bucket: "bench",
  errorClass: "",
  error: "",
  requestId: "",
  stage: 0,
  status: 200,
  resends: 0,
  group: 0,
  phase: 0,
  attempt: 1,
};

export const runNote = (fields = {}) => ({
  type: "run",
  format: 1,
  id: "abcd1234",
  version: "0.1.0",
  originMs: Date.UTC(2026, 0, 2, 3, 4, 5, 678),
  command: "get",
  commandLine: "weft get",
  settings: {},
  labels: {},
  ...fields,
});

const VALUE_COLUMNS = COLUMN_NAMES.filter((name) => name !== "keyEnd");

/** A batch of rows that each say how they differ from ROW. */
export function batchOf(rows) {
  const builder = new BatchBuilder(rows.length);
  for (const given of rows) {
    const fields = { ...ROW, ...given };
    const row = builder.addRow(fields.key);
    for (const name of VALUE_COLUMNS) {
      builder.batch[name][row] = STRING_COLUMNS.includes(name) ? builder.intern(fields[name]) : fields[name];
    }
  }
  return builder.batch;
}

/** A sink that keeps every note, and every row as a plain object. */
export class Collector {
  notes = [];
  rows = [];
  note(note) {
    this.notes.push(note);
  }
  batch(batch) {
    for (let row = 0; row < batch.count; row++) {
      const cell = (name) => (STRING_COLUMNS.includes(name) ? batch.strings[batch[name][row]] : batch[name][row]);
      this.rows.push({
        key: keyAt(batch, row),
        ...Object.fromEntries(VALUE_COLUMNS.map((name) => [name, cell(name)])),
      });
    }
  }
}
