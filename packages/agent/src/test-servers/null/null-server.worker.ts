// An S3 server that stores nothing and does as little as it can. A bucket named `null-4096` has objects of that size.
import { type AddressInfo, createServer, type Socket } from "node:net";

const filler = Buffer.alloc(2 ** 20);
const headOf = (bytes: number): string => `HTTP/1.1 200 OK\r\nETag: "0"\r\nContent-Length: ${bytes}\r\n\r\n`;
const shortReplies = new Map<number, Buffer>();

function sendObject(socket: Socket, bytes: number): void {
  if (bytes <= filler.length) {
    const reply = shortReplies.get(bytes) ?? Buffer.concat([Buffer.from(headOf(bytes)), filler.subarray(0, bytes)]);
    shortReplies.set(bytes, reply);
    socket.write(reply);
    return;
  }
  const sendFrom = (offset: number): void => {
    if (offset < bytes && socket.writable)
      socket.write(filler.subarray(0, bytes - offset), () => sendFrom(offset + filler.length));
  };
  socket.write(headOf(bytes), () => sendFrom(0));
}

function answer(socket: Socket, head: string): void {
  const bytes = Number(/^\w+ \/null-(\d+)/.exec(head)?.[1] ?? 0);
  if (head.startsWith("GET")) sendObject(socket, bytes);
  else socket.write(headOf(head.startsWith("HEAD") ? bytes : 0));
}

/** Its only client is weft's own, which sends one request at a time and each head in one piece. */
function serve(socket: Socket): void {
  let head = "";
  let unreadBytes = 0;
  socket.on("error", () => {});
  socket.on("data", (bytes: Buffer) => {
    if (unreadBytes === 0) {
      head = bytes.toString("latin1", 0, bytes.indexOf("\r\n\r\n") + 4);
      unreadBytes = head.length + Number(/\ncontent-length: (\d+)/.exec(head)?.[1] ?? 0);
    }
    unreadBytes -= bytes.length;
    if (unreadBytes === 0) answer(socket, head);
  });
}

const server = createServer({ noDelay: true }, serve);
server.listen(0, "127.0.0.1", () => process.send!((server.address() as AddressInfo).port));
process.on("disconnect", () => process.exit());
