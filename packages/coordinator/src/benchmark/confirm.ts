import { WeftError } from "@weft/shared/errors";
import type { Plan } from "@weft/shared/plan/plan";
import { endpointLabel } from "@weft/shared/plan/target";
import { ask } from "../cli/ask";

/** On a terminal, asks before a run deletes objects that others wrote from a whole bucket. */
export async function confirmDeletion({ sets, stages, target }: Plan): Promise<void> {
  const deleted = stages
    .flatMap(({ groups }) => groups.flatMap(({ operations }) => operations))
    .filter(({ type }) => type === "delete")
    .map(({ set }) => sets[set]!.keys)
    .find((keys) => keys.kind === "listed" && keys.prefix === "");
  if (deleted?.kind !== "listed" || !process.stdin.isTTY) return;

  const server = endpointLabel(target.endpoints[0]!, Boolean(target.tls));
  const question = `This deletes objects from all of the bucket "${deleted.bucket}" on ${server}, whoever wrote them. Go on?`;
  if (!(await ask(question)))
    throw new WeftError("declined", "Nothing was deleted. --prefix limits the run to one folder.");
}
