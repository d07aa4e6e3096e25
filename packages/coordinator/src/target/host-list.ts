import { UsageError } from "@weft/shared/errors";
import { expandHosts } from "@weft/shared/hosts/expand";
import { readTextFile } from "../cli/text-file";

const withoutComments = (text: string): string[] => text.split(/[\r\n]+/).map((line) => line.replace(/#.*/, ""));

/** The hosts of a flag's value: a list of hosts and patterns, or `file:PATH` with one on each line. */
export function readHostList(text: string): string[] {
  const path = /^file:(.*)/s.exec(text)?.[1];
  const hosts = expandHosts(path === undefined ? text : withoutComments(readTextFile(path)).join(","));
  if (hosts.length === 0) throw new UsageError(`${path ?? "The list"} names no host.`);
  return hosts;
}
