import { createHash, createHmac } from "node:crypto";
import { SignatureV4 } from "@smithy/signature-v4";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadChecksum } from "../../payload/checksums";
import { bufferContent } from "../../payload/content";
import { allocateSlab } from "../../payload/slab";
import { ChunkedBody, SignatureChain } from "../http1/body";
import { messageOf } from "../http1/request";
import { signV2 } from "./sigv2";
import { SignerV4 } from "./sigv4";

class Sha256 {
  constructor(key) {
    this.hash = key ? createHmac("sha256", key) : createHash("sha256");
  }
  update(data) {
    this.hash.update(data);
  }
  async digest() {
    return this.hash.digest();
  }
}

const route = {
  authority: "s3.example.test:9000",
  origin: "",
  commonLines: " HTTP/1.1\r\nhost: s3.example.test:9000\r\n",
};
const awkward = fc.oneof(fc.constantFrom(..." +%()!*'~&=?#/.-_é日😀"), fc.string({ unit: "grapheme", maxLength: 2 }));
const text = fc.array(awkward, { minLength: 1, maxLength: 12 }).map((pieces) => pieces.join(""));
const token = fc.stringMatching(/^[A-Za-z0-9+/=]{1,60}$/);
const inputs = fc.record({
  method: fc.constantFrom("GET", "HEAD", "PUT", "DELETE"),
  key: text.filter((key) => key !== ""),
  query: fc.dictionary(fc.stringMatching(/^[a-z][a-zA-Z-]{0,8}$/), text, { maxKeys: 4 }),
  headers: fc.dictionary(
    fc.stringMatching(/^(content-md5|x-amz-(acl|copy-source|meta-[a-z]{1,4}))$/),
    fc.stringMatching(/^[!-~][ -~]{0,20}[!-~]$/),
  ),
  keys: fc.record({
    accessKey: fc.stringMatching(/^[A-Z0-9]{3,20}$/),
    secretKey: text,
    sessionToken: fc.option(token, { nil: undefined }),
  }),
  region: fc.constantFrom("us-east-1", "garage", "auto"),
  epochMs: fc.integer({ min: 1e12, max: 4e12 }),
});

function parse(head) {
  const [requestLine, ...lines] = head.trimEnd().split("\r\n");
  const [path, search] = requestLine.split(" ")[1].split("?");
  const headers = Object.fromEntries(lines.map((line) => line.match(/^(.*?): (.*)$/).slice(1)));
  return { path, query: Object.fromEntries(new URLSearchParams(search)), headers };
}

function both({ method, key, query, headers, keys, region, epochMs }, auth) {
  const signing = { signer: new SignerV4(keys, region), version: "v4", signPayload: true, chunkBytes: 65_536 };
  const ours = parse(
    messageOf({ method, bucket: "b", key, query, headers, auth }, route, "/b/", signing, epochMs).head,
  );
  const credentials = { accessKeyId: keys.accessKey, secretAccessKey: keys.secretKey, sessionToken: keys.sessionToken };
  const sdk = new SignatureV4({ credentials, region, service: "s3", sha256: Sha256, uriEscapePath: false });
  // The SDK's own escaping, applied to the raw key.
  const path = `/b/${key
    .split("/")
    .map((part) =>
      encodeURIComponent(part).replace(/[!'()*]/g, (char) => `%${Buffer.from(char).toString("hex").toUpperCase()}`),
    )
    .join("/")}`;
  const request = {
    method,
    protocol: "http:",
    hostname: "s3.example.test",
    path,
    query,
    headers: { ...headers, host: route.authority },
  };
  return { ours, sdk, request, signingDate: new Date(epochMs) };
}

describe("Signature Version 4", () => {
  test("signs headers as the SDK does", () =>
    fc.assert(
      fc.asyncProperty(inputs, async (input) => {
        const { ours, sdk, request, signingDate } = both(input);
        expect([ours.path, ours.query]).toEqual([request.path, { ...input.query }]);
        expect(ours.headers.authorization).toBe((await sdk.sign(request, { signingDate })).headers.authorization);
      }),
    ));

  test("presigns as the SDK does", () =>
    fc.assert(
      fc.asyncProperty(inputs, async (input) => {
        const { ours, sdk, request, signingDate } = both({ ...input, headers: {} }, "presigned");
        const unsigned = new Set(["x-amz-content-sha256"]);
        request.headers["x-amz-content-sha256"] = "UNSIGNED-PAYLOAD";
        const options = { signingDate, expiresIn: 3600, unsignableHeaders: unsigned, unhoistableHeaders: unsigned };
        expect(ours.query).toEqual({ ...(await sdk.presign(request, options)).query });
      }),
    ));
});

// The worked examples in Amazon's S3 API reference.
const EXAMPLE_KEYS = { accessKey: "AKIAIOSFODNN7EXAMPLE", secretKey: "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY" };

describe("aws-chunked bodies", () => {
  const slab = allocateSlab(300_000);
  const stamp = new SignerV4(EXAMPLE_KEYS, "us-east-1").stamp(Date.parse("2013-05-24T00:00:00Z"));
  const letters = bufferContent(Buffer.alloc(66_560, "a"));
  function drain(body, sliceBytes = 65_536) {
    let wire = "";
    while (!body.done) wire += slab.toString("latin1", 0, body.next(slab, 0, sliceBytes));
    return wire;
  }

  test("match S3's example of signed chunks", () => {
    const chain = new SignatureChain(stamp, "4f232c4386841ef735655705268965c44a0e4690baa4adea153f7db9fa80a0a9");
    const wire = drain(new ChunkedBody(letters, 65_536, chain, undefined));
    expect(wire).toHaveLength(66_824);
    expect(wire.slice(-86)).toBe(
      "0;chunk-signature=b6c6ea8a5354eaf15b3cb7646744f4275b71ea724fed81ceb9323e279d449df9\r\n\r\n",
    );
  });

  test("match S3's example of a signed trailer", async () => {
    const chain = new SignatureChain(stamp, "106e2a8a18243abcf37539882f36619c00e2dfc72633413f02d3b74544bfeb8e");
    const wire = drain(new ChunkedBody(letters, 65_536, chain, await loadChecksum("CRC32C")));
    expect(wire.split("\r\n").slice(-4)).toEqual([
      "x-amz-checksum-crc32c:sOO8/Q==",
      "x-amz-trailer-signature:d81f82fc3505edab99d459891051a732e8730629a2e4a59689829ca17fe2e435",
      "",
      "",
    ]);
  });

  test("are as long as they say", async () => {
    const checksums = fc.constantFrom(undefined, await loadChecksum("CRC64NVME"), await loadChecksum("SHA1"));
    const sizes = fc.oneof(
      fc.nat(200_000),
      fc.nat(6).map((chunks) => chunks * 32_768),
    );
    fc.assert(
      fc.property(
        sizes,
        fc.constantFrom(8192, 65_536),
        fc.boolean(),
        checksums,
        (size, chunkBytes, signed, checksum) => {
          const chain = signed ? new SignatureChain(stamp, "0".repeat(64)) : undefined;
          const body = new ChunkedBody(bufferContent(Buffer.alloc(size)), chunkBytes, chain, checksum);
          expect(drain(body, chunkBytes * 4).length).toBe(body.length);
        },
      ),
    );
  });
});

test("Signature Version 2 matches S3's example", () => {
  const request = {
    method: "GET",
    resource: "/johnsmith/photos/puppy.jpg",
    headers: { Date: "Tue, 27 Mar 2007 19:36:42 +0000" },
  };
  expect(signV2(EXAMPLE_KEYS, request)).toBe("AWS AKIAIOSFODNN7EXAMPLE:bWq2s1WEIj+Ydj0vQ697zp+IXMU=");
});
