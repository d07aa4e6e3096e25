export const Exit = { done: 0, couldNotRun: 1, usage: 2, partial: 3, checkFailed: 4 } as const;
export type ExitStatus = (typeof Exit)[keyof typeof Exit];

/** A failure that the user can mend. Its message names the cause and the mend, and is shown without a stack. */
export class WeftError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly exitStatus: ExitStatus = Exit.couldNotRun,
  ) {
    super(message);
  }
}

/** Bad usage or input. */
export class UsageError extends WeftError {
  constructor(message: string) {
    super("usage", message, Exit.usage);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
