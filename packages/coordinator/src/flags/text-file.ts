import { closeSync, openSync, readSync } from "node:fs";
import { UsageError } from "@weft/shared/base/errors";
import { formatBytes } from "@weft/shared/base/format";
import { expandHosts } from "@weft/shared/plan/host-ranges";
import { reasonOf } from "../output/terminal";

/** Far above any host list, CA bundle or configuration file. */
const MAX_BYTES = 4 * 2 ** 20;

/** Reads at most `buffer.length` bytes, since a pipe or a device does not tell its size. */
function readStart(path: string, buffer: Buffer): Buffer {
  const file = openSync(path, "r");
  try {
    let length = 0;
    for (let read = 1; read > 0 && length < buffer.length; length += read) {
      read = readSync(file, buffer, length, buffer.length - length, null);
    }
    return buffer.subarray(0, length);
  } finally {
    closeSync(file);
  }
}

/** A small UTF-8 file that the user named, without its byte-order mark. */
export function readTextFile(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readStart(path, Buffer.allocUnsafe(MAX_BYTES + 1));
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${reasonOf(error)}.`);
  }
  if (bytes.length > MAX_BYTES) throw new UsageError(`${path} is larger than the limit of ${formatBytes(MAX_BYTES)}.`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`${path} is not UTF-8 text. Save it with the encoding UTF-8.`);
  }
}

const withoutComments = (text: string): string[] => text.split(/[\r\n]+/).map((line) => line.replace(/#.*/, ""));

/** The hosts of a flag's value: a list of hosts and patterns, or `file:PATH` with one on each line. */
export function readHostList(text: string): string[] {
  const path = /^file:(.*)/s.exec(text)?.[1];
  const hosts = expandHosts(path === undefined ? text : withoutComments(readTextFile(path)).join(","));
  if (hosts.length === 0) throw new UsageError(`${path ?? "The list"} names no host.`);
  return hosts;
}
