// `@weft/agent/planning`: what the agents will make of a plan, so that the coordinator can know it beforehand.

export { ComputedSet } from "../workload/keys/computed";
export { checkOperations, operationsOf } from "../workload/operations/registry";
export { Layout } from "./layout";
