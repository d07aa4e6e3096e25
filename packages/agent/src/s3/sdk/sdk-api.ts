import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import {
  CompleteMultipartUploadCommand,
  CopyObjectCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  ListObjectVersionsCommand,
  PutObjectCommand,
  type PutObjectCommandInput,
  type StorageClass,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { monotonicMs } from "@weft/shared/base/clock";
import type { Plan } from "@weft/shared/plan/plan";
import { digestOf } from "../../payload/checksums";
import { type Content, PIECE_BYTES, piecesOf } from "../../payload/content";
import type { GetOptions, Listing, ListingPage, Located, Part, Refusal, S3Api, Upload } from "../calls/api";
import { rangeHeader, taggingOf } from "../calls/object-headers";
import type { Attempt } from "../http1/attempt";
import type { Reply, Sink } from "../http1/exchange";
import { badReply, replyFailure } from "../http1/failure";
import { encodeKey } from "../signing/uri";
import { bodyFailure } from "./sdk-replies";
import type { SdkTransport } from "./sdk-transport";

type PutInput = Partial<PutObjectCommandInput>;

const named = ({ bucket, key }: Located): { Bucket: string; Key: string } => ({ Bucket: bucket, Key: key });

/** The S3 calls as an application on the AWS SDK makes them. */
export class SdkApi implements S3Api {
  private readonly encryption: Pick<PutInput, "SSECustomerAlgorithm" | "SSECustomerKey">;
  private readonly storage: Pick<PutInput, "StorageClass" | "ServerSideEncryption">;
  private readonly description: Pick<PutInput, "ContentType" | "Metadata" | "Tagging">;

  constructor(
    private readonly transport: SdkTransport,
    private readonly plan: Plan,
  ) {
    const { upload, target } = plan;
    this.encryption = target.customerKey ? { SSECustomerAlgorithm: "AES256", SSECustomerKey: target.customerKey } : {};
    this.storage = {
      ...this.encryption,
      StorageClass: upload.storageClass as StorageClass,
      ServerSideEncryption: upload.serverEncryption ? "AES256" : undefined,
    };
    this.description = {
      ...this.storage,
      ContentType: "application/octet-stream",
      Metadata: upload.metadata,
      Tagging: taggingOf(upload.tags),
    };
  }

  async get(attempt: Attempt, object: Located, { range, partNumber }: GetOptions, sink: Sink): Promise<Reply> {
    const input = {
      ...named(object),
      ...this.encryption,
      VersionId: object.versionId,
      Range: range && rangeHeader(range),
      PartNumber: partNumber,
    };
    let received = 0;
    const output = await this.transport.call(attempt, async (client, options) => {
      const output = await client.send(new GetObjectCommand(input), options);
      try {
        for await (const bytes of output.Body as AsyncIterable<Buffer>) {
          attempt.firstByteMs ||= monotonicMs();
          sink(bytes, 0, bytes.length);
          received += bytes.length;
          this.transport.traffic.receivedBytes += bytes.length;
        }
      } catch (error) {
        throw bodyFailure(error, `after ${received} bytes`);
      }
      return output;
    });
    const headers: Record<string, string | undefined> = {
      "content-range": output.ContentRange,
      "content-encoding": output.ContentEncoding,
      "x-amz-version-id": output.VersionId,
    };
    return { status: attempt.status, bodyBytes: received, header: (name) => headers[name] };
  }

  async head(attempt: Attempt, object: Located): Promise<number> {
    const command = new HeadObjectCommand({ ...named(object), ...this.encryption, VersionId: object.versionId });
    return (await this.transport.call(attempt, (client, options) => client.send(command, options))).ContentLength ?? -1;
  }

  async put(attempt: Attempt, object: Located, content: Content): Promise<string | undefined> {
    const command = new PutObjectCommand({
      ...named(object),
      ...this.description,
      ...(await this.payload(attempt, content)),
    });
    return (await this.transport.call(attempt, (client, options) => client.send(command, options))).VersionId;
  }

  async copy(attempt: Attempt, from: Located, to: Located): Promise<string | undefined> {
    const command = new CopyObjectCommand({
      ...named(to),
      ...this.storage,
      CopySource: `/${from.bucket}/${encodeKey(from.key)}`,
      CopySourceSSECustomerAlgorithm: this.encryption.SSECustomerAlgorithm,
      CopySourceSSECustomerKey: this.encryption.SSECustomerKey,
    });
    return (await this.transport.call(attempt, (client, options) => client.send(command, options))).VersionId;
  }

  delete(attempt: Attempt, object: Located): Promise<unknown> {
    const command = new DeleteObjectCommand({ ...named(object), VersionId: object.versionId });
    return this.transport.call(attempt, (client, options) => client.send(command, options));
  }

  async deleteMany(attempt: Attempt, bucket: string, objects: Located[]): Promise<Refusal[]> {
    const Objects = objects.map(({ key, versionId }) => ({ Key: key, VersionId: versionId }));
    const command = new DeleteObjectsCommand({ Bucket: bucket, Delete: { Objects, Quiet: true } });
    const { Errors = [], $metadata } = await this.transport.call(attempt, (client, options) =>
      client.send(command, options),
    );
    return Errors.map(({ Key = "", VersionId, Code, Message = "" }) => ({
      key: Key,
      versionId: VersionId,
      failure: replyFailure(200, Code, Message, $metadata.requestId),
    }));
  }

  async list(
    attempt: Attempt,
    { bucket, prefix, maxKeys, versions }: Listing,
    from: ListingPage["next"],
    onKey?: (key: string) => void,
  ): Promise<ListingPage> {
    const input = { Bucket: bucket, Prefix: prefix, MaxKeys: maxKeys };
    if (versions) {
      const command = new ListObjectVersionsCommand({
        ...input,
        KeyMarker: from?.marker,
        VersionIdMarker: from?.versionMarker,
      });
      const page = await this.transport.call(attempt, (client, options) => client.send(command, options));
      attempt.firstByteMs ||= monotonicMs();
      for (const { Key = "" } of page.Versions ?? []) onKey?.(Key);
      const next = { marker: page.NextKeyMarker ?? "", versionMarker: page.NextVersionIdMarker };
      return { entries: page.Versions?.length ?? 0, next: page.IsTruncated ? next : undefined };
    }
    const command = new ListObjectsV2Command({ ...input, FetchOwner: true, ContinuationToken: from?.marker });
    const page = await this.transport.call(attempt, (client, options) => client.send(command, options));
    attempt.firstByteMs ||= monotonicMs();
    for (const { Key = "" } of page.Contents ?? []) onKey?.(Key);
    return {
      entries: page.Contents?.length ?? 0,
      next: page.IsTruncated ? { marker: page.NextContinuationToken ?? "" } : undefined,
    };
  }

  async createUpload(attempt: Attempt, object: Located): Promise<Upload> {
    const ChecksumAlgorithm = this.plan.upload.checksum?.algorithm;
    const command = new CreateMultipartUploadCommand({
      ...named(object),
      ...this.description,
      ChecksumType: this.plan.upload.checksum?.fullObject ? "FULL_OBJECT" : undefined,
      ChecksumAlgorithm,
    });
    const { UploadId: uploadId } = await this.transport.call(attempt, (client, options) =>
      client.send(command, options),
    );
    if (!uploadId) throw badReply("The reply names no upload id.");
    return { bucket: object.bucket, key: object.key, uploadId };
  }

  async uploadPart(attempt: Attempt, upload: Upload, number: number, content: Content): Promise<Part> {
    const payload = await this.payload(attempt, content);
    const command = new UploadPartCommand({
      ...named(upload),
      ...this.encryption,
      ...payload,
      UploadId: upload.uploadId,
      PartNumber: number,
    });
    const output = await this.transport.call(attempt, (client, options) => client.send(command, options));
    if (!output.ETag) throw badReply("The reply to a part has no ETag.");
    const algorithm = this.plan.upload.checksum?.algorithm;
    return { number, etag: output.ETag, checksum: algorithm && output[`Checksum${algorithm}`] };
  }

  async completeUpload(attempt: Attempt, upload: Upload, parts: Part[]): Promise<string | undefined> {
    const checksumField = `Checksum${this.plan.upload.checksum?.algorithm}`;
    const Parts = parts.map(({ number, etag, checksum }) => ({
      PartNumber: number,
      ETag: etag,
      [checksumField]: checksum,
    }));
    const command = new CompleteMultipartUploadCommand({
      ...named(upload),
      ...this.encryption,
      UploadId: upload.uploadId,
      MultipartUpload: { Parts },
    });
    return (await this.transport.call(attempt, (client, options) => client.send(command, options))).VersionId;
  }

  /** The SDK signs the payload of a buffer, but not of a stream. */
  private async payload(
    attempt: Attempt,
    content: Content,
  ): Promise<Pick<PutInput, "Body" | "ContentLength" | "ContentMD5" | "ChecksumAlgorithm">> {
    const { md5, checksum } = this.plan.upload;
    const ContentMD5 = md5 ? await digestOf(content, createHash("md5")) : undefined;
    const { traffic } = this.transport;
    function* pieces(): Generator<Buffer> {
      for (const piece of piecesOf(content)) {
        traffic.sentBytes += piece.length;
        yield piece;
      }
      attempt.lastByteMs = monotonicMs();
    }
    const Body =
      content.size > PIECE_BYTES ? Readable.from(pieces(), { objectMode: false }) : Buffer.concat([...pieces()]);
    return { Body, ContentLength: content.size, ContentMD5, ChecksumAlgorithm: checksum?.algorithm };
  }
}
