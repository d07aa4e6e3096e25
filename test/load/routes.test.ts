import { createServer } from "node:http";
import { connect } from "node:net";
import { describe, test } from "vitest";
import { listenOnLoopback } from "../../packages/agent/src/test-servers/demo/server";
import { makeCertificate } from "../support/certificate";
import { startScriptedS3 } from "../support/scripted-s3";
import { scratchDirectory } from "../support/weft";
import { computedSet, fill, measure, runStages } from "./harness";

const certificate = makeCertificate(scratchDirectory(), "IP:127.0.0.1,DNS:bench.s3.test");

/** Writes an object and reads it back twice, verified. */
const roundTrip = (server, target) =>
  runStages(
    server,
    [computedSet("bench", 1, 300_000)],
    [fill({ workers: 1, retries: 0 }), measure(["get"], { count: 2 }, { workers: 1, verify: true })],
    { target },
  );

describe.concurrent.each(["wire", "sdk"])("the %s engine", (engine) => {
  test("names the bucket in the host, at a resolved address, over TLS", async ({ expect, onTestFinished }) => {
    const server = await startScriptedS3({ buckets: ["bench"], tls: certificate, domain: "s3.test" });
    onTestFinished(() => server.stop());
    const endpoints = [{ host: "s3.test", address: "127.0.0.1", port: server.port }];
    expect((await roundTrip(server, { engine, endpoints, lookup: "host" })).errors).toEqual([]);
    expect(server.log.map(({ headers, url }) => [headers.host, url.includes("bench")])).toEqual(
      Array(3).fill([`bench.s3.test:${server.port}`, false]),
    );
  });

  test("tunnels TLS through a proxy that wants a password", async ({ expect, onTestFinished }) => {
    const server = await startScriptedS3({ buckets: ["bench"], tls: certificate });
    const tunnels = [];
    const proxy = createServer().on("connect", ({ url, headers }, socket) => {
      tunnels.push([url, headers["proxy-authorization"]]);
      const upstream = connect(server.port, "127.0.0.1").on("error", () => {});
      socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(upstream).pipe(socket);
    });
    const port = await listenOnLoopback(proxy);
    onTestFinished(() => server.stop().then(() => void proxy.close()));
    const endpoints = [{ host: "127.0.0.1", port: server.port, proxy: `http://me:p%40ss@127.0.0.1:${port}` }];
    const { errors, rows } = await roundTrip(server, { engine, endpoints });
    expect([errors, rows.length]).toEqual([[], 3]);
    expect(tunnels).toEqual([[server.host, `Basic ${btoa("me:p@ss")}`]]);
  });
});
