import type { Summary } from "../analysis/summary";

/** Why a run is incomplete. That it was also short goes without saying. */
export const whyIncomplete = ({ warnings }: Summary): string =>
  warnings.flatMap(({ code, message }) => (code === "short-run" ? [] : [message])).join(" ");
