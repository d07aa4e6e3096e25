import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { messageOf, UsageError, WeftError } from "@weft/shared/base/errors";
import { bracketed, parseAddress } from "@weft/shared/plan/host-address";
import { asFolder } from "@weft/shared/plan/object-keys";
import type { Endpoint, Target } from "@weft/shared/plan/target";
import { getProxyForUrl } from "proxy-from-env";
import { readHostList } from "../../flags/text-file";

/** As in Go programs, a proxy is never used to reach this machine. */
const isLoopback = (host: string): boolean => host === "localhost" || host === "::1" || /^127(\.\d+){3}$/.test(host);

function proxyFor(host: string, port: number, tls: boolean): string | undefined {
  const proxy = isLoopback(host) ? "" : getProxyForUrl(`${tls ? "https" : "http"}://${bracketed(host)}:${port}`);
  if (proxy === "") return undefined;
  const url = URL.parse(proxy);
  // A password with a slash would end the host early, and its start would go to DNS.
  if (url && /@/.test(url.pathname + url.search + url.hash)) {
    throw new UsageError("The proxy's login has a /, ? or # in it. Write these as %2F, %3F and %23.");
  }
  if (url && /^https?:$/.test(url.protocol)) return proxy;
  throw new UsageError(
    `The proxy variables name no HTTP proxy for ${host}. Use an http:// URL, or list it in NO_PROXY.`,
  );
}

function endpointOf(text: string, tls: boolean): Endpoint {
  const { scheme, host, port = tls ? 443 : 80 } = parseAddress(text);
  if (scheme === "https" && !tls) throw new UsageError(`The host ${text} needs --tls.`);
  if (scheme === "http" && tls)
    throw new UsageError(`The host ${text} is plain HTTP, but --tls is set. Drop one of them.`);
  if (scheme !== undefined && !/^https?$/.test(scheme)) {
    throw new UsageError(`The host ${text} must be http or https. A bucket goes in --bucket.`);
  }
  const proxy = proxyFor(host, port, tls);
  return proxy === undefined ? { host, port } : { host, port, proxy };
}

export const endpointsOf = (hosts: string, tls: boolean): Endpoint[] =>
  readHostList(hosts).map((host) => endpointOf(host, tls));

/** One endpoint for each address of a name. */
export async function resolveEndpoint(endpoint: Endpoint): Promise<Endpoint[]> {
  if (isIP(endpoint.host)) return [endpoint];
  const found = await lookup(endpoint.host, { all: true }).catch((error) => {
    throw new WeftError("dns", `Cannot resolve ${endpoint.host} (${messageOf(error)}). Check --host.`);
  });
  return [...new Set(found.map(({ address }) => address))].map((address) => ({ ...endpoint, address }));
}

/** Where anonymous downloads go: keys are appended to the URL's path. */
export function publicBaseOf(text: string): NonNullable<Target["publicBase"]> {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.username) {
    throw new UsageError("The public URL must look like https://HOST/PATH, with no login or query.");
  }
  const tls = url.protocol === "https:";
  return { endpoint: endpointOf(url.host, tls), tls, path: asFolder(url.pathname) };
}
