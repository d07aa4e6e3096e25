import { type Note, noteSchema, RUN_FILE_FORMAT } from "@weft/shared/records/notes";
import { printable } from "@weft/shared/text";
import { LineError } from "./line-splitter";

const NOTE_TYPES = new Set<unknown>(noteSchema.options.map((option) => option.shape.type.value));

/** The file is of a format that this version does not know. */
export class LaterFormatError extends Error {}

/** Reads the JSON of a `# {…}` line. A kind of note that a later version added is passed over. */
export function parseNote(json: string): Note | undefined {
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
