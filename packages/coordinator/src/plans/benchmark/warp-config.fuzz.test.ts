import { readFileSync } from "node:fs";
import { UsageError } from "@weft/shared/base/errors";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readYamlTemplate } from "../../flags/yaml-template";
import mixed from "../workloads/mixed";
import { flagsOfWorkload } from "./flags";
import { flagTextsOf, openConfig } from "./warp-config";

function flagsIn(text, variables = {}) {
  const { benchmark, body } = openConfig(readYamlTemplate(text, "f.yml", new Map(Object.entries(variables))));
  const texts = flagTextsOf(benchmark.text, body, flagsOfWorkload(mixed));
  return Object.fromEntries([...texts].map(([name, texts]) => [name, texts.join(" ")]));
}

const config = (...lines) => ["warp:", "api: v1", "benchmark: mixed", ...lines].join("\n  ");
const sample = readFileSync("test/fixtures/warp/with-nulls.yml", "utf8");
const variables = { Host: "s3-{1...2}:9000", AccessKey: "0123", SecretKey: "it's: #1" };

describe("a warp configuration", () => {
  test("becomes flags, without its empty values", () => {
    expect(flagsIn(sample, variables)).toEqual({
      "warp-client": "agent-{01...03}.example.test,agent-x.example.test:7800",
      region: "auto",
      host: "s3-{1...2}:9000",
      "access-key": "0123",
      "secret-key": "it's: #1",
      duration: "1m30s",
      concurrent: "50",
      "get-distrib": "2.0",
      "stat-distrib": "0.0",
      "put-distrib": "98.0",
      "delete-distrib": "0.0",
      "obj.size": "100KiB",
      "obj.randsize": "true",
      autoterm: "false",
      "autoterm.dur": "10s",
      "autoterm.pct": "7.5",
      noclear: "true",
      "disable-sha256-payload": "true",
      encrypt: "false",
      "analyze.v": "true",
      http2: "false",
      "host-select": "weighed",
      sndbuf: "32768",
    });
    for (const lineEnd of ["\r\n", "\r"]) {
      expect(flagsIn(sample.replaceAll("\n", lineEnd), variables)).toEqual(flagsIn(sample, variables));
    }
  });

  test.each([
    ["secret-key: 00123e4", { "secret-key": "00123e4" }],
    ["tls: Yes", { tls: "true" }],
    ["tag: {a: 1, b: x}", { tag: "a=1 b=x" }],
    ["threshold: ['p99<1s', 'errors<1%']", { threshold: "p99<1s errors<1%" }],
    ["io: {no-such-key: }", {}],
    ["remote: {<<: {region: a, bucket: one}, region: b}", { bucket: "one", region: "b" }],
    ["region: a # {{.Unset}} {{if .X}}", { region: "a" }],
    ["concurrent: {{ .N }}", { concurrent: "7" }],
  ])("takes %j", (line, flags) => expect(flagsIn(config(line), { N: "7" })).toEqual(flags));

  test.each([
    [config("params:", "  obj:", "    sise: 1KiB"), 'f.yml:6: "mixed" has no key "obj.sise". Did you mean obj.size?'],
    [config("parms:", "  duration: 1s"), 'f.yml:4: "mixed" has no key "parms". Did you mean params?'],
    [config("duration: 60"), 'f.yml:4: duration: "60" is not a duration'],
    [config("region: a", "region: b"), 'f.yml:5: "region" is already set at f.yml:4'],
    [config("noclear: true", "io: {no-clear: false}"), "already set at f.yml:4"],
    [config("bucket: [a, b]"), "takes a single value"],
    [config("at: '1s:true'"), "cannot run commands"],
    [config("http2: true"), "no HTTP/2 support"],
    [config("host: '{{.Hots}}'"), "f.yml:4: {{.Hots}} has no value. Give -var Hots=VALUE."],
    [config("host: '{{if .Host}}'"), "f.yml:4: {{if .Host}} is not supported"],
    [config("secret-key: hush: 'x"), /^f\.yml:4: This is not valid YAML(?!.*hush)/s],
    [config("io: &a {io: *a}"), "names no anchor"],
    [config(`io: ${"[".repeat(50)}${"]".repeat(50)}`), "nested more than"],
    ["benchmark: get\nhost: s3", "must have this shape:\nwarp:"],
    [config("region:\u00a0a", "tls: true"), "no-break spaces"],
    ["", "must have this shape"],
    ["warp:\n  api: v2", "must be v1"],
    ["warp:\n  api: v1\n  benchmrk: get", 'f.yml:3: Unknown key "benchmrk". Did you mean benchmark?'],
    [`${config()}\nremote: {host: s3}`, 'must be indented below "warp:"'],
  ])("refuses mistake %#", (text, reason) => expect(() => flagsIn(text, { Host: "s3" })).toThrow(reason));

  test("is refused when aliases blow it up", () => {
    const levels = Array.from({ length: 12 }, (_, at) => `x-${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`);
    expect(() => flagsIn(["x-0: &a0 1", ...levels].join("\n"))).toThrow("more than 100000 values");
  });

  test("keeps any variable's value as it is", () => {
    fc.assert(
      fc.property(fc.string({ minLength: 1, unit: "binary" }), (Key) => {
        expect(flagsIn(config("secret-key: '{{.Key}}'"), { Key })).toEqual({ "secret-key": Key });
      }),
    );
  });

  test("is read or refused after any edit", () => {
    const insertion = fc.oneof(
      fc.string({ maxLength: 3 }),
      fc.constantFrom("\n", ": ", "- ", "*a", "&a ", "? ", "{{", "[", "!!"),
    );
    fc.assert(
      fc.property(fc.nat(sample.length), fc.nat(20), insertion, (at, removed, inserted) => {
        try {
          expect(flagsIn(sample.slice(0, at) + inserted + sample.slice(at + removed), variables)).toBeTypeOf("object");
        } catch (error) {
          expect(error).toBeInstanceOf(UsageError);
        }
      }),
    );
  });
});
