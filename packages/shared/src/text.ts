/** Makes users' and servers' text safe for a terminal: control and bidirectional characters become escapes. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const REDACTED = "*REDACTED*";
