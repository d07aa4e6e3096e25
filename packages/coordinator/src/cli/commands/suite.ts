import { defineCommand } from "../../flags/command";
import { suiteFlags } from "../../studies/suite/flags";

export default defineCommand({
  args: "FILE.yml|FOLDER",
  description:
    "Runs a suite file, or resumes it where it stopped. Given a suite's folder of run files, it only prints the results.",
  flags: suiteFlags,
  run: async (invocation) => (await import("../../studies/suite/command")).runSuite(invocation),
});
