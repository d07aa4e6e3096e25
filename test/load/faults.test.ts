import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { createServer as createTlsServer } from "node:tls";
import { describe, test } from "vitest";
import { listenOnLoopback } from "../../packages/agent/src/test-servers/demo/server";
import { makeCertificate } from "../support/certificate";
import { startScriptedS3 } from "../support/scripted-s3";
import { scratchDirectory } from "../support/weft";
import { computedSet, countBy, fill, measure, runStages, stage } from "./harness";

const one = { workers: 1 };

async function scripted({ onTestFinished }, options = {}) {
  const server = await startScriptedS3({ buckets: ["b"], ...options });
  onTestFinished(() => server.stop());
  return server;
}

async function rawServer({ onTestFinished }, serve) {
  const listener = createServer((socket) => serve(socket.on("error", () => {})));
  const port = await listenOnLoopback(listener);
  onTestFinished(() => void listener.close());
  return {
    target: {
      endpoints: [{ host: "127.0.0.1", port }],
      credentials: { kind: "keys", accessKey: "a", secretKey: "secret" },
    },
  };
}

const onGet = (action) => (request) => (request.operation === "GetObject" ? action(request) : undefined);

describe.concurrent.each(["wire", "sdk"])("under the %s engine", (engine) => {
  test("each fault is counted in its class, with no bytes and no retry", async (context) => {
    const faults = [
      { hang: true },
      { reset: true },
      { cutAfter: 10 },
      { raw: "garbage\r\n\r\n" },
      { error: [503, "SlowDown"] },
      { reply: { status: 200, body: "short" } },
      {},
    ];
    const server = await scripted(context, { hook: onGet(() => faults.shift()) });
    const { of } = await runStages(
      server,
      [computedSet("b", 1, 5000)],
      [fill(one), measure(["get"], { count: 7 }, one)],
      { target: { engine, timeoutMs: 2500 } },
    );
    context.expect(of("GET").map((row) => [row.errorClass, row.bytes])).toEqual([
      ["timeout", 0],
      ["connection reset", 0],
      ["short body", 0],
      ["bad reply", 0],
      ["503 SlowDown", 0],
      ["wrong size", 0],
      ["", 5000],
    ]);
    context.expect(server.tally().GetObject.requests).toBe(7);
  });

  test("verification catches a flipped bit, a short body, another key's body and a stale version", async (context) => {
    const bodies = [];
    const faults = [
      () => ({ flipByte: 70_123 }),
      (body) => ({ reply: { status: 200, body: body.subarray(0, 900) } }),
      () => ({ reply: { status: 200, body: bodies[0] } }),
    ];
    const server = await scripted(context, {
      hook({ operation, body, pass }) {
        if (operation === "PutObject")
          return { reply: { ...pass(), headers: { "x-amz-version-id": bodies.push(body) } } };
        return operation === "GetObject" ? faults.shift()?.(Buffer.concat(pass().body)) : undefined;
      },
    });
    const reads = { ...one, verify: true, access: { kind: "sequential" } };
    // The scripted server gives version ids but keeps no versions, so it answers for the first with the second's bytes.
    const sets = [computedSet("b", 3, 100_000), computedSet("b", 1, 100_000, { versions: 2 })];
    const stages = [
      fill(one),
      measure(["get"], { count: 4 }, reads),
      stage("prepare", [{ type: "fill", set: 1 }], one),
      measure([{ type: "get", set: 1 }], { count: 2 }, reads),
    ];
    const { of } = await runStages(server, sets, stages, { target: { engine } });
    context.expect(of("GET").map((row) => [row.errorClass, row.error.match(/offset (\d+)/)?.[1]])).toEqual([
      ["corrupt", "70123"],
      ["corrupt", "900"],
      ["corrupt", context.expect.stringMatching(/^\d$/)],
      ["", undefined],
      ["corrupt", context.expect.stringMatching(/^\d$/)],
      ["", undefined],
    ]);
  });

  test("a body that stops coming is a time-out", async (context) => {
    const server = await rawServer(context, (socket) =>
      socket.once("data", () => socket.write("HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\nstart")),
    );
    const { rows } = await runStages(server, [computedSet("b", 1, 100)], [measure(["get"], { count: 1 }, one)], {
      target: { engine, stallTimeoutMs: 1500 },
    });
    context.expect(rows).toMatchObject([{ errorClass: "timeout", bytes: 0 }]);
  });

  test("a payload is left unsigned when that is asked for", async (context) => {
    const server = await scripted(context);
    await runStages(server, [computedSet("b", 1, 100)], [fill(one)], { target: { engine, signPayload: false } });
    context.expect(server.log.map(({ headers }) => headers["x-amz-content-sha256"])).toEqual(["UNSIGNED-PAYLOAD"]);
  });

  test("an interrupted stage aborts what hangs past its grace", async (context) => {
    const server = await scripted(context);
    const onStage = (_, [load]) => {
      server.hook = () => {
        load.stop(50);
        return { hang: true };
      };
    };
    const { rows, outcomes } = await runStages(
      server,
      [computedSet("b", 0, 10)],
      [measure(["put"], { durationMs: 60_000 }, one)],
      { target: { engine }, onStage },
    );
    context.expect([rows.map((row) => row.errorClass), outcomes[0][0].endedBy]).toEqual([["aborted"], "stop"]);
  });
});

describe.concurrent("the worker loop", () => {
  test("a flipped bit in a range is named by its offset in the object", async (context) => {
    const server = await scripted(context, { hook: onGet(() => ({ flipByte: 5 })) });
    const stages = [
      fill(one),
      measure([{ type: "get", options: { rangeBytes: 100 } }], { count: 1 }, { ...one, verify: true }),
    ];
    const { failed } = await runStages(server, [computedSet("b", 1, 1e6)], stages);
    const from = Number(server.log.at(-1).headers.range.match(/\d+/)[0]);
    context.expect(failed[0].error).toContain(`offset ${from + 5} `);
  });

  test("a request without progress times out, and a slow one that progresses does not", async (context) => {
    let requests = 0;
    const server = await rawServer(context, (socket) =>
      socket.on("data", async () => {
        if (requests++ > 0) return;
        socket.write("HTTP/1.1 200 OK\r\nContent-Length: 25\r\n\r\n");
        for (let byte = 0; byte < 25; byte++) socket.write(await sleep(100, "x"));
      }),
    );
    const { rows } = await runStages(server, [computedSet("b", 1, 25)], [measure(["get"], { count: 2 }, one)], {
      target: { stallTimeoutMs: 1500 },
    });
    context.expect(rows.map((row) => row.error)).toEqual(["", "No progress for 1.5s."]);
  });

  test.for([
    ["403 Forbidden", "403 AccessDenied"],
    ["200 OK", "bad reply"],
  ])(
    "a %s in the middle of an upload ends it, and the secret that it echoes is dropped",
    async ([status, errorClass], context) => {
      const body = "<Error><Code>AccessDenied</Code><Message>No secret &amp; more</Message></Error>";
      const server = await rawServer(context, (socket) =>
        socket.once("data", () =>
          socket
            .pause()
            .write(`HTTP/1.1 ${status}\r\nx-amz-request-id: R1\r\nContent-Length: ${body.length}\r\n\r\n${body}`),
        ),
      );
      const { rows } = await runStages(server, [computedSet("b", 0, 2 ** 30)], [measure(["put"], { count: 2 }, one)], {
        upload: { multipart: false },
      });
      const detail = errorClass === "bad reply" ? {} : { error: "No *REDACTED* & more", requestId: "R1" };
      context.expect(rows).toMatchObject(Array(2).fill({ errorClass, bytes: 0, ...detail }));
    },
  );

  test("prepare rides out passing errors with a record for each attempt, and gives up on a lasting one", async (context) => {
    let count = 0;
    const server = await scripted(context, {
      hook: () => (count++ % 3 === 0 ? { error: [503, "SlowDown"] } : undefined),
    });
    const first = await runStages(server, [computedSet("b", 12, 10)], [fill()]);
    context.expect([countBy(first.rows, "errorClass")[""], first.rows.length]).toEqual([12, server.log.length]);
    context.expect(first.rows.filter((row) => row.attempt > 1)).toHaveLength(first.failed.length);

    server.hook = () => ({ error: [403, "AccessDenied"] });
    const second = await runStages(server, [computedSet("b", 1000, 10)], [fill()]);
    context.expect(second.outcomes[0][0].failure).toMatch(/PUT b\/.* failed on http:.*403 AccessDenied/);
    context.expect(second.rows.length).toBeLessThanOrEqual(4);
  });

  test.for(["weighed", "roundrobin"])(
    "under %s a dead host soaks up no load, and is used again when it returns",
    async (hostSelect, context) => {
      let stop = () => {};
      const server = await scripted(context, {
        ports: 4,
        async hook() {
          if (server.log.length === 600) await server.openPort(3);
          if (server.log.filter((entry) => entry.portIndex === 3).length === 30) stop();
          return { delayMs: 5 };
        },
      });
      await server.closePort(3);
      const onStage = (_, [load]) => (stop = () => load.stop());
      const { rows, failed, events } = await runStages(
        server,
        [computedSet("b", 0, 10)],
        [measure(["put"], { durationMs: 60_000 }, { workers: 8 })],
        { target: { hostSelect }, threads: 1, onStage },
      );
      const host = `http://${server.hosts[3]}`;
      context.expect(events.map((event) => [event.code, event.host])).toEqual([
        ["host-down", host],
        ["host-up", host],
      ]);
      context
        .expect(new Set(failed.map((row) => `${row.endpoint} ${row.errorClass}`)))
        .toEqual(new Set([`${host} connection refused`]));
      context.expect(failed.length).toBeLessThan(rows.length / 20);
    },
  );

  test("a failed write is never read, and the audit counts only what was acknowledged", async (context) => {
    const fates = ["kept", "dropped", "refused", "unacknowledged", "damaged"];
    const fateOf = new Map();
    const server = await scripted(context, {
      hook({ operation, key, pass }) {
        if (operation === "GetObject") return fateOf.get(key) === "damaged" ? { flipByte: 0 } : undefined;
        fateOf.set(key, fates[fateOf.size % 5]);
        if (fateOf.get(key) === "unacknowledged") pass();
        return {
          dropped: { reply: { status: 200 } },
          refused: { error: [403, "AccessDenied"] },
          unacknowledged: { reset: true },
        }[fateOf.get(key)];
      },
    });
    const stages = [measure(["put"], { count: 50 }), stage("audit", ["audit"], { verify: true })];
    const { of, outcomes } = await runStages(server, [computedSet("b", 0, 100)], stages, {
      target: { keepAlive: false },
    });
    context
      .expect([countBy(of("AUDIT"), "errorClass"), outcomes[1][0].audit.uncertain])
      .toEqual([{ "": 10, lost: 10, corrupt: 10 }, 10]);
  });

  test.for(["the host dies", "a gateway gives up"])(
    "a delete that landed before %s is not a loss",
    async (fault, context) => {
      const server = await scripted(context);
      server.hook = ({ operation, pass, socket }) => {
        if (operation !== "DeleteObject") return undefined;
        pass();
        if (fault === "a gateway gives up") return { error: [408, "RequestTimeout"] };
        socket.end();
        void server.closePort(0);
        return { hang: true };
      };
      const stages = [fill(one), measure(["delete"], { count: 1 }, one), stage("audit", ["audit"], one)];
      const { of, outcomes } = await runStages(server, [computedSet("b", 3, 10)], stages, {
        onStage: (index) => index === 2 && fault === "the host dies" && server.openPort(0),
      });
      context.expect(of("DELETE")[0].errorClass).toMatch(/reset|408/);
      context
        .expect([of("AUDIT").map((row) => row.errorClass), outcomes[2][0].audit])
        .toEqual([["", ""], { due: 2, uncertain: 1 }]);
    },
  );

  test("a retry of a write that may have landed counts against the write limit", async (context) => {
    const server = await scripted(context, { hook: () => ({ error: [500, "InternalError"] }) });
    const stages = [measure(["put"], { durationMs: 60_000, writtenBytes: 300 }, { ...one, retries: 10 })];
    const { outcomes } = await runStages(server, [computedSet("b", 0, 100)], stages);
    context.expect([server.log.length, outcomes[0][0].hitWriteLimit]).toEqual([3, true]);
  });

  test("a HEAD reply without a length is not corruption", async (context) => {
    const server = await rawServer(context, (socket) =>
      socket.on("data", () => socket.write("HTTP/1.1 200 OK\r\n\r\n")),
    );
    const stages = [measure(["stat"], { count: 1 }, { ...one, verify: true })];
    context.expect((await runStages(server, [computedSet("b", 1, 100)], stages)).rows[0].errorClass).toBe("wrong size");
  });

  test.for([
    { type: "put", options: { post: true } },
    { type: "get", options: { auth: "presigned" } },
    { type: "list", options: { metadata: true } },
  ])("the SDK engine refuses $type with $options", async (operation, context) => {
    const server = await scripted(context);
    const run = runStages(server, [computedSet("b", 1, 1)], [measure([operation], { count: 1 })], {
      target: { engine: "sdk" },
    });
    await context.expect(run).rejects.toThrow("does not run under --engine sdk with these options");
  });

  test("an object is lost only if no host has it", async (context) => {
    const server = await scripted(context, {
      ports: 3,
      hook: onGet(({ portIndex, key }) =>
        portIndex === 0 || key.endsWith("/5.rnd") ? { error: [404, "NoSuchKey"] } : undefined,
      ),
    });
    const { of } = await runStages(
      server,
      [computedSet("b", 12, 100)],
      [fill(), stage("audit", ["audit"], { verify: true })],
    );
    context.expect(countBy(of("AUDIT"), "errorClass")).toEqual({ "": 11, lost: 1 });
  });

  test("a truncated listing without a token is a bad reply, not a short count", async (context) => {
    const body = "<ListBucketResult><IsTruncated>true</IsTruncated><Contents></Contents></ListBucketResult>";
    const server = await scripted(context, { hook: () => ({ reply: { status: 200, body } }) });
    const { rows } = await runStages(server, [computedSet("b", 1, 1)], [measure(["list"], { count: 1 }, one)]);
    context.expect(rows[0].errorClass).toBe("bad reply");
  });
});

describe.concurrent("a server that closes connections", () => {
  test.for([false, true])("after each reply, without saying so, is not accused (TLS: %s)", async (secure, context) => {
    const tls = secure ? makeCertificate(scratchDirectory()) : undefined;
    let served = 0;
    const serve = (socket) =>
      socket
        .on("error", () => {})
        .once("data", () => {
          served++;
          socket.write("HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx", () => socket.destroy());
        });
    const listener = tls ? createTlsServer(tls, serve) : createServer(serve);
    const port = await listenOnLoopback(listener);
    context.onTestFinished(() => void listener.close());
    const target = {
      endpoints: [{ host: "127.0.0.1", port }],
      credentials: { kind: "anonymous" },
      tls: tls && { ca: tls.cert },
    };
    const { rows, errors } = await runStages(
      { target },
      [computedSet("b", 1, 1)],
      [measure(["get"], { count: 100 }, one)],
    );
    // A request that arrives just before the close gets a reset, which does not show that it went unread.
    context.expect(errors.filter((error) => !error.includes("ECONNRESET"))).toEqual([]);
    context.expect(served + errors.length).toBe(rows.length);
  });

  test.for(["wire", "sdk"])(
    "hard, after an early 503, has that 503 counted under the %s engine",
    async (engine, context) => {
      const body = "<Error><Code>SlowDown</Code></Error>";
      const server = await rawServer(context, (socket) =>
        socket.once("data", () =>
          socket
            .pause()
            .write(`HTTP/1.1 503 Slow Down\r\nContent-Length: ${body.length}\r\n\r\n${body}`, () =>
              socket.resetAndDestroy(),
            ),
        ),
      );
      const { rows } = await runStages(server, [computedSet("b", 0, 2 ** 24)], [measure(["put"], { count: 40 }, one)], {
        target: { engine },
      });
      context.expect(countBy(rows, "errorClass")).toEqual({ "503 SlowDown": 40 });
    },
  );
});
