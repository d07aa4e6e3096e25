import { UsageError } from "@weft/shared/base/errors";
import { asFolder } from "@weft/shared/plan/object-keys";
import { type FlagValues, textFlag, valueFlag } from "../../flags/flag";
import { bucketFlags } from "../../storage/target/flags";

function parseDestination(text: string): Destination {
  if (/^[^@]*:\/\/[^/]*:[^@]*@/.test(text))
    throw new UsageError("It cannot hold a login. Use --upload.access-key and --upload.secret-key.");
  const [, bucket, prefix] = /^s3:\/\/([^/]+)\/?(.*)$/is.exec(text.trim()) ?? [];
  if (bucket === undefined) throw new UsageError(`"${text}" is not of the form s3://BUCKET/PREFIX.`);
  return { bucket: bucketFlags.bucket.read([bucket]), folder: asFolder(prefix!) };
}

export const resultUploadFlags = {
  upload: valueFlag("s3://BUCKET/PREFIX", parseDestination, {
    help: "Store the run file and the report there when the run ends. The bucket is created if missing.",
  }),
  "upload.host": textFlag("URL", {
    help: "Store them on this server, such as https://archive:9000, instead of the one under test.",
    env: ["WEFT_UPLOAD_HOST"],
  }),
  "upload.access-key": textFlag("KEY", {
    help: "The access key for --upload.host.",
    env: ["WEFT_UPLOAD_ACCESS_KEY"],
    secret: "here",
  }),
  "upload.secret-key": textFlag("KEY", {
    help: "The secret key for --upload.host.",
    env: ["WEFT_UPLOAD_SECRET_KEY"],
    secret: true,
  }),
};
export type ResultUploadFlags = FlagValues<typeof resultUploadFlags>;

export interface Destination {
  bucket: string;
  folder: string;
}
