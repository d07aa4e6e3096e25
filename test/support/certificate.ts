import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A self-signed certificate for loopback, written under the names that MinIO looks for. It is its own CA. */
export function makeCertificate(directory, names = "IP:127.0.0.1,IP:::1,DNS:localhost") {
  const [certFile, keyFile] = [join(directory, "public.crt"), join(directory, "private.key")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=weft-test";
  const files = ["-addext", `subjectAltName=${names}`, "-out", certFile, "-keyout", keyFile];
  execFileSync("openssl", [...request.split(" "), ...files], { stdio: "pipe" });
  return { certFile, cert: readFileSync(certFile, "utf8"), key: readFileSync(keyFile, "utf8") };
}
