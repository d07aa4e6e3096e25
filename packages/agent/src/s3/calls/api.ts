import type { Span } from "@weft/shared/plan/share";
import type { Content } from "../../payload/content";
import type { Attempt } from "../http1/attempt";
import type { Reply, Sink } from "../http1/exchange";
import type { Failure } from "../http1/failure";

export interface Located {
  readonly bucket: string;
  readonly key: string;
  readonly versionId?: string | undefined;
}

export interface GetOptions {
  range?: Span;
  partNumber?: number;
  auth?: "presigned" | "anonymous";
}

export interface Listing {
  bucket: string;
  prefix: string;
  maxKeys: number;
  /** MinIO's extension that adds each object's metadata. */
  metadata: boolean;
  versions: boolean;
}

/** A key that DeleteObjects did not delete. */
export interface Refusal {
  key: string;
  versionId: string | undefined;
  failure: Failure;
}

export interface ListingPage {
  entries: number;
  /** Where the next page starts, if there is one. */
  next?: { marker: string; versionMarker?: string };
}

export interface Upload extends Located {
  readonly uploadId: string;
}

export interface Part {
  number: number;
  etag: string;
  checksum?: string;
}

/** The core S3 calls, as both engines make them. Each rejects with a Failure. Writes resolve with the version id. */
export interface S3Api {
  get(attempt: Attempt, object: Located, options: GetOptions, sink: Sink): Promise<Reply>;
  /** Resolves with the object's size. */
  head(attempt: Attempt, object: Located): Promise<number>;
  put(attempt: Attempt, object: Located, content: Content): Promise<string | undefined>;
  copy(attempt: Attempt, from: Located, to: Located): Promise<string | undefined>;
  delete(attempt: Attempt, object: Located): Promise<unknown>;
  deleteMany(attempt: Attempt, bucket: string, objects: Located[]): Promise<Refusal[]>;
  /** `onKey` gets each entry's key. */
  list(
    attempt: Attempt,
    listing: Listing,
    from: ListingPage["next"],
    onKey?: (key: string) => void,
  ): Promise<ListingPage>;
  createUpload(attempt: Attempt, object: Located): Promise<Upload>;
  uploadPart(attempt: Attempt, upload: Upload, number: number, content: Content): Promise<Part>;
  completeUpload(attempt: Attempt, upload: Upload, parts: Part[]): Promise<string | undefined>;
}
