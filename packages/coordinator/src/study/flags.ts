import { choiceFlag, inSection } from "../cli/flag";
import { htmlFlag } from "../html/write";
import { FORMATS } from "../report/output";

export const resultFlags = inSection("Results", {
  format: choiceFlag(FORMATS, { help: "How to print the results.", default: "text" }),
  ...htmlFlag,
});
