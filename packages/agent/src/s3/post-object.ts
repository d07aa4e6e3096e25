import type { Content } from "../payload/content";
import type { Attempt } from "../wire/attempt";
import type { Exchange } from "../wire/exchange";
import { formRequest } from "../wire/post-form";
import { element } from "../wire/xml";
import type { Located } from "./api";
import type { WireApi } from "./wire-api";

/** Uploads by an HTML form, whose fields stand for a PUT's headers. */
export async function postObject(
  wire: WireApi,
  attempt: Attempt,
  { bucket, key }: Located,
  content: Content,
  extraFields?: Record<string, string>,
): Promise<Exchange> {
  const { "x-amz-tagging": tagging, ...fields } = {
    ...wire.writeHeaders,
    ...(await wire.integrityHeaders(content, wire.checksum)),
  };
  if (tagging) {
    const tags = [...new URLSearchParams(tagging)].map(
      ([name, value]) => `<Tag>${element("Key", name)}${element("Value", value)}</Tag>`,
    );
    fields.tagging = `<Tagging><TagSet>${tags.join("")}</TagSet></Tagging>`;
  }
  const { client } = wire;
  return client.send(
    attempt,
    formRequest({ bucket, key, content, fields, extraFields }, client.signing, client.epochMs()),
  );
}
