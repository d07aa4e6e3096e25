import { UsageError } from "../base/errors";

export interface Address {
  scheme?: string;
  /** In lower case, and IPv6 without brackets. */
  host: string;
  port?: number;
}

const ADDRESS = /^(?:([a-z]+):\/\/)?(?:\[([0-9a-f:.]+(?:%[\w.-]+)?)\]|([\w.-]{1,253}))(?::(\d+))?\/?$/i;
const isIpv6 = (text: string): boolean =>
  /^[0-9a-f:.]+(%[\w.-]+)?$/i.test(text) && URL.canParse(`http://[${text.split("%")[0]}]`);

function hintFor(text: string): string {
  if (/[^/]\/[^/]/.test(text)) return "Leave out the path; a bucket goes in --bucket.";
  if (/\s/.test(text)) return "Separate hosts by commas, or in a file by lines.";
  return "Write HOST or HOST:PORT, and an IPv6 address as [::1]:9000.";
}

/** Reads `[scheme://]host[:port]`. An IPv6 address needs brackets only before a port. */
export function parseAddress(text: string): Address {
  if (isIpv6(text)) return { host: text.toLowerCase() };
  if (text.includes("@")) throw new UsageError("A host cannot hold a login. Give keys by their own flags.");
  const [, scheme, ipv6, name, port] = ADDRESS.exec(text) ?? [];
  const host = ipv6 !== undefined && isIpv6(ipv6) ? ipv6 : name;
  if (host === undefined) throw new UsageError(`"${text.slice(0, 300)}" is not a host. ${hintFor(text)}`);
  if (port !== undefined && !(Number(port) >= 1 && Number(port) <= 65_535)) {
    throw new UsageError(`The port of "${text}" must be from 1 to 65535.`);
  }
  return {
    scheme: scheme?.toLowerCase(),
    host: host.toLowerCase(),
    port: port === undefined ? undefined : Number(port),
  };
}

export const bracketed = (host: string): string => (host.includes(":") ? `[${host}]` : host);
