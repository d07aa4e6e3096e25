import { Exit } from "@weft/shared/errors";
import { newToken } from "@weft/shared/protocol/token";
import { defineCommand } from "../cli/command";

export default defineCommand({
  description: "Give the same token to every agent and to the coordinator, by WEFT_TOKEN or --token-file.",
  flags: {},
  async run() {
    process.stdout.write(`${newToken()}\n`);
    return Exit.done;
  },
});
