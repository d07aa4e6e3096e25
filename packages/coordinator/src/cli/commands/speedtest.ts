import { defineCommand } from "../../flags/command";
import { speedtestFlags } from "../../studies/speedtest/flags";

export default defineCommand({
  description:
    "Runs PUT, then GET, at a concurrency that grows by half each step, until two samples in a row gain less than 2.5%.",
  flags: speedtestFlags,
  run: async (invocation) => (await import("../../studies/speedtest/command")).runSpeedtest(invocation),
});
