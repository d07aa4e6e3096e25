// A server may close an idle connection just as a request is sent on it, so that the two cross. Only such a request is
// resent. A request that the server may have read counts as an error, or a server that drops requests would show no
// errors.

/** No server closes a connection for being idle sooner than this. */
const SHORTEST_IDLE_LIMIT_MS = 500;
/** A close that crossed a request arrives within a round trip. This allows for a busy thread on top of that. */
const SLACK_MS = 100;

/** What is known of a reused connection that ended with no byte of a reply. */
export interface SilentClose {
  /** How long the connection had been idle when the request was written. */
  idleMs: number;
  /** The longest idle time after which a connection to this host still got a reply. */
  survivedIdleMs: number;
  /** From writing the request to the close. */
  afterMs: number;
  roundTripMs: number;
  /** The server's TCP stack rejected bytes of the request, because the socket was closed before they arrived. */
  wasRejected: boolean;
  /** The request went out in one write, so the server cannot have closed halfway through it. */
  wasOneWrite: boolean;
}

export function crossedRequest(close: SilentClose): boolean {
  if (close.afterMs > 2 * close.roundTripMs + SLACK_MS) return false;
  if (close.wasRejected && close.wasOneWrite) return true;
  if (close.idleMs < SHORTEST_IDLE_LIMIT_MS) return false;
  // A firewall that drops an idle connection leaves no proof, so assume it only after an unusually long idle time.
  return close.wasRejected || close.idleMs > 1.5 * close.survivedIdleMs;
}
