import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { Header } from "tar/header";
import { Pax } from "tar/pax";
import { ZipFile } from "yazl";
import { bufferContent, type Content, joined, piecesOf } from "./content";

export interface Member {
  name: string;
  content: Content;
}

const TAR_BLOCK_BYTES = 512;
const zeros = (size: number): Content => ({ size, read: (_offset, length, into, at) => into.fill(0, at, at + length) });

function tarHeader({ name, content }: Member): Content {
  const block = Buffer.alloc(TAR_BLOCK_BYTES);
  const header = new Header({ path: name, size: content.size, type: "File", mode: 0o644, mtime: new Date() });
  // A long or non-ASCII name needs an extended header. If truncated, it would become a key unknown to cleanup.
  const needsPax = header.encode(block);
  return bufferContent(needsPax ? Buffer.concat([new Pax({ path: name, size: content.size }).encode(), block]) : block);
}

/** Only the headers are kept in memory. The members' bytes are generated as they are sent. */
export const tarOf = (members: Member[]): Content =>
  joined([
    ...members.flatMap((member) => [
      tarHeader(member),
      member.content,
      zeros(-member.content.size & (TAR_BLOCK_BYTES - 1)),
    ]),
    zeros(2 * TAR_BLOCK_BYTES),
  ]);

/** An uncompressed zip archive, held in memory. */
export async function zipOf(members: Member[]): Promise<Content> {
  const zip = new ZipFile();
  for (const { name, content } of members) {
    zip.addReadStreamLazy(name, { compress: false, size: content.size }, (open) =>
      open(null, Readable.from(piecesOf(content))),
    );
  }
  zip.end();
  return bufferContent(await buffer(zip.outputStream));
}
