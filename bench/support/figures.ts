import { markdownTable } from "../../packages/coordinator/src/present/page/tables";

export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each figure's median over a list of results. */
export const medians = (list) =>
  Object.fromEntries(Object.keys(list[0]).map((key) => [key, median(list.map((each) => each[key]))]));

/** Runs the named measurements in turn, round after round, and gives each one's medians. */
export async function alternate(measurements, rounds = ROUNDS) {
  const samples = Object.fromEntries(Object.keys(measurements).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(measurements)) samples[name].push(await measure());
  }
  return Object.fromEntries(Object.entries(samples).map(([name, list]) => [name, medians(list)]));
}

export const whole = (value) => Math.round(value).toLocaleString("en-US");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const verdict = (target, met) => `${target}: ${met ? "met" : "MISSED"}`;
export const printTable = (header, rows) => console.log(`${markdownTable(header, rows)}\n`);
