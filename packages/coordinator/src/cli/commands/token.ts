import { Exit } from "@weft/shared/base/errors";
import { newToken } from "@weft/shared/protocol/token";
import { defineCommand } from "../../flags/command";
import { printSecret } from "../../output/terminal";

export default defineCommand({
  description: "Give the same token to every agent and to the coordinator, by WEFT_TOKEN or --token-file.",
  flags: {},
  async run() {
    await printSecret(`${newToken()}\n`);
    return Exit.done;
  },
});
