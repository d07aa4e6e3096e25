import { Scrubber } from "@weft/shared/base/scrubber";

/** Variables that hold a secret whether or not this run uses them. */
const SECRET_VARIABLE = /^(WEFT|WARP|AWS|MINIO)_\w*(SECRET_KEY|SECRET_ACCESS_KEY|TOKEN|PASSWORD)$/;

/** Knows every secret that this process has seen. Everything that is printed or saved passes through it. */
export const secrets: Scrubber = new Scrubber().add(
  ...Object.entries(process.env).flatMap(([name, value]) => (SECRET_VARIABLE.test(name) ? value : [])),
);
