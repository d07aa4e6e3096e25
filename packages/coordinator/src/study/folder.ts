import { accessSync, constants, mkdirSync } from "node:fs";
import { WeftError } from "@weft/shared/errors";
import { reasonOf } from "../runfile/file-error";

/** Makes the folder of a study's run files, and refuses one that cannot be written before any load. */
export function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new WeftError("unwritable", `Cannot write in ${folder}: ${reasonOf(error)}. Give --out another folder.`);
  }
}
