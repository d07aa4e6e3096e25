import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { piecesOf } from "../../packages/agent/src/payload/content";
import { GeneratedContent } from "../../packages/agent/src/payload/generated";
import { freshBucket } from "../support/s3-access";
import { GARAGE, MINIO, startMinio } from "../support/servers";
import { computedSet, fill, measure, runStages, stage, sumOf } from "./harness";

const MiB = 2 ** 20;
const PLAIN = { compressRatio: 1, dedupeRatio: 1, zeros: false };
const MINIO_TLS = { name: "MinIO over TLS", available: MINIO.available, start: () => startMinio({ tls: true }) };
const ODD_PREFIX = "a b+c%20(d)/é日本&<'\">=?#";
const one = { workers: 1 };

for (const kind of [MINIO, MINIO_TLS, GARAGE]) {
  describe.skipIf(!kind.available)(kind.name, () => {
    const bucket = freshBucket();
    let server: unknown;
    beforeAll(async () => {
      server = await kind.start();
      await server.send("CreateBucket", { Bucket: bucket });
    });
    afterAll(() => server?.stop());

    const run = (sets, stages, { target = {}, ...options } = {}) =>
      runStages(server, sets, stages, {
        threads: 1,
        ...options,
        target: { signPayload: kind !== MINIO_TLS, ...target },
      });

    async function expectStoredWhole(rows) {
      for (const { key, bytes } of rows) {
        const { Body } = await server.send("GetObject", { Bucket: bucket, Key: key });
        const expected = Buffer.concat([...piecesOf(new GeneratedContent(key, 0, bytes, PLAIN))]);
        expect(expected.equals(await Body.transformToByteArray()), `${key} of ${bytes} bytes`).toBe(true);
      }
    }

    test.each(["wire", "sdk"])(
      "the %s engine runs every core operation, on keys that need escaping",
      async (engine) => {
        const sizes = { kind: "logarithmic", min: 0, max: 300_000 };
        const sets = [
          computedSet(bucket, 24, sizes, { prefix: ODD_PREFIX, folders: 2 }),
          computedSet(bucket, 0, sizes),
        ];
        const operations = [
          "get",
          "stat",
          "put",
          "delete",
          { type: "get", options: { range: true } },
          { type: "copy", options: { to: 1 } },
        ];
        const { errors, of } = await run(
          sets,
          [
            fill(),
            measure([{ type: "list", options: { maxKeys: 5 } }], { count: 4 }),
            measure(operations, { count: 60 }, { verify: true }),
            stage("audit", ["audit"], { verify: true }),
            measure([{ type: "delete", options: { batch: 7 } }], {}),
          ],
          { target: { engine } },
        );
        expect(errors).toEqual([]);
        expect(of("LIST").map((row) => [row.objects, row.httpRequests])).toEqual(Array(4).fill([12, 3]));
        expect(sumOf(of("DELETE"), "objects")).toBe(24 + of("PUT").length);
        expect(of("COPY").length).toBeGreaterThan(5);
        expect((await server.send("ListObjectsV2", { Bucket: bucket, Prefix: ODD_PREFIX })).KeyCount).toBe(0);
      },
    );

    test("bodies around each framing boundary read back whole through the SDK", async () => {
      const sets = [0, 1, 65_536, 65_537, 131_072, MiB + 1, 11 * MiB].map((bytes) => computedSet(bucket, 0, bytes));
      const stages = sets.map((_, set) => measure([{ type: "put", set }], { count: 1 }, one));
      const { errors, rows } = await run(sets, stages, { upload: { partBytes: 5 * MiB } });
      expect(errors).toEqual([]);
      expect(rows.map((row) => row.httpRequests)).toEqual([1, 1, 1, 1, 1, 1, 5]);
      await expectStoredWhole(rows);
    });

    const checksums = ["CRC32", "CRC32C", "CRC64NVME", "SHA1", "SHA256"].map((algorithm) => ({
      checksum: { algorithm, fullObject: algorithm === "CRC64NVME" },
    }));
    const fullObject = ["CRC32", "CRC32C"].map((algorithm) => ({ checksum: { algorithm, fullObject: true } }));
    test.each([...checksums, ...fullObject, { md5: true }])(
      "the server accepts %j on short, streamed and multipart bodies",
      async (upload) => {
        const sets = [1000, 200_000, 5 * MiB + 70_000].map((bytes) => computedSet(bucket, 0, bytes));
        const stages = sets.map((_, set) => measure([{ type: "put", set }], { count: 1 }, one));
        // Garage 2.2 rejects a signed trailer, which MinIO and S3's own example agree on.
        const target = kind === GARAGE ? { signPayload: false } : {};
        const { errors, rows } = await run(sets, stages, { target, upload: { partBytes: 5 * MiB, ...upload } });
        expect(errors).toEqual([]);
        await expectStoredWhole(rows);
      },
    );

    test("form uploads and presigned downloads work", async () => {
      const stages = [
        measure([{ type: "put", options: { post: true } }], { count: 4 }),
        measure([{ type: "get", options: { auth: "presigned" } }], { count: 8 }, { verify: true }),
      ];
      const upload = { metadata: { colour: "deep  blue" } };
      const { errors, of } = await run([computedSet(bucket, 0, 100_000, { prefix: "a b+c" })], stages, { upload });
      expect(errors).toEqual([]);
      expect(sumOf(of("GET"), "bytes")).toBe(800_000);
      expect((await server.send("HeadObject", { Bucket: bucket, Key: of("POST")[0].key })).Metadata.colour).toMatch(
        /^deep +blue$/,
      );
    });

    test("a wrong secret is a 403 with the request's id, even in the middle of an upload", async () => {
      const credentials = { kind: "keys", accessKey: server.accessKey, secretKey: "not-the-secret" };
      const { rows } = await run([computedSet(bucket, 0, 8 * MiB)], [measure(["put"], { count: 1 }, one)], {
        target: { credentials },
      });
      expect(rows).toMatchObject([{ status: 403, bytes: 0, errorClass: expect.stringMatching(/^403 \w+$/) }]);
    });

    if (kind === GARAGE) return;

    test("Signature Version 2 is accepted", async () => {
      const operations = [
        "get",
        "stat",
        "put",
        "list",
        { type: "delete", options: { batch: 1 } },
        { type: "put", options: { post: true } },
      ];
      const sets = [computedSet(bucket, 8, 100_000, { prefix: "v 2+é" })];
      const { errors, rows } = await run(sets, [fill(), measure(operations, { count: 24 })], {
        target: { signature: "v2" },
      });
      expect(errors).toEqual([]);
      expect(rows).toHaveLength(32);
    });

    test.each(["wire", "sdk"])("the %s engine tracks versions, each with its own content", async (engine) => {
      const Bucket = freshBucket();
      await server.send("CreateBucket", { Bucket, ObjectLockEnabledForBucket: true });
      const stages = [
        fill(),
        measure([{ type: "list", options: { versions: true, maxKeys: 2 } }], { count: 1 }, one),
        measure(["get", "put", "stat", "delete"], { count: 60 }, { verify: true }),
        stage("audit", ["audit"], { verify: true }),
      ];
      const { errors, of } = await run(
        [computedSet(Bucket, 6, 5000, { versions: 3, folders: 1, prefix: "v e+r" })],
        stages,
        { target: { engine } },
      );
      expect(errors).toEqual([]);
      expect(of("LIST")[0].objects).toBe(18);
      const { Versions } = await server.send("ListObjectVersions", { Bucket });
      expect(of("AUDIT")).toHaveLength(Versions.length);
    });

    if (kind !== MINIO_TLS) return;

    test.each(["wire", "sdk"])("the %s engine encrypts with the customer's key", async (engine) => {
      const customerKey = randomBytes(32).toString("base64");
      const sets = [computedSet(bucket, 1, 6 * MiB), computedSet(bucket, 0, 6 * MiB)];
      const stages = [
        fill(),
        measure(["get", "stat", "get-part", { type: "copy", options: { to: 1 } }], { count: 6 }, { verify: true }),
      ];
      const { errors, rows } = await run(sets, stages, {
        target: { engine, customerKey },
        upload: { partBytes: 5 * MiB },
      });
      expect(errors).toEqual([]);
      await expect(server.send("GetObject", { Bucket: bucket, Key: rows[0].key })).rejects.toThrow(
        /Server Side Encryption/,
      );
    });

    test.each(["données", `${"long".repeat(40)}/${"path".repeat(40)}`])(
      "snowball members keep the prefix %s",
      async (prefix) => {
        const snowball = measure([{ type: "snowball", options: { members: 3 } }], { count: 1 }, one);
        const { errors, rows } = await run([computedSet(bucket, 0, 700, { prefix })], [snowball]);
        const { Contents } = await server.send("ListObjectsV2", { Bucket: bucket, Prefix: prefix });
        expect([errors, Contents.map(({ Key, Size }) => [Key, Size])]).toEqual([
          [],
          [0, 1, 2].map((index) => [rows[0].key.replace(/\.tar$/, `/${index}.obj`), 700]),
        ]);
      },
    );

    test("MinIO's extensions store what the records say", async () => {
      const prefix = "extensions";
      const sets = [computedSet(bucket, 0, 3000, { prefix }), computedSet(bucket, 1, 2000)];
      const { errors, rows } = await run(sets, [
        measure([{ type: "snowball", options: { members: 5 } }], { count: 1 }, one),
        measure([{ type: "snowball", options: { members: 6, compress: true } }], { count: 1 }, one),
        measure([{ type: "fanout", options: { copies: 7 } }], { count: 1 }, one),
        stage("prepare", [{ type: "zip-fill", set: 1, options: { files: 20 } }], one),
        measure([{ type: "zip-get", set: 1, options: { files: 20 } }], { count: 1 }, one),
      ]);
      expect(errors).toEqual([]);
      const { Contents } = await server.send("ListObjectsV2", { Bucket: bucket, Prefix: prefix });
      expect([Contents.length, sumOf(Contents, "Size")]).toEqual([18, 54_000]);
      expect([sumOf(rows.slice(0, 3), "objects"), sumOf(rows.slice(0, 3), "bytes"), rows[4].bytes]).toEqual([
        18, 54_000, 2000,
      ]);
    });
  });
}
