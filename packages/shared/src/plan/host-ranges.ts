import { UsageError } from "../base/errors";
import { LIMITS } from "./limits";

const RANGE = /^\{([0-9a-f]{1,12})\.\.\.([0-9a-f]{1,12})\}$/i;
/** A host name has at most 253 characters; the rest is for a scheme, a port and the ranges' own text. */
const MAX_PATTERN_LENGTH = 1024;

const tooMany = (): UsageError =>
  new UsageError(`The list has more than ${LIMITS.endpoints} hosts, which is the limit. Check its ranges.`);

/** The values of `{1...8}`, `{01...16}` or `{a...f}`. */
function rangeValues(range: string): string[] {
  const [, first, last] = RANGE.exec(range) ?? [];
  if (first === undefined || last === undefined) {
    throw new UsageError(`"${range}" is not a range. Write two numbers with three dots between them, such as {1...4}.`);
  }
  const radix = /[a-f]/i.test(first + last) ? 16 : 10;
  const [from, to] = [Number.parseInt(first, radix), Number.parseInt(last, radix)];
  if (from > to) throw new UsageError(`The range ${range} must ascend: {${last}...${first}}.`);
  if (to - from >= LIMITS.endpoints) throw tooMany();
  const width = /^0./.test(first) || /^0./.test(last) ? last.length : 0;
  return Array.from({ length: to - from + 1 }, (_, step) => (from + step).toString(radix).padStart(width, "0"));
}

/** With several ranges, the leftmost varies fastest. */
function expandPattern(pattern: string): string[] {
  if (pattern.length > MAX_PATTERN_LENGTH) throw new UsageError(`"${pattern.slice(0, 40)}…" is too long for a host.`);
  let hosts = [""];
  for (const part of pattern.split(/(\{[^{}]*\})/)) {
    if (/^\{[^{}]*\}$/.test(part)) {
      const values = rangeValues(part);
      if (hosts.length * values.length > LIMITS.endpoints) throw tooMany();
      hosts = values.flatMap((value) => hosts.map((start) => start + value));
    } else if (/[{}]/.test(part)) {
      throw new UsageError(`"${pattern}" has an unmatched brace. A range looks like {1...4}, with no commas.`);
    } else {
      hosts = hosts.map((start) => start + part);
    }
  }
  return hosts;
}

/** Expands a comma-separated list of hosts and patterns, such as `s3-{1...4}:9000,spare:9000`. */
export function expandHosts(text: string): string[] {
  const hosts: string[] = [];
  for (const pattern of text.split(",").map((item) => item.trim())) {
    if (pattern !== "") hosts.push(...expandPattern(pattern));
    if (hosts.length > LIMITS.endpoints) throw tooMany();
  }
  return hosts;
}
