// What the WebAssembly modules and their callers agree on. This file is compiled into both.

/** How many fields the reader's table holds: few enough that the table and its text stay in the processor's cache. */
export const TABLE_FIELDS = 4096;

/** How the writer makes a field from its column. */
export enum FieldKind {
  /** These two have no column. */
  rowIndex,
  zero,
  /** A number, from a column of that type. */
  uint8,
  uint16,
  uint32,
  float64,
  /** The column holds 16-bit indices into a list of texts. */
  listedText,
  /** The list has one text for each row. */
  rowText,
  start,
  /** The column holds spans from the start, or NO_TIME. */
  afterStart,
  beforeStart,
}
