/* Serves one unary gRPC method. @grpc/grpc-js buffers any number of half-received requests, so a flood would exhaust the memory. */
import { createServer, type Http2Server, constants as http2, type ServerHttp2Stream } from "node:http2";

/** A flag for compression, and the message's length. */
const PREFIX = 5;
const MAX_MESSAGE = 1024 * 1024;
/** Up to this size a request comes in one frame, and is never refused for want of room. */
const SMALL = 16 * 1024;
const ROOM_FOR_LARGE = 16 * 1024 * 1024;

/** It must not keep the request while it waits. If it fails, the stream is reset. */
type Handler = (request: Buffer) => Promise<Buffer>;

export function unaryServer(handle: Handler): Http2Server {
  const room = { free: ROOM_FOR_LARGE };
  // With windows this wide, Envoy sends each request whole before the next.
  return createServer({ settings: { initialWindowSize: MAX_MESSAGE }, maxSessionMemory: 32 })
    .on("session", (session) => session.setLocalWindowSize(2 ** 31 - 1))
    .on("stream", (stream) => serve(stream, handle, room));
}

function serve(stream: ServerHttp2Stream, handle: Handler, room: { free: number }): void {
  const chunks: Buffer[] = [];
  let [size, reserved] = [0, 0];
  const release = (): void => {
    room.free += reserved;
    [chunks.length, reserved] = [0, 0];
  };
  const reset = (): void => {
    release();
    stream.close(http2.NGHTTP2_CANCEL);
  };
  stream.on("error", () => {}).on("close", release);
  stream.on("data", (chunk: Buffer) => {
    if (stream.closed) return;
    size += chunk.length;
    const needed = size > SMALL ? size - reserved : 0;
    if (size > MAX_MESSAGE || needed > room.free) return reset();
    room.free -= needed;
    reserved += needed;
    chunks.push(chunk);
  });
  stream.on("end", () => {
    if (stream.closed) return;
    const response = handle(Buffer.concat(chunks).subarray(PREFIX));
    release();
    response.then((message) => respond(stream, message)).catch(reset);
  });
}

function respond(stream: ServerHttp2Stream, message: Buffer): void {
  const prefix = Buffer.alloc(PREFIX);
  prefix.writeUInt32BE(message.length, 1);
  stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
  stream.end(Buffer.concat([prefix, message]));
}
