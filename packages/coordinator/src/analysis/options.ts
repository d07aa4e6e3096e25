/** Which records count, and how finely time is cut. */
export interface AnalysisOptions {
  /** Only this op. */
  op?: string;
  /** Only this host, with or without its scheme. */
  host?: string;
  /** Treats the start of each measured window as warm-up. */
  skipMs?: number;
  /** The timeline's segment. */
  segmentMs?: number;
  /** Rows to pass over, then the most to take. */
  offset?: number;
  limit?: number;
  /** Keeps figures by the bit length of the size, as warp's document has them. */
  byBitLength?: boolean;
  /** Keeps the table that `--analyze.out` writes, for all hosts together or also for each. */
  segmentTable?: "total" | "hosts";
}
