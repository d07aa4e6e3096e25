import { REDACTED } from "./format";

/** A secret this long never occurs in text by chance. A shorter one, such as `benchmark`, may also name a bucket. */
const UNIQUE_LENGTH = 16;
/** A secret shorter than this is redacted only where it is a whole word. */
const WORD_LENGTH = 8;

const hex = (char: string, digits: number): string => char.charCodeAt(0).toString(16).padStart(digits, "0");
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

/** The encodings of a secret in URLs, JSON, XML and shells. */
function formsOf(secret: string): string[] {
  const url = encodeURIComponent(secret.toWellFormed());
  const json = JSON.stringify(secret).slice(1, -1);
  return [
    secret,
    url,
    url.replace(/[!'()*]/g, (char) => `%${hex(char, 2).toUpperCase()}`),
    url.replace(/%../g, (code) => code.toLowerCase()),
    new URLSearchParams({ "": secret }).toString().slice(1),
    json,
    json.replaceAll("/", "\\/"),
    json.replace(/[<>&]/g, (char) => `\\u${hex(char, 4)}`),
    secret.replace(/[&<>"']/g, (char) => ENTITIES[char]!),
    secret.replace(/[&<>]/g, (char) => ENTITIES[char]!).replace(/["']/g, (char) => `&#${char.charCodeAt(0)};`),
    secret.replaceAll("'", "'\\''"),
  ];
}

const URL_PASSWORD = /(:\/\/[^\s/:@]{0,256}:)[^\s/@]{1,1024}@/g;

function withoutWord(text: string, word: string): string {
  const isLetter = (at: number): boolean => /[A-Za-z0-9]/.test(text[at] ?? "");
  return text.replaceAll(word, (_, at: number) => (isLetter(at - 1) || isLetter(at + word.length) ? word : REDACTED));
}

/** Holds a run's secrets, and redacts them from text. */
export class Scrubber {
  /** Maps each form to its secret's length. Longest first, so that a secret containing another is fully redacted. */
  private forms = new Map<string, number>();

  add(...secrets: (string | undefined)[]): this {
    for (const secret of secrets.flatMap((text) => text?.trim() || [])) {
      if (this.forms.has(secret)) continue;
      const forms = formsOf(secret).map((form) => [form, secret.length] as const);
      this.forms = new Map([...this.forms, ...forms].sort(([a], [b]) => b.length - a.length));
    }
    return this;
  }

  /** For text that weft wrote. Redacts only long secrets, so that names and figures stay intact. */
  own(text: string): string {
    let clean = text;
    for (const [form, length] of this.forms) if (length >= UNIQUE_LENGTH) clean = clean.replaceAll(form, REDACTED);
    return clean;
  }

  /** For text from a server, a library or the user. Also redacts short secrets and any URL's password. */
  quoted(text: string): string {
    let clean = text;
    for (const [form, length] of this.forms) {
      clean = length >= WORD_LENGTH ? clean.replaceAll(form, REDACTED) : withoutWord(clean, form);
    }
    return clean.replace(URL_PASSWORD, `$1${REDACTED}@`);
  }

  /** Names and values that the user gave, such as labels. */
  quotedPairs(pairs: Record<string, string>): Record<string, string> {
    return Object.fromEntries(Object.entries(pairs).map(([name, value]) => [this.own(name), this.quoted(value)]));
  }
}
