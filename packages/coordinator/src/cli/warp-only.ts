import { UsageError } from "@weft/shared/errors";
import { type Flag, switchFlag, textFlag } from "./flag";

/** A flag that only tunes warp's internals. Without a placeholder it is a switch. */
export function ignoredFlag(notice: string, placeholder?: string): Flag<unknown> {
  const options = { help: `Accepted with a notice: ${notice}`, hidden: true, notice };
  return placeholder === undefined ? switchFlag(options) : textFlag(placeholder, options);
}

/** A switch of warp's that would change what is measured, and that weft lacks. Turning it off is accepted. */
export function refusedFlag(feature: string, mend: string, env?: string[]): Flag<undefined> {
  const flag = switchFlag({ help: `Refused: weft has no ${feature} support. ${mend}`, hidden: true, env });
  return {
    ...flag,
    read(texts) {
      if (flag.read(texts))
        throw new UsageError(`weft has no ${feature} support, and would measure something else. ${mend}`);
      return undefined;
    },
  };
}
