import fc from "fast-check";

// `npm run fuzz` raises the count and picks a fresh seed.
fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 7761), numRuns: Number(process.env.FUZZ_RUNS ?? 200) });

// No test may reach a cloud metadata address or pick up the developer's own keys and proxies.
for (const name of Object.keys(process.env)) {
  if (/^(AWS|WARP|WEFT)_|^(https?|all|no)_proxy$/i.test(name)) delete process.env[name];
}
process.env.AWS_EC2_METADATA_DISABLED = "true";
