import { UsageError } from "@weft/shared/base/errors";
import type { RunObserver } from "../../run/observer";

export interface ListenAddress {
  host: string;
  /** 0 for any free one. */
  port: number;
}

export const LOOPBACK = "127.0.0.1";

/** `7762`, `:7762`, `host:7762` or `[::1]:7762`. With no host it is loopback. */
export function parseListenAddress(text: string): ListenAddress {
  const match = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i.exec(text.trim());
  const port = Number(match?.[3]);
  if (!match || port > 65_535) {
    throw new UsageError(`"${text}" is not an address to listen on. Write a port, or a host and port: 0.0.0.0:7762.`);
  }
  return { host: match[1] || match[2] || LOOPBACK, port };
}

export interface Monitor extends RunObserver {
  /** Keeps serving after the run has finished and its report is printed. */
  linger?(): Promise<void>;
}
