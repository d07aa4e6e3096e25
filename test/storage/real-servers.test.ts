import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { setUpBuckets } from "../../packages/coordinator/src/storage/set-up/set-up";
import { freshBucket } from "../support/s3-access";
import { GARAGE, MINIO, SEAWEEDFS, SERVERS } from "../support/servers";
import { reportOf } from "../support/weft";
import { lookAlikes, ownKeys, planFor, putAll } from "./plans";

const starting = new Map();
beforeAll(() => {
  for (const kind of SERVERS) if (kind.available) starting.set(kind, kind.start());
});
afterAll(() => Promise.all([...starting.values()].map(async (server) => (await server).stop())));

for (const kind of SERVERS) {
  describe.skipIf(!kind.available).concurrent(kind.name, () => {
    let server: unknown;
    beforeAll(async () => {
      server = await starting.get(kind);
    });

    async function open(options = {}, Bucket = freshBucket(), target = {}) {
      const site = await setUpBuckets(planFor({ ...server.target, region: "", ...target }, Bucket, options));
      return { site, plan: site.plan, Bucket };
    }

    async function bucketWith(keys) {
      const Bucket = freshBucket();
      await server.send("CreateBucket", { Bucket });
      await putAll(server, Bucket, keys);
      return Bucket;
    }

    async function versionsIn(Bucket) {
      const { Versions = [], DeleteMarkers = [] } = await server.send("ListObjectVersions", { Bucket });
      return [...Versions, ...DeleteMarkers].map(({ Key }) => Key).sort();
    }

    test("finds the region, with or without a bucket", async () => {
      expect((await open()).plan.target.region).toBe(server.region);
      expect((await open({ setup: { buckets: [] } })).plan.target.region).toBe(server.region);
    });

    test("tells a wrong access key from a wrong secret", async () => {
      const withKeys = (keys) => open({}, freshBucket(), { credentials: { ...server.target.credentials, ...keys } });
      await expect(withKeys({ accessKey: `GK${"0".repeat(24)}` })).rejects.toThrow(/check --access-key/);
      await expect(withKeys({ secretKey: "wrong-secret" })).rejects.toThrow(/check --secret-key/);
      await expect(open({}, await bucketWith([]), { credentials: { kind: "anonymous" } })).rejects.toThrow(/anonymous/);
    });

    test("notices TLS to a plain port", async () => {
      await expect(open({}, freshBucket(), { tls: {} })).rejects.toThrow(/speaks plain HTTP/);
    });

    test.for(["", "a b+é/"])("cleans up objects and open uploads under %j, and spares look-alikes", async (prefix) => {
      const { site, plan, Bucket } = await open({ cleanup: { prefix } });
      const foreign = lookAlikes(plan);
      await putAll(server, Bucket, [...foreign, ...ownKeys(plan, 30), `${prefix}${plan.runId}.7.rnd`]);
      for (const Key of [ownKeys(plan, 40)[39], foreign[0]])
        await server.send("CreateMultipartUpload", { Bucket, Key });
      expect(await site.cleanUp()).toBe(32);
      expect((await server.keysIn(Bucket)).sort()).toEqual(foreign.toSorted());
      // MinIO also lists other buckets' uploads.
      const { Uploads } = await server.send("ListMultipartUploads", { Bucket });
      expect(Uploads.map(({ Key }) => Key).filter((key) => key.includes(plan.runId))).toEqual([foreign[0]]);
    });

    test("cleans up under a prefix that starts with a slash", async () => {
      const Bucket = freshBucket();
      const put = ["put", ...server.flags, "--bucket", Bucket, "--prefix", "/lead", "--objects", 3, "--obj.size", 10];
      expect((await reportOf(put)).total).toMatchObject({ requests: 3, errors: 0 });
      expect(await server.keysIn(Bucket)).toEqual([]);
    });

    test("lists awkward keys exactly, and wipes them only when asked", async () => {
      const keys = ["a b", "a+b", "a%2Bb", "<&>", "é€", "dir/inner"];
      const bucket = await bucketWith(keys);
      const { site } = await open({ keys: { kind: "listed", bucket, limit: 100 } }, bucket);
      const listed = [];
      for await (const page of site.listKeys()) listed.push(...page.keys);
      expect(listed.sort()).toEqual(keys.sort());
      await open({ setup: { wipe: true } }, bucket);
      expect(await server.keysIn(bucket)).toEqual([]);
    });

    const extensions = { append: [], post: SERVERS, zip: [MINIO], snowball: [MINIO], fanout: [MINIO] };
    test.for(Object.keys(extensions))("probes %s and leaves nothing", async (need) => {
      const Bucket = freshBucket();
      const outcome = await open({ setup: { needs: [need] } }, Bucket).then(
        () => "works",
        (error) => error.message,
      );
      expect(outcome).toMatch(extensions[need].includes(kind) ? "works" : "This server does not support");
      expect(await server.keysIn(Bucket)).toEqual([]);
    });

    if (kind === GARAGE) {
      test("names the right region and the missing features", async () => {
        await expect(open({}, freshBucket(), { region: "eu-west-1" })).rejects.toThrow("pass --region garage");
        await expect(open({ setup: { needs: ["versioning"] } })).rejects.toThrow("does not support versioning");
        await expect(open({ setup: { needs: ["object-lock"] } })).rejects.toThrow("does not support object lock");
      });
      return;
    }

    test("signs with version 2", async () => {
      const { site, plan, Bucket } = await open({}, freshBucket(), { signature: "v2" });
      await putAll(server, Bucket, ownKeys(plan, 3));
      expect(await site.cleanUp()).toBe(3);
    });

    test("neither versions nor recreates somebody's bucket", async () => {
      const Bucket = await bucketWith(["theirs"]);
      await expect(open({ setup: { needs: ["versioning"] } }, Bucket)).rejects.toThrow("not weft's");
      await expect(open({ setup: { needs: ["object-lock"], wipe: true } }, Bucket)).rejects.toThrow("never recreates");
      expect((await server.send("GetBucketVersioning", { Bucket })).Status).toBeUndefined();
      expect(await server.keysIn(Bucket)).toEqual(["theirs"]);
    });

    test("removes versions, markers and locked objects", async () => {
      const { site, plan, Bucket } = await open({ setup: { needs: ["versioning", "object-lock"] }, type: "delete" });
      expect(site.warnings).toMatchObject([{ code: "deletes-add-markers" }]);
      const [locked, deleted] = ownKeys(plan, 2);
      for (const _ of [1, 2]) await putAll(server, Bucket, [locked, deleted, "theirs"]);
      await server.send("DeleteObject", { Bucket, Key: deleted });
      const Retention = { Mode: "GOVERNANCE", RetainUntilDate: new Date(Date.now() + 3_600_000) };
      await server.send("PutObjectRetention", { Bucket, Key: locked, Retention });
      expect(await site.cleanUp()).toBe(5);
      expect(await versionsIn(Bucket)).toEqual(["theirs", "theirs"]);
    });

    test("refuses a named key that has only earlier versions", async () => {
      const { Bucket } = await open({ setup: { needs: ["versioning"] } });
      await server.send("PutObject", { Bucket, Key: "named", Body: "earlier" });
      await server.send("DeleteObject", { Bucket, Key: "named" });
      await expect(open({ cleanup: { keys: ["named"] } }, Bucket)).rejects.toThrow("exists already");
    });

    test.runIf(kind === SEAWEEDFS)("lets read-only keys read", async () => {
      const bucket = await bucketWith(["theirs"]);
      const credentials = { kind: "keys", ...server.readOnlyKeys };
      const { site } = await open({ type: "get", keys: { kind: "listed", bucket, limit: 9 } }, bucket, { credentials });
      expect((await site.listKeys()[Symbol.asyncIterator]().next()).value.keys).toEqual(["theirs"]);
      expect(await site.cleanUp()).toBe(0);
    });
  });
}
