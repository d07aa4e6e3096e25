import { messageOf, UsageError } from "@weft/shared/base/errors";
import { XMLParser, XMLValidator } from "fast-xml-parser";

const MAX_DEPTH = 32;

export interface XmlElement {
  name: string;
  attributes: Map<string, string>;
  children: XmlElement[];
  /** `file:line`, for messages. */
  place: string;
}

type ParsedNode = Record<string | symbol, unknown>;

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  ignoreDeclaration: true,
  ignorePiTags: true,
  removeNSPrefix: true,
  captureMetaData: true,
  // The library decodes character references such as &#43; only with this.
  htmlEntities: true,
  maxNestedTags: MAX_DEPTH,
});
const POSITION = XMLParser.getMetaDataSymbol() as unknown as symbol;

/** Gives the line of each offset in one pass, since elements come in the text's order. */
function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let counted = 0;
  return (offset) => {
    for (; counted < offset; counted++) if (text[counted] === "\n") line++;
    return line;
  };
}

function parseNodes(text: string, path: string): ParsedNode[] {
  const verdict = XMLValidator.validate(text);
  if (verdict !== true) {
    const { code, line, msg } = verdict.err;
    // The library quotes a broken attribute, which may be the one that holds the secret key.
    const cause = code === "InvalidAttr" ? 'Write each attribute once, as name="value".' : msg;
    throw new UsageError(`${path}:${line}: this is not well-formed XML. ${cause}`);
  }
  try {
    return parser.parse(text);
  } catch (error) {
    throw new UsageError(`${path} cannot be read as XML: ${messageOf(error)}`);
  }
}

/** A document's top-level elements. Text and comments are dropped, and declared entities are refused. */
export function parseXml(source: string, path: string): XmlElement[] {
  const text = source.replace(/\r\n?/g, "\n");
  if (/<!ENTITY/i.test(text)) {
    throw new UsageError(`${path} declares an XML entity. weft expands none: write its value in its place.`);
  }
  const declaration = text.search(/\S/);
  // Pasted files often have blank lines before the declaration, which strict XML forbids.
  const document = text.slice(declaration).replace(/^<\?xml[^>]*>|^/, (head) => head + text.slice(0, declaration));
  const lineAt = lineCounter(document);
  const elementsOf = (nodes: ParsedNode[]): XmlElement[] =>
    nodes.flatMap((node) => {
      const name = Object.keys(node).find((key) => key !== ":@");
      if (name === undefined || !Array.isArray(node[name])) return [];
      const place = `${path}:${lineAt((node[POSITION] as { startIndex: number }).startIndex)}`;
      const attributes = new Map(Object.entries((node[":@"] ?? {}) as Record<string, string>));
      return [{ name, attributes, place, children: elementsOf(node[name]) }];
    });
  return elementsOf(parseNodes(document, path));
}
