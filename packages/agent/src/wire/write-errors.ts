import type { Duplex } from "node:stream";

/**
 * Node destroys a socket when a write fails, and with it a reply that has arrived but was not yet read. A server that
 * refuses an upload early and closes causes just that. After this call the first such error goes to `onError` instead, and
 * the socket is read to its end.
 */
export function keepReadingAfterWriteError(socket: Duplex, onError: (error: Error) => void): void {
  const { _write: write, _writev: writeMany } = socket;
  let hasFailed = false;
  const diverted = (done: (error?: Error | null) => void) => (error?: NodeJS.ErrnoException | null) => {
    if (error?.code !== "EPIPE" && error?.code !== "ECONNRESET") return done(error);
    if (!hasFailed) onError(error);
    hasFailed = true;
    done();
  };
  socket._write = (chunk, encoding, done) => write.call(socket, chunk, encoding, diverted(done));
  socket._writev = (chunks, done) => writeMany!.call(socket, chunks, diverted(done));
}
