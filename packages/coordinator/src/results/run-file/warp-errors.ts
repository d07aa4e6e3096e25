import { ErrorClass } from "@weft/shared/records/error-classes";

/** warp keeps only a message, from Go's network library, its S3 client or itself. The first match gives the class. */
const CLASSES: [RegExp, string][] = [
  [/connection refused|actively refused/i, ErrorClass.refused],
  [/timeout|timed out|deadline exceeded/i, ErrorClass.timeout],
  [/no such host/i, ErrorClass.dns],
  [/no route to host|unreachable/i, ErrorClass.unreachable],
  [/\b(tls|x509):/i, ErrorClass.tls],
  [/unexpected EOF/, ErrorClass.shortBody],
  [
    /connection reset|broken pipe|closed (network |idle )?connection|connection (closed|broken)|\bEOF\b/i,
    ErrorClass.reset,
  ],
  [/too many open files|cannot assign requested address/i, ErrorClass.clientLimit],
  [/context canceled/i, ErrorClass.aborted],
  [/unexpected .{0,20}(size|count)|short (upload|download)/i, ErrorClass.wrongSize],
  [/reduce your request rate/i, "503 SlowDown"],
  [/specified key does not exist/i, "404 NoSuchKey"],
  [/specified bucket does not exist/i, "404 NoSuchBucket"],
  [/access denied/i, "403 AccessDenied"],
  [/we encountered an internal error/i, "500 InternalError"],
];

/** The nearest of weft's classes to an error in one of warp's files. */
export function classOfWarpError(message: string): string {
  // Go quotes the request's URL, and a key may hold any word.
  const cause = message.replace(/"[^"]*"/g, "");
  return CLASSES.find(([pattern]) => pattern.test(cause))?.[1] ?? "other";
}
