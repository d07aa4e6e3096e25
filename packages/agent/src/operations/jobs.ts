// The shapes of job that most operations have: read one object, or write one.
import type { Span } from "@weft/shared/plan/share";
import { ErrorClass } from "@weft/shared/records/error-classes";
import { contentOf, type KeySource, type ObjectRef, type Outcome, UNKNOWN_SIZE } from "../keys/source";
import { Verifier } from "../payload/verifier";
import type { GetOptions } from "../s3/api";
import type { Attempt } from "../wire/attempt";
import { discard } from "../wire/exchange";
import { Failure } from "../wire/failure";
import type { Job, OperationContext } from "./operation";

/** `perform` resolves with the payload bytes read. */
export class ReadJob implements Job {
  readonly bucket: string;
  readonly key: string;
  bytes = 0;
  objects = 1;

  constructor(
    readonly op: string,
    private readonly context: OperationContext,
    private readonly keys: Pick<KeySource, "wasRead">,
    private readonly object: ObjectRef,
    private readonly perform: (attempt: Attempt, object: ObjectRef) => Promise<number>,
  ) {
    this.bucket = object.bucket;
    this.key = object.key;
  }

  async run(attempt: Attempt): Promise<void> {
    try {
      this.bytes = await this.perform(attempt, this.object);
    } catch (failure) {
      const { keys } = this.context.set;
      if (!(failure instanceof Failure && failure.status === 404 && keys.kind === "computed" && keys.dataset))
        throw failure;
      throw new Failure(ErrorClass.notInDataset, "The data set no longer has this object.", 404, failure.requestId);
    }
  }

  settle(): void {
    this.keys.wasRead(this.object);
  }
}

/** `perform` resolves with the new version's id. */
export class WriteJob implements Job {
  readonly bucket: string;
  readonly key: string;
  bytes: number;
  objects = 1;
  private versionId: string | undefined;

  constructor(
    readonly op: string,
    private readonly keys: Pick<KeySource, "wasWritten">,
    private readonly object: ObjectRef,
    private readonly perform: (attempt: Attempt, object: ObjectRef) => Promise<string | undefined>,
  ) {
    this.bucket = object.bucket;
    this.key = object.key;
    this.bytes = object.size;
  }

  async run(attempt: Attempt): Promise<void> {
    this.versionId = await this.perform(attempt, this.object);
  }

  settle(outcome: Outcome): void {
    this.keys.wasWritten(this.object, outcome, this.versionId);
  }
}

export function checkSize(expected: number, actual: number, verify: boolean): void {
  if (expected === actual || expected === UNKNOWN_SIZE) return;
  const message = `Expected ${expected} bytes and got ${actual}${verify ? `: wrong from offset ${Math.min(expected, actual)} of the body` : ""}.`;
  throw new Failure(verify ? ErrorClass.corrupt : ErrorClass.wrongSize, message);
}

/** GETs an object or the part of it in `expected`, checks what came, and resolves with its length. */
export async function download(
  context: OperationContext,
  attempt: Attempt,
  object: ObjectRef,
  options: GetOptions,
  expected: Span | undefined = options.range,
): Promise<number> {
  const { verify } = context.group;
  const verifier = verify ? new Verifier(contentOf(object, context.set.content), expected?.from ?? 0) : undefined;
  const bytes = await context.s3.get(attempt, object, options, verifier?.take ?? discard);
  if (verifier?.wrongAt !== undefined) {
    const version = object.versionId ? ` of version ${object.versionId}` : "";
    throw new Failure(ErrorClass.corrupt, `The byte at offset ${verifier.wrongAt}${version} is not the one written.`);
  }
  checkSize(expected ? expected.to - expected.from : object.size, bytes, verify);
  return bytes;
}
