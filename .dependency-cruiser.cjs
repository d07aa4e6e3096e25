// The layers of each package. A folder may import only those before it. docs/architecture.md says what each is for.
const LAYERS = {
  shared: ["base", "plan", "records", "zstd", "tally", "protocol"],
  agent: ["payload", "s3", "workload", "test-servers", "load", "server"],
  coordinator: ["output", "flags", "results", "present", "storage", "run", "observers", "plans", "studies", "cli"],
};

const anyOf = (names) => `(${names.join("|")})`;
const packages = Object.keys(LAYERS);

const layerRules = Object.entries(LAYERS).flatMap(([name, layers]) => {
  const root = `^packages/${name}/src/`;
  return [
    ...layers.map((layer, at) => ({
      name: `${name}/${layer}-imports-only-earlier-layers`,
      from: { path: `${root}${layer}/` },
      to: { path: root, pathNot: `${root}${anyOf(layers.slice(0, at + 1))}/` },
    })),
    { name: `${name}-has-only-listed-layers`, from: {}, to: { path: root, pathNot: `${root}${anyOf(layers)}/` } },
    {
      name: `${name}-imports-only-earlier-packages`,
      from: { path: root },
      to: { path: "^packages/", pathNot: `^packages/${anyOf(packages.slice(0, packages.indexOf(name) + 1))}/` },
    },
  ];
});

module.exports = {
  forbidden: [
    ...layerRules,
    { name: "no-cycle-of-files", from: {}, to: { circular: true } },
    { name: "no-cycle-of-folders", scope: "folder", from: { path: "^packages/" }, to: { circular: true } },
    { name: "every-import-resolves", from: {}, to: { couldNotResolve: true, path: "^(\\.|@weft/)" } },
  ].map((rule) => ({ severity: "error", ...rule })),
  options: {
    parser: "swc",
    exclude: "\\.test\\.ts$|\\.d\\.ts$|node_modules",
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "default"],
      extensions: [".ts", ".js"],
    },
  },
};
