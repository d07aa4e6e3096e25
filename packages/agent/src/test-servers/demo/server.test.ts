import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { paginateListObjectsV2 } from "@aws-sdk/client-s3";
import { afterAll, expect, test } from "vitest";
import { accessTo } from "../../../../../test/support/s3-access";
import { startEmbeddedS3 } from "./server";

const server = await startEmbeddedS3({ maxBytes: 2 ** 20, buckets: ["main", "listed"] });
const access = accessTo({ ports: [server.port], accessKey: "a", secretKey: "b" });
const { client, keysIn } = access;
afterAll(() => server.close());

const send = (operation, input) => access.send(operation, { Bucket: "main", ...input });
const read = async (input) => Buffer.from(await (await send("GetObject", input)).Body.transformToByteArray());
const codeOf = (promise) => promise.then(() => "ok").catch((error) => error.name);

test("stores, copies and deletes objects under awkward keys", async () => {
  const Key = " a/../b <&> +%é\r";
  await send("PutObject", { Key, Body: "0123456789", Metadata: { colour: "red" } });
  await send("CopyObject", { Key: "copy", CopySource: `main/${encodeURIComponent(Key)}` });
  expect(await send("HeadObject", { Key: "copy" })).toMatchObject({ ContentLength: 10, Metadata: { colour: "red" } });
  await send("DeleteObjects", { Delete: { Objects: [{ Key }, { Key: "copy" }] } });
  expect(await keysIn("main")).toEqual([]);
  expect(await codeOf(read({ Key }))).toBe("NoSuchKey");
});

test("appends at the object's end only, and serves ranges across the pieces", async () => {
  await send("PutObject", { Key: "log", Body: "01234" });
  expect((await send("PutObject", { Key: "log", Body: "56789", WriteOffsetBytes: 5 })).Size).toBe(10);
  expect(await codeOf(send("PutObject", { Key: "log", Body: "x", WriteOffsetBytes: 5 }))).toBe("InvalidWriteOffset");
  for (const [range, text] of Object.entries({ "3-6": "3456", "8-": "89", "-3": "789", "9-99": "9" })) {
    expect(`${await read({ Key: "log", Range: `bytes=${range}` })}`).toBe(text);
  }
  expect(await codeOf(read({ Key: "log", Range: "bytes=10-" }))).toBe("InvalidRange");
});

test("takes the SDK's aws-chunked bodies with a trailer", async () => {
  const body = randomBytes(200_000);
  const Body = Readable.from([body.subarray(0, 70_000), body.subarray(70_000)]);
  await send("PutObject", { Key: "chunked", Body, ContentLength: body.length, ChecksumAlgorithm: "CRC32" });
  expect((await read({ Key: "chunked" })).equals(body)).toBe(true);
});

test("lists, completes and serves multipart uploads", async () => {
  const upload = { Key: "parts", UploadId: (await send("CreateMultipartUpload", { Key: "parts" })).UploadId };
  const Parts = [];
  for (const [index, Body] of ["first", "second"].entries()) {
    const { ETag } = await send("UploadPart", { ...upload, PartNumber: index + 1, Body });
    Parts.push({ PartNumber: index + 1, ETag });
  }
  expect((await send("ListMultipartUploads", {})).Uploads).toMatchObject([upload]);
  expect((await send("ListParts", upload)).Parts).toMatchObject(Parts);
  await send("CompleteMultipartUpload", { ...upload, MultipartUpload: { Parts } });
  expect(`${await read({ Key: "parts" })}`).toBe("firstsecond");
  expect(`${await read({ Key: "parts", PartNumber: 2 })}`).toBe("second");
  expect((await send("ListMultipartUploads", {})).Uploads).toBeUndefined();
});

test("pages through keys and common prefixes", async () => {
  for (const Key of ["b/2", "a", "b/1", "c/1", "d"]) await send("PutObject", { Bucket: "listed", Key, Body: "x" });
  const entries = [];
  for await (const page of paginateListObjectsV2({ client, pageSize: 1 }, { Bucket: "listed", Delimiter: "/" })) {
    entries.push(page.Contents?.[0].Key ?? page.CommonPrefixes[0].Prefix);
  }
  expect(entries).toEqual(["a", "b/", "c/", "d"]);
  expect(await codeOf(send("DeleteBucket", { Bucket: "listed" }))).toBe("BucketNotEmpty");
});

test("refuses writes past its cap until space is freed", async () => {
  const put = (Key) => codeOf(send("PutObject", { Key, Body: Buffer.alloc(600_000) }));
  expect([await put("one"), await put("two")]).toEqual(["ok", "InsufficientStorage"]);
  await send("DeleteObject", { Key: "one" });
  expect(await put("two")).toBe("ok");
});
