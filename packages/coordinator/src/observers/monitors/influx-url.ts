import { UsageError } from "@weft/shared/base/errors";
import { secrets } from "../../output/secrets";

export interface InfluxTarget {
  /** The write route with its query. It holds no secret. */
  writeUrl: string;
  token: string;
  tags: [string, string][];
}

const OWN_TAGS = ["op", "endpoint", "warp_id"];

/** The text holds a token, so no message repeats it. */
const refusal = (problem: string): UsageError =>
  new UsageError(`The InfluxDB URL ${problem}. Write http(s)://TOKEN@HOST:PORT/BUCKET/ORG?tag=value.`);

export function parseInfluxUrl(text: string): InfluxTarget {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) throw refusal("is not an HTTP address");
  // A token with an unescaped `/`, `?` or `#` ends the host early, so its first part would be sent to DNS.
  if (/@/.test(url.pathname + url.hash) || (!url.username && /@.*\//.test(url.search))) {
    throw refusal("has a /, ? or # before its @ (in a token these are %2F, %3F and %23)");
  }
  const [bucket, org, ...extra] = url.pathname.split("/").filter(Boolean).map(decode);
  if (!bucket) throw refusal("names no bucket");
  if (extra.length > 0) throw refusal("has more in its path than a bucket and an organisation");
  // InfluxDB 1.8 takes `user:password` as a token.
  const token = decode(url.password ? `${url.username}:${url.password}` : url.username);
  if (!/^[\x20-\x7e]*$/.test(token)) throw refusal("has a token that is not printable ASCII");
  secrets.add(token, decode(url.password));
  const tags = [...new Map(url.searchParams)];
  if (tags.some(([name, value]) => !name || !value)) throw refusal("has a tag without a name or a value");
  if (tags.some(([name]) => OWN_TAGS.includes(name))) throw refusal(`sets one of weft's tags (${OWN_TAGS.join(", ")})`);
  const query = new URLSearchParams({ bucket, org: org ?? "", precision: "ns" });
  return { writeUrl: `${url.origin}/api/v2/write?${query}`, token, tags };
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw refusal("has a % that starts no escape (a percent sign is %25)");
  }
}
