import type { Sources } from "@weft/shared/records/notes";
import type { Summary } from "./summary";

/** The tools that made a run's requests. They differ in what they count, whichever wrote the file. */
export function toolsOf({ sources, run, agents, writer }: Summary & { writer?: string }): Sources["tools"] {
  if (sources) return sources.tools;
  if (run?.command !== "merge") return [run || writer ? "weft" : "warp"];
  // Only weft's agents have their clocks noted.
  return [...new Set(agents.map(({ clock }) => (clock ? "weft" : "warp")))];
}
