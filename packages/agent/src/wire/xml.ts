import { XMLParser } from "fast-xml-parser";

// `htmlEntities` is what turns on numeric references, which Go's servers write for quotes.
const parser = new XMLParser({ parseTagValue: false, trimValues: false, htmlEntities: true });

/** The text of the first element of that name. Replies are searched, not parsed: a parser would cost more than the request. */
export function elementText(document: string, name: string): string | undefined {
  const start = document.indexOf(`<${name}>`);
  const end = start < 0 ? -1 : document.indexOf("<", start + 1);
  if (end < 0) return undefined;
  const text = document.slice(start + name.length + 2, end);
  return text.includes("&") ? parser.parse(`<text>${text}</text>`).text : text;
}

/** Text cannot hold a `<`, so every match is an element. */
export function countElements(document: string, name: string): number {
  const tag = `<${name}>`;
  let count = 0;
  for (let at = document.indexOf(tag); at >= 0; at = document.indexOf(tag, at + tag.length)) count++;
  return count;
}

/** Line breaks are escaped too, or the server would normalise them and name another key. */
export const element = (name: string, text: string): string =>
  `<${name}>${text.replace(/[<>&\r\n\t\u0085\u2028]/g, (char) => `&#${char.charCodeAt(0)};`)}</${name}>`;

export const xmlDocument = (root: string, inside: string): string =>
  `<${root} xmlns="http://s3.amazonaws.com/doc/2006-03-01/">${inside}</${root}>`;
