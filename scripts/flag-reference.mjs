// Rewrites docs/flags.md. The page is the snapshot of a test, which fails whenever it is out of date.
import { startVitest } from "vitest/node";

const vitest = await startVitest("test", ["packages/coordinator/src/cli/reference.test.ts"], {
  update: true,
  watch: false,
});
await vitest.close();
