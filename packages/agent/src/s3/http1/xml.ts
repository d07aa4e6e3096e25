import { XMLParser } from "fast-xml-parser";

// `htmlEntities` is what turns on numeric references, which Go's servers write for quotes.
const parser = new XMLParser({ parseTagValue: false, trimValues: false, htmlEntities: true });

/** The text of the first `name` element. Found by search, since a parser would cost more than the request. */
export function elementText(document: string, name: string): string | undefined {
  const start = document.indexOf(`<${name}>`);
  const end = start < 0 ? -1 : document.indexOf("<", start + 1);
  if (end < 0) return undefined;
  const text = document.slice(start + name.length + 2, end);
  return text.includes("&") ? parser.parse(`<text>${text}</text>`).text : text;
}

/** Line breaks are escaped too, or the server would normalise them and get a different key. */
const SPECIAL = /[<>&\r\n\t\u0085\u2028]/;
const EVERY_SPECIAL = new RegExp(SPECIAL, "g");

/** A test costs far less than a replacement that finds nothing, and a batch of deletes has many keys. */
export const escaped = (text: string): string =>
  SPECIAL.test(text) ? text.replace(EVERY_SPECIAL, (char) => `&#${char.charCodeAt(0)};`) : text;

export const element = (name: string, text: string): string => `<${name}>${escaped(text)}</${name}>`;

export const xmlDocument = (root: string, inside: string): string =>
  `<${root} xmlns="http://s3.amazonaws.com/doc/2006-03-01/">${inside}</${root}>`;

/** Whether the root element is S3's `Error`. A `DeleteResult` holds such elements too, one for each refused key. */
export const isErrorDocument = (text: string): boolean => /^\s*(<\?xml[^>]*>\s*)?<Error[\s>]/.test(text);
