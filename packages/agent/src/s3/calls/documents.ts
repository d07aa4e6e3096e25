// Checks of S3's XML replies. Both engines use them, so that they count the same replies as errors.

import { failureIn } from "../http1/call";
import type { Reply } from "../http1/exchange";
import { badReply } from "../http1/failure";
import { elementText, isErrorDocument } from "../http1/xml";
import type { Refusal } from "./api";

/** The document of a 200 reply, if it is whole and of the expected kind. */
export function checkedDocument(reply: Reply, root: string, document: string): string {
  if (isErrorDocument(document)) throw failureIn(reply, document);
  const start = new RegExp(`<${root}(\\s[^>]*?)?(/?)>`).exec(document);
  if (!start) throw badReply(`The reply is not a ${root} document.`);
  if (!start[2] && !document.includes(`</${root}>`)) throw badReply(`The reply's ${root} document is cut short.`);
  return document;
}

/** The keys that a `DeleteResult` says were not deleted. */
export function refusalsIn(reply: Reply, document: string): Refusal[] {
  return Array.from(document.matchAll(/<Error>.*?<\/Error>/gs), ([entry]) => ({
    key: elementText(entry, "Key") ?? "",
    versionId: elementText(entry, "VersionId"),
    failure: failureIn(reply, entry),
  }));
}
