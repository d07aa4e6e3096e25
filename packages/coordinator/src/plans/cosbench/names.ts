import { groupBy } from "@weft/shared/base/collections";
import { messageOf } from "@weft/shared/base/errors";
import { LIMITS } from "@weft/shared/plan/limits";
import { bucketName, type NamePattern } from "@weft/shared/plan/object-set";
import { type Draw, parseSelector } from "./selectors";
import { type Config, refuse } from "./workload";

const KEYS = {
  container: { selector: "containers", prefix: "cprefix", suffix: "csuffix", stem: "mycontainers" },
  object: { selector: "objects", prefix: "oprefix", suffix: "osuffix", stem: "myobjects" },
};
export type NameKind = keyof typeof KEYS;

/** An element's settings, and its position in the file. */
export interface Settings {
  config: Config;
  place: string;
}

/** Numbered names of buckets or objects. */
export interface Names extends Draw {
  prefix: string;
  suffix: string;
}

export function readSetting<Value>({ config, place }: Settings, key: string, parse: (text: string) => Value): Value {
  const text = config.get(key) ?? refuse(place, `config needs "${key}=".`);
  try {
    return parse(text);
  } catch (error) {
    return refuse(place, `${key}: ${messageOf(error)}`);
  }
}

export function isOn({ config, place }: Settings, key: string): boolean {
  const text = config.get(key)?.toLowerCase() ?? "false";
  return text === "true" || text === "false" ? text === "true" : refuse(place, `${key} must be true or false.`);
}

export const countOf = ({ ranges }: Draw): number => ranges.reduce((sum, { min, max }) => sum + max - min + 1, 0);

export function namesOf(settings: Settings, kind: NameKind): Names {
  const keys = KEYS[kind];
  const prefix = settings.config.get(keys.prefix) ?? keys.stem;
  const suffix = settings.config.get(keys.suffix) ?? "";
  const draw = readSetting(settings, keys.selector, parseSelector);
  if (kind === "container" && !bucketName.safeParse(`${prefix}1${suffix}`).success) {
    refuse(settings.place, `"${prefix}1${suffix}" is not a bucket name. Change cprefix or csuffix.`);
  }
  if (kind === "container" && countOf(draw) > LIMITS.buckets) {
    refuse(settings.place, `containers names ${countOf(draw)} buckets. The limit is ${LIMITS.buckets}.`);
  }
  return { ...draw, prefix, suffix };
}

export function patternOf({ prefix, suffix, form, ranges }: Names, divided: boolean): NamePattern {
  const [{ min, max }] = ranges;
  const random = form === "u" || form === "h";
  return { prefix, suffix, divided, selector: random ? { kind: "random", ranges } : { kind: "sequence", min, max } };
}

/** Yields each name in `families` once. The cost depends on the number of names, not the number of families. */
export function* everyName(families: Names[]): Generator<string> {
  for (const [, alike] of groupBy(families, stemOf)) {
    const { prefix, suffix } = alike[0]!;
    let next = 0;
    for (const { min, max } of alike.flatMap(({ ranges }) => ranges).sort((a, b) => a.min - b.min)) {
      for (next = Math.max(next, min); next <= max; next++) yield `${prefix}${next}${suffix}`;
    }
  }
}

/** Families with different stems count as having no name in common. */
export const stemOf = ({ prefix, suffix }: Names): string => JSON.stringify([prefix, suffix]);

export const boundsOf = ({ ranges }: Draw): Bounds => ({
  min: Math.min(...ranges.map(({ min }) => min)),
  max: Math.max(...ranges.map(({ max }) => max)),
});

export interface Bounds {
  min: number;
  max: number;
}

export const overlap = (first: Bounds, second: Bounds): boolean => first.min <= second.max && second.min <= first.max;
