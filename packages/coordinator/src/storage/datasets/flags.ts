import { UsageError } from "@weft/shared/base/errors";
import { type Flag, valueFlag } from "../../flags/flag";

function parseName(text: string): string {
  if (/^[A-Za-z0-9][\w.-]{0,99}$/.test(text)) return text;
  throw new UsageError(
    `"${text}" cannot name a data set. Use up to 100 letters, digits, dots, hyphens and underscores.`,
  );
}

export const datasetFlag = (
  help = "Use the objects of this data set from weft fill, and skip the prepare.",
): Flag<string | undefined> => valueFlag("NAME", parseName, { help });
