import { basename } from "node:path";
import { Exit, UsageError } from "@weft/shared/base/errors";
import { type Command, type CommandEntry, defineCommand } from "../../flags/command";
import { dashed } from "../../flags/flag";
import { flagsOf } from "../../flags/global-flags";
import { print } from "../../output/terminal";

interface Completions {
  names: string[];
  flags: { name: string; choices: readonly string[] }[];
}

function bashScript(all: Completions[]): string {
  const choices = all.flatMap(({ names, flags }) =>
    flags
      .filter((flag) => flag.choices.length > 0)
      .map(
        (flag) =>
          `    ${names.map((name) => `${name},${dashed(flag.name)}`).join("|")}) words="${flag.choices.join(" ")}" ;;`,
      ),
  );
  const flags = all.map(
    ({ names, flags }) =>
      `    ${names.map((name) => `${name},*,-*`).join("|")}) words="${flags.map((flag) => dashed(flag.name)).join(" ")}" ;;`,
  );
  return `_weft() {
  local current="\${COMP_WORDS[COMP_CWORD]}" place="\${COMP_WORDS[1]},\${COMP_WORDS[COMP_CWORD-1]}" words=""
  case "$place,$current" in
${flags.join("\n")}
  esac
  case "$place" in
${choices.join("\n")}
  esac
  if [ "$COMP_CWORD" = 1 ]; then words="${all.flatMap(({ names }) => names).join(" ")}"; fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _weft weft
`;
}

/** zsh runs bash's script, once its own completion system is loaded. */
const zshScript = (all: Completions[]): string => `(( $+functions[compdef] )) || { autoload -U compinit && compinit; }
autoload -U +X bashcompinit && bashcompinit
${bashScript(all)}`;

const fishScript = (all: Completions[]): string =>
  all
    .flatMap(({ names, flags }) => [
      `complete -c weft -f -n __fish_use_subcommand -a '${names.join(" ")}'\n`,
      ...flags.map(({ name, choices }) => {
        const values = choices.length > 0 ? ` -x -a '${choices.join(" ")}'` : "";
        return `complete -c weft -n '__fish_seen_subcommand_from ${names.join(" ")}' ${name.length === 1 ? "-s" : "-l"} ${name}${values}\n`;
      }),
    ])
    .join("");

const SCRIPTS = new Map([
  ["bash", bashScript],
  ["zsh", zshScript],
  ["fish", fishScript],
]);

export const completionCommand = (commands: Record<string, CommandEntry>): Command =>
  defineCommand({
    args: "[bash|zsh|fish]",
    description:
      "The shell is $SHELL unless named. To load the script, add this to ~/.bashrc or ~/.zshrc:\n" +
      "  source <(weft completion)\nor this to config.fish:\n  weft completion fish | source",
    flags: {},
    async run({ args: [shell = basename(process.env.SHELL ?? "bash")] }) {
      const script = SCRIPTS.get(shell);
      if (!script) throw new UsageError(`There is no completion for "${shell}". Name bash, zsh or fish.`);
      const all = Object.entries(commands).map(async ([name, { aliases = [], load }]) => ({
        names: [name, ...aliases],
        flags: Object.entries(flagsOf((await load()).default))
          .filter(([, flag]) => !flag.hidden)
          .flatMap(([name, { aliases = [], choices = [] }]) => [name, ...aliases].map((name) => ({ name, choices }))),
      }));
      await print(script(await Promise.all(all)));
      return Exit.done;
    },
  });
