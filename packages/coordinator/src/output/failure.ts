import { inspect } from "node:util";
import { Exit, type ExitStatus, messageOf, WeftError } from "@weft/shared/base/errors";
import { printable } from "@weft/shared/base/format";
import { secrets } from "./secrets";

let showStacks = false;

/** What `--debug` turns on. */
export function enableStacks(): void {
  showStacks = true;
}

export const statusOf = (error: unknown): ExitStatus =>
  error instanceof WeftError ? error.exitStatus : Exit.couldNotRun;

/** What the user reads when a command fails. */
export function failureText(error: unknown): string {
  const lines = [`weft: ${messageOf(error)}`];
  // Only the stack: an error's other properties may hold a signed request.
  if (showStacks) lines.push(error instanceof Error ? (error.stack ?? "") : inspect(error));
  else if (!(error instanceof WeftError)) lines.push("Run again with --debug to see where this happened.");
  return `${secrets.own(lines.join("\n")).split("\n").map(printable).join("\n")}\n`;
}
