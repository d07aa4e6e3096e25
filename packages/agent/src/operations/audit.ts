import { endpointLabel } from "@weft/shared/plan/target";
import { ErrorClass } from "@weft/shared/records/error-classes";
import * as z from "zod";
import type { ObjectRef } from "../keys/source";
import type { Attempt } from "../wire/attempt";
import { Failure } from "../wire/failure";
import { Download } from "./download";
import { type Read, ReadJob } from "./jobs";
import { defineOperation, type OperationContext } from "./operation";

const MOST_HOSTS_ASKED = 8;

/** A node that has just restarted may deny objects that the others serve, so one host's 404 proves no loss. */
async function readBack(context: OperationContext, attempt: Attempt, object: ObjectRef): Promise<number> {
  const { endpoints, tls } = context.plan.target;
  const first = endpoints.indexOf(attempt.endpoint);
  const asked = Math.min(MOST_HOSTS_ASKED, endpoints.length);
  let denial: Failure | undefined;
  for (let turn = 0; turn < asked; turn++) {
    attempt.endpoint = endpoints[(first + Math.floor((turn * endpoints.length) / asked)) % endpoints.length]!;
    try {
      const download = new Download(context, {});
      return download.check(await download.start(attempt, object), object);
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      if (failure.status === 404) denial = failure;
      // A host that is still dead has no say. Any other failure leaves the question open.
      else if (!denial || failure.errorClass !== ErrorClass.refused) throw failure;
    } finally {
      attempt.servedBy = endpointLabel(attempt.endpoint, tls !== undefined);
    }
  }
  throw new Failure(
    ErrorClass.lost,
    "The server acknowledged this write and no longer has the object.",
    404,
    denial?.requestId,
  );
}

export default defineOperation({
  options: z.strictObject({}),
  effect: "reads",
  core: true,
  create(context) {
    const objects = context.store.ledger(context.setIndex, context.placement).acknowledged();
    const read: Read = { start: (attempt, object) => readBack(context, attempt, object) };
    return () => {
      const { value: object } = objects.next();
      return object && new ReadJob("AUDIT", context, { wasRead() {} }, object, read);
    };
  },
});
