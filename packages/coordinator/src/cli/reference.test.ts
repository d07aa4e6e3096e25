import { expect, test } from "vitest";
import { flagReference } from "./reference";

test('docs/flags.md is current; "node scripts/flag-reference.mjs" rewrites it', async () => {
  await expect(await flagReference()).toMatchFileSnapshot("../../../../docs/flags.md");
});
