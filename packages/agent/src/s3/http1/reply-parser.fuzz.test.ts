import fc from "fast-check";
import { expect, test } from "vitest";
import { Failure } from "./failure";
import { ReplyParser } from "./reply-parser";

/** Feeds pieces through one buffer that keeps stale bytes, as a socket's does. */
function parse(wire, { cuts = [], bodiless = false } = {}) {
  const seen = { status: 0, body: "", whole: false, head: undefined };
  const parser = new ReplyParser({
    onHead: (head) => Object.assign(seen, { status: head.status, head }),
    onBody: (bytes, from, to) => (seen.body += bytes.toString("latin1", from, to)),
  });
  parser.begin(bodiless);
  const buffer = Buffer.alloc(wire.length + 64, "\r\n");
  const edges = [0, ...cuts.map((cut) => cut % (wire.length + 1)).sort((a, b) => a - b), wire.length];
  for (let at = 1; at < edges.length && !seen.whole; at++) {
    seen.whole = parser.feed(buffer, buffer.write(wire.slice(edges[at - 1], edges[at]), "latin1"));
  }
  return { ...seen, reusable: parser.reusable, endsAtClose: parser.endsAtClose };
}

const latin1 = (maxLength) => fc.uint8Array({ maxLength }).map((bytes) => Buffer.from(bytes).toString("latin1"));
const cuts = fc.array(fc.nat(), { maxLength: 12 });
const replies = fc
  .record({
    interim: fc.constantFrom("", "HTTP/1.1 100 Continue\r\n\r\n", "HTTP/1.1 103 Early Hints\r\nLink: x\r\n\r\n"),
    status: fc.constantFrom(200, 206, 404, 503),
    chunks: fc.array(latin1(40).filter(Boolean), { maxLength: 4 }),
    framing: fc.constantFrom("Content-Length", "content-LENGTH", "chunked", "chunked-trailer", "close"),
  })
  .map(({ interim, status, chunks, framing }) => {
    const body = chunks.join("");
    const chunked = chunks.map((chunk) => `${chunk.length.toString(16)};x=y\r\n${chunk}\r\n`).join("");
    const rest = {
      chunked: `Transfer-Encoding: chunked\r\n\r\n${chunked}0\r\n\r\n`,
      "chunked-trailer": `transfer-encoding:Chunked\r\n\r\n${chunked}000\r\nA: b\r\n\r\n`,
      close: `\r\n${body}`,
    }[framing];
    const wire = `${interim}HTTP/1.1 ${status} Why\r\nETag:  "e" \r\n${rest ?? `${framing}: ${body.length}\r\n\r\n${body}`}`;
    return { wire, status, body, toClose: framing === "close" };
  });

test("a reply reads the same wherever it is cut", () =>
  fc.assert(
    fc.property(replies, cuts, ({ wire, status, body, toClose }, cuts) => {
      const seen = parse(wire, { cuts });
      expect(seen).toMatchObject({ status, body, whole: !toClose, reusable: !toClose, endsAtClose: toClose });
      expect(seen.head.header("etag")).toBe('"e"');
    }),
  ));

test("a reply that lacks its end is not whole", () =>
  fc.assert(fc.property(replies, fc.nat(), ({ wire }, length) => !parse(wire.slice(0, length % wire.length)).whole)));

test("damage gives a bad reply or a parse, the same wherever it is cut", () =>
  fc.assert(
    fc.property(replies, fc.nat(), latin1(6), cuts, ({ wire }, at, noise, cuts) => {
      const damaged = wire.slice(0, at % wire.length) + noise + wire.slice((at % wire.length) + 1);
      const [first, second] = [[], cuts].map((cuts) => {
        try {
          const { status, body, whole } = parse(damaged, { cuts });
          return { status, body, whole };
        } catch (error) {
          expect(error).toBeInstanceOf(Failure);
          return error.errorClass;
        }
      });
      expect(second).toEqual(first);
    }),
  ));

test.each([
  ["a HEAD's", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n", true],
  ["a 204", "HTTP/1.1 204 No Content\r\n\r\n", false],
  ["a 304", "HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n", false],
])("%s reply has no body", (_, wire, bodiless) => {
  expect(parse(wire, { bodiless })).toMatchObject({ whole: true, reusable: true });
});

test.each([
  ["HTTP/1.1 200 OK\r\nConnection: Close\r\nContent-Length: 0\r\n\r\n", false],
  ["HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n", false],
  ["HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 0\r\n\r\n", true],
  ["HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\nextra", false],
])("after %j the connection's reuse is %s", (wire, reusable) => {
  expect(parse(wire)).toMatchObject({ whole: true, reusable });
});

test.each([
  ["another protocol", "SSH-2.0"],
  ["bare line feeds", "HTTP/1.1 200 OK\nContent-Length: 0\n\n"],
  ["two lengths", "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab"],
  ["a negative length", "HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n"],
  ["an endless head", `HTTP/1.1 200 OK\r\nA: ${"a".repeat(70_000)}`],
  ["thousands of repeats", `HTTP/1.1 200 OK\r\n${"Content-Length:x\r\n".repeat(3500)}\r\n`],
  ["endless interim replies", "HTTP/1.1 100 Continue\r\n\r\n".repeat(4000)],
  ["an overlong chunk", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nab\r\n"],
])("%s is a bad reply", (_, wire) => {
  expect(() => parse(wire)).toThrow(expect.objectContaining({ errorClass: "bad reply" }));
});
