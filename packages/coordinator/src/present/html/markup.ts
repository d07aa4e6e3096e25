/** HTML that is safe to put into a page. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | undefined | false | Part[];

const escapeText = (text: string): string => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

function textOf(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(textOf).join("");
  return part === undefined || part === false ? "" : escapeText(String(part));
}

/** A template whose values are escaped unless they are markup already. Attribute values must be quoted. */
export const html = (literals: TemplateStringsArray, ...parts: Part[]): Markup =>
  new Markup(literals.map((literal, index) => literal + textOf(parts[index])).join(""));

/** Data for the page's script. With no `<` in it, nothing can end the element. */
export const jsonElement = (value: unknown, replacer: (key: string, value: unknown) => unknown): Markup =>
  new Markup(`<script type="application/json">${JSON.stringify(value, replacer).replaceAll("<", "\\u003c")}</script>`);
