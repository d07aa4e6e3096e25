import { printable } from "@weft/shared/text";

/** One line for the user, on stderr. */
export function printNotice(message: string): void {
  process.stderr.write(`weft: ${printable(message)}\n`);
}
