import type { Span } from "@weft/shared/plan/share";
import { ErrorClass } from "@weft/shared/records/error-classes";
import { contentOf, type ObjectRef } from "../keys/source";
import { Verifier } from "../payload/verifier";
import type { GetOptions } from "../s3/api";
import type { Attempt } from "../wire/attempt";
import { discard } from "../wire/exchange";
import { Failure } from "../wire/failure";
import { checkSize, type Read } from "./jobs";
import type { OperationContext } from "./operation";

/** GETs one object, or the part of it in `expected`, and checks what came. */
export class Download implements Read {
  private verifier: Verifier | undefined;

  constructor(
    private readonly context: OperationContext,
    private readonly options: GetOptions,
    private readonly expected: Span | undefined = options.range,
  ) {}

  start(attempt: Attempt, object: ObjectRef): Promise<number> {
    const { group, set, s3 } = this.context;
    if (group.verify) this.verifier = new Verifier(contentOf(object, set.content), this.expected?.from ?? 0);
    return s3.get(attempt, object, this.options, this.verifier?.take ?? discard);
  }

  check(bytes: number, object: ObjectRef): number {
    const { verifier, expected } = this;
    if (verifier?.wrongAt !== undefined) {
      const version = object.versionId ? ` of version ${object.versionId}` : "";
      throw new Failure(ErrorClass.corrupt, `The byte at offset ${verifier.wrongAt}${version} is not the one written.`);
    }
    checkSize(expected ? expected.to - expected.from : object.size, bytes, verifier !== undefined);
    return bytes;
  }
}
