import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { reportMissing } from "./tools";

const ip = (command) => execFileSync("ip", command.split(" "), { stdio: "pipe" });
const uniqueName = () => `weft-${randomBytes(4).toString("hex")}`;

/** For `describe.skipIf(!canMakeNamespaces())`. Throws under CI if it cannot. */
export function canMakeNamespaces() {
  const name = uniqueName();
  const works = (...args) => spawnSync("ip", ["netns", ...args]).status === 0;
  const can = works("add", name) && works("exec", name, "nft", "list", "ruleset");
  works("delete", name);
  if (!can) reportMissing("network namespaces (Linux, root, iproute2 and nftables)");
  return can;
}

function nodeOf(name, namespace, address) {
  const wrapper = ["ip", "netns", "exec", namespace];
  /** Runs a command inside to its end, and returns its output. */
  const exec = (command, options = {}) =>
    execFileSync("ip", [...wrapper.slice(1), ...command], { encoding: "utf8", stdio: "pipe", ...options });
  return { name, namespace, address, wrapper, exec };
}

/**
 * One namespace per name, on a bridge with no route to the outside. `network.nodes[name]` has its `address`, and a
 * `wrapper` that `startWeft` takes. Inside, each name resolves to its node.
 */
export function createNetwork(names) {
  const hub = uniqueName();
  const nodes = Object.fromEntries(
    names.map((name, index) => [name, nodeOf(name, `${hub}-${name}`, `10.77.0.${index + 1}`)]),
  );
  const hostsFile = ["127.0.0.1 localhost", ...Object.values(nodes).map((node) => `${node.address} ${node.name}`)];

  ip(`netns add ${hub}`);
  ip(`-n ${hub} link add bridge0 up type bridge`);
  for (const [index, { namespace, address }] of Object.values(nodes).entries()) {
    ip(`netns add ${namespace}`);
    ip(`-n ${hub} link add port${index} type veth peer name eth0 netns ${namespace}`);
    ip(`-n ${hub} link set port${index} master bridge0 up`);
    ip(`-n ${namespace} address add ${address}/24 dev eth0`);
    ip(`-n ${namespace} link set eth0 up`);
    ip(`-n ${namespace} link set lo up`);
    // `ip netns exec` mounts this over /etc/hosts.
    mkdirSync(`/etc/netns/${namespace}`, { recursive: true });
    writeFileSync(`/etc/netns/${namespace}/hosts`, `${hostsFile.join("\n")}\n`);
  }

  function destroy() {
    process.off("exit", destroy);
    for (const namespace of [...Object.values(nodes).map((node) => node.namespace), hub]) {
      spawnSync("ip", ["netns", "delete", namespace]);
      rmSync(`/etc/netns/${namespace}`, { recursive: true, force: true });
    }
  }
  process.on("exit", destroy);

  /** Silently drops every packet between two nodes. Returns the function that heals the link. */
  function partition(first, second) {
    const table = `cut_${randomBytes(4).toString("hex")}`;
    // Dropping on arrival only: a drop on the way out would tell the sender.
    const dropFrom = (name) =>
      `table ip ${table} {\n chain input {\n type filter hook input priority 0\n ip saddr ${nodes[name].address} drop\n }\n}`;
    nodes[first].exec(["nft", dropFrom(second)]);
    nodes[second].exec(["nft", dropFrom(first)]);
    return () => {
      for (const name of [first, second]) nodes[name].exec(["nft", `delete table ip ${table}`]);
    };
  }

  return { nodes, partition, destroy };
}
