import { limitDocument } from "./exchange";

/** Text is decoded in pieces this short, so that it stays in the processor's cache and in V8's young heap. */
const DECODED_BYTES = 32_768;

/** Counts a listing's entries as its bytes arrive, and keeps only the rest of the document. */
export class EntryCounter {
  count = 0;
  /** What both of an entry's tags end in. It is quicker to find than `<`, which starts every tag. */
  private readonly tagEnd: string;
  private isInEntry = false;
  private readonly kept: Buffer[] = [];
  private takenBytes = 0;
  /** The last few characters, which may be the start of a tag. */
  private undecided = "";

  constructor(element: string) {
    this.tagEnd = `${element}>`;
  }

  readonly take = (bytes: Buffer, from: number, to: number): void => {
    limitDocument(this.takenBytes);
    this.takenBytes += to - from;
    for (let at = from; at < to; at += DECODED_BYTES) {
      this.scan(this.undecided + bytes.toString("latin1", at, Math.min(to, at + DECODED_BYTES)));
    }
  };

  /** The document without its entries. */
  rest(): string {
    return Buffer.concat([...this.kept, Buffer.from(this.undecided, "latin1")]).toString();
  }

  private scan(text: string): void {
    const { tagEnd } = this;
    let decided = 0;
    // Text cannot hold a `<`, so every match after one is a tag.
    for (let at = text.indexOf(tagEnd); at >= 0; at = text.indexOf(tagEnd, at + tagEnd.length)) {
      const opens = text[at - 1] === "<";
      if (!opens && !(text[at - 1] === "/" && text[at - 2] === "<")) continue;
      this.pass(text, decided, at - (opens ? 1 : 2));
      decided = at + tagEnd.length;
      this.isInEntry = opens;
      if (opens) this.count++;
    }
    const undecidedFrom = Math.max(decided, text.length - tagEnd.length - 1);
    this.pass(text, decided, undecidedFrom);
    this.undecided = text.slice(undecidedFrom);
  }

  private pass(text: string, from: number, to: number): void {
    if (!this.isInEntry && from < to) this.kept.push(Buffer.from(text.slice(from, to), "latin1"));
  }
}
