const BINARY_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

/** `1.5 MiB` */
export function formatBytes(bytes: number): string {
  const power = Math.min(BINARY_UNITS.length - 1, Math.max(0, Math.floor(Math.log2(bytes) / 10)));
  return `${Number((bytes / 1024 ** power).toFixed(power === 0 ? 0 : 2))} ${BINARY_UNITS[power]}`;
}

/** A duration in the syntax that flags accept: `250ms`, `4.5s`, `1h30m0s`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Number(ms.toPrecision(3))}ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  const hours = Math.floor(seconds / 3600);
  return `${hours > 0 ? `${hours}h` : ""}${Math.floor(seconds / 60) % 60}m${seconds % 60}s`;
}

/** `12,345` */
export const formatCount = (count: number): string => Math.round(count).toLocaleString("en-US");

/** Makes users' and servers' text safe for a terminal: control and bidirectional characters become escapes. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const REDACTED = "*REDACTED*";
