/** For each run, what its clients are called in the merge. A name that an earlier run has gets this run's number. */
export function uniqueNames(namesByRun: Iterable<string>[]): Map<string, string>[] {
  const taken = new Set<string>();
  return namesByRun.map((names, run) => {
    const renamed = new Map<string, string>();
    for (const name of names) {
      let unique = name || `run-${run + 1}`;
      while (taken.has(unique)) unique += `/${run + 1}`;
      taken.add(unique);
      renamed.set(name, unique);
    }
    return renamed;
  });
}
