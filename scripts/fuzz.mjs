// Runs the fuzz tests with many more cases than `npm test` does, from a fresh seed. Arguments narrow them by path.
import { randomInt } from "node:crypto";
import { startVitest } from "vitest/node";

process.env.FUZZ_SEED ??= String(randomInt(2 ** 31));
process.env.FUZZ_RUNS ??= "20000";
console.log(`To repeat this run: FUZZ_SEED=${process.env.FUZZ_SEED} FUZZ_RUNS=${process.env.FUZZ_RUNS} npm run fuzz`);

const vitest = await startVitest("test", process.argv.slice(2), {
  include: ["{packages,test}/**/*.fuzz.test.ts"],
  testTimeout: 0,
  watch: false,
});
await vitest.close();
