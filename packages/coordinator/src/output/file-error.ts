import { getSystemErrorMap } from "node:util";
import { messageOf } from "@weft/shared/errors";

/** `no space left on device`, without the code and system call that Node adds. */
export const reasonOf = (error: unknown): string =>
  getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
