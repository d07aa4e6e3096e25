import querystring from "node:querystring";

const PLAIN_PATH = /^[\w.~/-]*$/;

/** Percent-encodes all but the unreserved characters, as SigV4 asks. */
export const encodeComponent = (text: string): string =>
  encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);

export const encodeKey = (key: string): string =>
  PLAIN_PATH.test(key) ? key : encodeComponent(key).replaceAll("%2F", "/");

export type Query = Record<string, string | undefined>;

/** Encoded and sorted, so that one string serves both the request line and the signature. */
export const canonicalQuery = (query: Query): string =>
  Object.entries(query)
    .flatMap(([name, value]) => (value === undefined ? [] : [[encodeComponent(name), encodeComponent(value)] as const]))
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([name, value]) => `${name}=${value}`)
    .join("&");

/** `encoding-type=url` uses form encoding. Decoding is lenient, so a key that is not UTF-8 cannot fail a listing. */
export const decodeListedKey = (key: string): string =>
  /[%+]/.test(key) ? querystring.unescape(key.replaceAll("+", " ")) : key;
