#!/usr/bin/env node
import type { ExitStatus } from "@weft/shared/base/errors";
import { main } from "./cli/main";
import { failureText, statusOf } from "./output/failure";
import { finishOutput, printToStderr, reportLoss } from "./output/terminal";
import { Halt } from "./run/halt";
import { OUTLIVES_TERMINAL } from "./run/signals";

// The SDK is pinned to a release that supports Node 20, so its warning about later releases is not the user's concern.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

// A stream that breaks must not keep a run from saving and cleaning up. Each write deals with its own failure.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
if (OUTLIVES_TERMINAL) process.on("SIGHUP", () => {});

let isEnding = false;

async function exit(status: ExitStatus): Promise<void> {
  if (isEnding) return;
  isEnding = true;
  process.exit(await finishOutput(status));
}

function fail(error: unknown): void {
  if (!isEnding) printToStderr(failureText(error));
  void exit(statusOf(error));
}

process.on("uncaughtException", (error) => {
  // A run in progress ends by its usual steps, so that it still saves and cleans up.
  if (!Halt.failAll(error)) return fail(error);
  reportLoss(error);
});
main(process.argv.slice(2)).then(exit, fail);
