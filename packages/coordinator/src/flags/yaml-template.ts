import { didYouMean } from "./nearest";
import { readYaml, type YamlValue, yamlError } from "./yaml";

const ACTION = /\{\{([^{}\n]*)\}\}/g;
const VARIABLE = /^-?\s*\.([\p{L}_][\p{L}\d_]*)\s*-?$/u;
/** Private-use characters, which YAML takes as plain text. */
const MARKED_NAME = /\uE000([^\uE000\uE001]*)\uE001/g;

function markVariables(text: string, fileName: string, isTemplate: boolean): string {
  const lines = text.split("\n").map((line, index) =>
    line.replace(ACTION, (action, inner: string, column: number) => {
      const name = VARIABLE.exec(inner)?.[1];
      if (name !== undefined) return `\uE000${name}\uE001`;
      if (!isTemplate || /(^|\s)#/.test(line.slice(0, column))) return action;
      throw yamlError(
        { where: `${fileName}:${index + 1}` },
        `${action} is not supported. Only {{.Name}} is filled in.`,
      );
    }),
  );
  return lines.join("\n");
}

/**
 * Reads YAML with `{{.Name}}` in it, the one form of Go's templates that configuration files use. Variables are filled
 * in after parsing, so a value with quotes or a colon stays one value.
 */
export function readYamlTemplate(text: string, fileName: string, variables: ReadonlyMap<string, string>): YamlValue {
  const fillText = (marked: string, place: YamlValue): string =>
    marked.replace(MARKED_NAME, (_, name: string) => {
      const value = variables.get(name);
      if (value !== undefined) return value;
      throw yamlError(
        place,
        `{{.${name}}} has no value. Give -var ${name}=VALUE.${didYouMean(name, variables.keys())}`,
      );
    });

  function fill(value: YamlValue): YamlValue {
    switch (value.kind) {
      case "empty":
        return value;
      case "text":
        return { ...value, text: fillText(value.text, value) };
      case "list":
        return { ...value, items: value.items.map(fill) };
      case "map":
        return {
          ...value,
          entries: new Map([...value.entries].map(([key, entry]) => [fillText(key, entry), fill(entry)])),
        };
    }
  }
  return fill(readYaml(markVariables(text, fileName, variables.size > 0), fileName));
}
