import { endpointLabel } from "@weft/shared/plan/target";
import { AUDIT_OF_DELETE } from "@weft/shared/records/batch";
import { ErrorClass } from "@weft/shared/records/error-classes";
import * as z from "zod";
import type { Attempt } from "../../s3/http1/attempt";
import { Failure } from "../../s3/http1/failure";
import type { ObjectRef } from "../keys/source";
import { Download } from "./download";
import { type Read, ReadJob } from "./jobs";
import { defineOperation, type Job, type OperationContext } from "./operation";

const MOST_HOSTS_ASKED = 8;

/** A node that has just restarted may answer 404 for objects that others serve, so one 404 does not prove a loss. */
async function readBack(context: OperationContext, attempt: Attempt, object: ObjectRef): Promise<number> {
  const { endpoints, tls } = context.plan.target;
  const first = endpoints.indexOf(attempt.endpoint);
  const asked = Math.min(MOST_HOSTS_ASKED, endpoints.length);
  let denial: Failure | undefined;
  for (let turn = 0; turn < asked; turn++) {
    attempt.endpoint = endpoints[(first + Math.floor((turn * endpoints.length) / asked)) % endpoints.length]!;
    try {
      const download = new Download({ ...context, group: { ...context.group, verify: true } }, {});
      return download.check(await download.start(attempt, object), object);
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      if (failure.status === 404) denial = failure;
      // After a 404, skip a host that refuses connections. Any other failure leaves the object unchecked.
      else if (!denial || failure.errorClass !== ErrorClass.refused) throw failure;
    } finally {
      attempt.servedBy = endpointLabel(attempt.endpoint, tls !== undefined);
    }
  }
  throw denial;
}

/** Checks that a deleted object is gone, so a 404 is a success. */
const confirmGone = ({ s3 }: OperationContext, object: ObjectRef): Job => ({
  op: AUDIT_OF_DELETE,
  bucket: object.bucket,
  key: object.key,
  bytes: 0,
  objects: 1,
  async run(attempt) {
    try {
      await s3.head(attempt, object);
    } catch (failure) {
      if (!(failure instanceof Failure) || failure.status !== 404) throw failure;
      attempt.status = 404;
      return;
    }
    throw new Failure(ErrorClass.notDeleted, "The server acknowledged this object's delete, and still has it.");
  },
  settle() {},
});

export default defineOperation({
  options: z.strictObject({}),
  records: () => ({ AUDIT: "bytes", [AUDIT_OF_DELETE]: "no bytes" }),
  effect: "reads",
  once: true,
  core: true,
  create(context) {
    const ledger = context.store.ledger(context.setIndex, context.placement);
    const read: Read = { start: (attempt, object) => readBack(context, attempt, object) };
    function* jobs(): Generator<Job, undefined> {
      for (const object of ledger.acknowledged()) yield new ReadJob("AUDIT", context, { wasRead() {} }, object, read);
      for (const object of ledger.deleted()) yield confirmGone(context, object);
    }
    const remaining = jobs();
    return () => remaining.next().value;
  },
});
