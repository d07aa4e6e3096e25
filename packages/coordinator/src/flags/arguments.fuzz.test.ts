import { UsageError } from "@weft/shared/base/errors";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { splitArguments } from "./arguments";
import { integerFlag, listFlag, switchFlag, textFlag } from "./flag";
import { invocationOf } from "./invocation";

const table = {
  host: textFlag("HOST", { help: "", default: "here", env: ["WARP_HOST"] }),
  key: textFlag("KEY", { help: "", secret: true }),
  tls: switchFlag({ help: "", env: ["WARP_TLS"] }),
  "part.concurrent": integerFlag({ help: "", aliases: ["p"] }),
  tag: listFlag("TAG", (text) => text, { help: "" }),
};

function parse(words, env = {}, takesArgs = true) {
  const { texts, args } = splitArguments("get", table, words, takesArgs);
  return invocationOf("get", table, texts, { args, env });
}

describe("a command line", () => {
  test.each([["-host", "a"], ["--host", "a"], ["-host=a"], ["--host=b", "--host=a"]])("takes %s %s", (...words) =>
    expect(parse(words).flags.host).toBe("a"),
  );

  test("mixes flags and arguments until --", () => {
    const { flags, args } = parse(["one", "--tls", "-", "-p", "3", "--tag=a", "--tag", "b", "--", "--host"]);
    expect(flags).toEqual({ host: "here", key: undefined, tls: true, "part.concurrent": 3, tag: ["a", "b"] });
    expect(args).toEqual(["one", "-", "--host"]);
  });

  test("wins over WEFT_X, which wins over WARP_X", () => {
    const env = { WARP_HOST: "warp", WEFT_HOST: "weft", WARP_TLS: "1" };
    expect(parse([], { ...env, WEFT_HOST: "" }).flags).toMatchObject({ host: "warp", tls: true });
    expect(parse([], env).flags.host).toBe("weft");
    expect(parse(["--host=flag", "--tls=F"], env).flags).toMatchObject({ host: "flag", tls: false });
    expect(() => parse([], { WARP_TLS: "maybe" })).toThrow("WARP_TLS: ");
  });

  test("is recorded without secrets, and quoted for a shell", () => {
    expect(parse(["--key", "hush", "--host", "it's a", "--tls"]).commandLine).toBe(
      "weft get --key=*REDACTED* --host='it'\\''s a' --tls=true",
    );
  });

  test.each([
    [["--hots", "a"], "Did you mean --host?"],
    [["--concurrent-parts=1"], "Did you mean --part.concurrent?"],
    [["--constructor"], "has no flag --constructor"],
    [["--rdma=cpu"], "no RDMA support"],
    [["--host"], "needs a value"],
    [["--key", "--tls"], "--key needs a value"],
    [["-p", "x"], "--part.concurrent: "],
    [["--tls", "false"], "--tls=false"],
    [["–host", "a"], "two plain hyphens"],
    [["--key=", "hush"], /^(?!.*hush).*--key/],
  ])("%j is refused", (words, reason) => expect(() => parse(words, {}, false)).toThrow(reason));

  test("passes any value on as it was typed", () => {
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), (value) => {
        expect(parse(["--host", value]).flags.host).toBe(value);
        expect(parse([`-host=${value}`]).flags.host).toBe(value);
      }),
    );
  });

  test("of any words is read or refused", () => {
    const word = fc.oneof(
      fc.constantFrom("--host", "-p", "--tls", "--tls=", "--", "-", "--=", "---", "1"),
      fc.string(),
    );
    fc.assert(
      fc.property(fc.array(word), (words) => {
        try {
          expect(typeof parse(words).flags.tls).toBe("boolean");
        } catch (error) {
          expect(error).toBeInstanceOf(UsageError);
        }
      }),
    );
  });
});
