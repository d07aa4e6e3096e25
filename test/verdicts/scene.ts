import { startScriptedS3 } from "../support/scripted-s3";
import { runWeft, scratchDirectory } from "../support/weft";

/** Words of a command line. Single quotes keep spaces. */
export const words = (line) => line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));

/** A scripted server, and a folder in which to run weft against it. */
export async function sceneFor({ onTestFinished }, hook = undefined, options = {}) {
  const server = await startScriptedS3({ buckets: ["bench"], hook, ...options });
  onTestFinished(() => server.stop());
  const cwd = scratchDirectory();
  const argsOf = (line) => [...words(line), ...server.flags, "--bucket", "bench"];
  /** The report, with the exit `status`, and `verdicts` as `{ name: status }`. */
  const reportOf = async (args) => {
    const { status, stdout, stderr } = await runWeft([...args, "--format", "json"], { cwd });
    if (!stdout) throw new Error(`weft exited with ${status}:\n${stderr}`);
    const report = JSON.parse(stdout);
    return {
      ...report,
      status,
      verdicts: Object.fromEntries(report.checks.map((check) => [check.name, check.status])),
    };
  };
  return {
    server,
    cwd,
    argsOf,
    bucket: server.store.bucket("bench"),
    /** These two aim at the server. */
    text: (line) => runWeft(argsOf(line), { cwd }),
    json: (line) => reportOf(argsOf(line)),
    /** These two are for commands that read files. */
    tool: (line) => runWeft(words(line), { cwd }),
    toolJson: (line) => reportOf(words(line)),
  };
}

export const on = (operation, action) => (request) => (request.operation === operation ? action(request) : undefined);

/** Acts on every nth request of that operation. */
export function onEvery(nth, operation, action) {
  let seen = 0;
  return on(operation, (request) => (++seen % nth === 0 ? action(request) : undefined));
}

/** Answers so many requests of that operation a second, in order. */
export function atCapacity(perSecond, operation) {
  let freeAtMs = 0;
  return on(operation, () => {
    freeAtMs = Math.max(freeAtMs, performance.now()) + 1000 / perSecond;
    return { delayMs: freeAtMs - performance.now() };
  });
}

export const evidenceOf = ({ checks }, name) => checks.find((check) => check.name === name)?.evidence;
export const warningOf = ({ warnings }, code) => warnings.find((warning) => warning.code === code)?.message;
