export const Exit = { done: 0, couldNotRun: 1, usage: 2, partial: 3, checkFailed: 4 } as const;
export type ExitStatus = (typeof Exit)[keyof typeof Exit];

/** An error that the user can fix. Its message gives the cause and the fix, and is shown without a stack. */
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
