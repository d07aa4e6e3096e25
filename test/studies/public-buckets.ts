const Bucket = "weft-public";

/** Makes the bucket of examples/suites/garage-vs-minio.yml on both servers, open to anonymous reads. */
export async function publishBucket({ garage, minio }) {
  // A bucket made through Garage's S3 API has a name only for its key, and the web port needs a global one.
  await garage.garage("bucket", "create", Bucket);
  await garage.garage("bucket", "allow", "--read", "--write", "--owner", Bucket, "--key", garage.accessKey);
  await minio.send("CreateBucket", { Bucket });
  await garage.publish(Bucket);
  const Statement = [{ Effect: "Allow", Principal: "*", Action: "s3:GetObject", Resource: `arn:aws:s3:::${Bucket}/*` }];
  await minio.send("PutBucketPolicy", { Bucket, Policy: JSON.stringify({ Version: "2012-10-17", Statement }) });
}

/** The flags and variables that point that suite at these servers. */
export function targetsOn({ garage, minio }) {
  const settings = [
    `garage.host=${garage.host}`,
    `garage.public-url=http://${Bucket}.localhost:${garage.webPort}`,
    `minio.host=${minio.host}`,
    `minio.public-url=${minio.url}/${Bucket}`,
  ];
  return {
    flags: settings.flatMap((setting) => ["--set", setting]),
    env: {
      GARAGE_ACCESS_KEY: garage.accessKey,
      GARAGE_SECRET_KEY: garage.secretKey,
      MINIO_ACCESS_KEY: minio.accessKey,
      MINIO_SECRET_KEY: minio.secretKey,
    },
  };
}
