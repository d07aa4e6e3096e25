import { UsageError } from "@weft/shared/errors";
import { didYouMean } from "../cli/nearest";

const ACTION = /\{\{([^{}\n]*)\}\}/g;

/** Fills in `{{.Name}}`, the one form of Go's templates that configuration files use. */
export function fillTemplate(text: string, variables: ReadonlyMap<string, string>, where: string): string {
  return text.replace(ACTION, (action, inner: string) => {
    const name = /^-?\s*\.([\p{L}_][\p{L}\d_]*)\s*-?$/u.exec(inner)?.[1];
    if (name === undefined) throw new UsageError(`${where}: ${action} is not supported. Only {{.Name}} is filled in.`);
    const value = variables.get(name);
    if (value !== undefined) return value;
    throw new UsageError(
      `${where}: ${action} has no value. Give -var ${name}=VALUE.${didYouMean(name, variables.keys())}`,
    );
  });
}
