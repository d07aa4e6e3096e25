import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** Runs a program to its end and gives its stdout. Any status but 0 is an error that holds all that it printed. */
export async function outputOf([command, ...args], { cwd = undefined, env = {}, input = undefined } = {}) {
  const child = spawn(command, args.map(String), { cwd, env: { ...process.env, ...env } });
  child.stdin.on("error", () => {}).end(input);
  const [[status], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  if (status !== 0) throw new Error(`${[command, ...args].join(" ")} exited with ${status}:\n${stdout}${stderr}`);
  return stdout;
}
