import { commands } from "../../packages/coordinator/src/cli/commands/index";
import { flagsOf } from "../../packages/coordinator/src/flags/global-flags";

/** Every command as `{ name, flags, isWorkload, takesArgs }`, so that a new one is swept without anyone remembering. */
export const COMMANDS = await Promise.all(
  Object.entries(commands).map(async ([name, entry]) => {
    const command = (await entry.load()).default;
    return { name, flags: flagsOf(command), isWorkload: Boolean(entry.workload), takesArgs: Boolean(command.args) };
  }),
);

const SMALL = {
  objects: 4,
  "obj.size": "1KiB",
  concurrent: 1,
  duration: "300ms",
  parts: 1,
  files: 2,
  copies: 2,
  "objs.per": 2,
  versions: 2,
};

/** A workload's command line for a run of a moment. */
export const shortRunOf = ({ name, flags }) => [
  name,
  ...Object.entries(SMALL).flatMap(([flag, value]) =>
    flags[flag] && (flag !== "versions" || name === "retention") ? `--${flag}=${value}` : [],
  ),
];
