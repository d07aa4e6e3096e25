#!/usr/bin/env node
import { failureText, statusOf } from "./cli/failure";
import { main } from "./cli/main";

// The SDK is pinned to a release that supports Node 20, so its warning about later releases is not the user's concern.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

// A reader that leaves, as `head` does, must not keep a run from saving and cleaning up.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && stream === process.stdout) fail(error);
  });
}

/** Pipes are written asynchronously, so exiting at once would cut the output short. */
async function exit(status: number): Promise<void> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit(status);
}

let failure: number | undefined;
function fail(error: unknown): void {
  if (failure !== undefined) return;
  failure = statusOf(error);
  process.stderr.write(failureText(error));
  void exit(failure);
}

process.on("uncaughtException", fail);
main(process.argv.slice(2)).then((status) => exit(failure ?? status), fail);
