import { type Command, defineCommand } from "../../flags/command";
import type { Workload } from "../workloads/workload";
import { flagsOfWorkload } from "./flags";

export const benchmarkCommand = (workload: Workload): Command =>
  defineCommand({
    description: workload.description,
    flags: flagsOfWorkload(workload),
    async run(invocation) {
      const { plan, options } = await (await import("./plan")).planWorkload(workload, invocation);

      return (await import("../launch/run")).runAndReport(plan, options, invocation);
    },
  });
