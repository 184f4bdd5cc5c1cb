/*
 * The webhook's HTTPS server. It has a thread of its own, so that handshakes, strangers' requests and large bodies never delay
 * Envoy's configuration, and so that it answers in time even while the main thread is busy.
 */
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { parentPort, workerData } from "node:worker_threads";
import type { Endpoint } from "../../config/index.ts";
import {
  type AdmissionRequest,
  type Answer,
  DEADLINE,
  monotonicNow,
  readReview,
  reviewWith,
  UNCHECKED,
} from "./protocol.ts";
import type { FromThread, ToThread } from "./server.ts";

const MIB = 2 ** 20;
/** The API server takes objects of 3 MiB at most, and sends the old one too. */
const MAX_BODY = 7 * MIB;
/** Of the requests that are being read or wait for their answer. */
const MAX_BYTES = 64 * MIB;
const MAX_BYTES_OF_NAMESPACE = 8 * MIB;
/** Most objects are smaller, so they get through while large ones fill the room. Each request counts as at least this. */
const SMALL_BODY = MIB / 16;
const MAX_CONNECTIONS = 1000;
const REQUEST_TIMEOUT = 5000;
/** Longer than the API server keeps an idle connection, so that it never sends on one that we are closing. */
const IDLE_TIMEOUT = 120_000;

const { address, port } = workerData as Endpoint;
const waiting = new Map<number, (answer: Answer) => void>();
const bytesByNamespace = new Map<string, number>();
let [bytes, lastId] = [0, 0];
let pathDigest: Buffer | undefined;

const server = createServer(
  { handshakeTimeout: REQUEST_TIMEOUT, requestTimeout: REQUEST_TIMEOUT, connectionsCheckingInterval: 1000 },
  (request, response) => void serve(request, response).catch(() => reject(response, 400)),
);
server.maxConnections = MAX_CONNECTIONS;
server.keepAliveTimeout = IDLE_TIMEOUT;
server.listen(port, address, () => send({ type: "listening" }));

parentPort?.on("message", (message: ToThread) => {
  if (message.type === "answer") {
    waiting.get(message.id)?.(message.answer);
    waiting.delete(message.id);
    return;
  }
  server.setSecureContext({ cert: message.cert, key: message.key });
  pathDigest = digest(message.path);
});

function send(message: FromThread): void {
  parentPort?.postMessage(message);
}

function digest(path: string): Buffer {
  return createHash("sha256").update(path).digest();
}

async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const deadline = monotonicNow() + DEADLINE;
  // A caller names its own namespace, so only the API server may call. It alone is given the path.
  const [path = ""] = (request.url ?? "").split("?", 1);
  if (!pathDigest || !timingSafeEqual(digest(path), pathDigest)) return reject(response, 404);
  const size = Math.max(Number(request.headers["content-length"] ?? MAX_BODY), SMALL_BODY);
  if (size > MAX_BODY || (size > SMALL_BODY && bytes + size > MAX_BYTES)) {
    send({ type: "unchecked" });
    return reject(response, 413);
  }
  bytes += size;
  try {
    const review = readReview(await text(request));
    if (!review) return reject(response, 400);
    const answer = (given: Answer): void => {
      if (response.headersSent) return;
      response.writeHead(200, { "content-type": "application/json" }).end(reviewWith(review.uid, given));
    };
    const timer = setTimeout(() => answer(UNCHECKED), deadline - monotonicNow());
    answer(await ask(review.request, size, deadline));
    clearTimeout(timer);
  } finally {
    bytes -= size;
  }
}

/** Asks the main thread, unless the namespace has too much waiting there already. */
async function ask(request: AdmissionRequest, size: number, deadline: number): Promise<Answer> {
  const { namespace } = request;
  const count = (change: number): number => {
    const total = (bytesByNamespace.get(namespace) ?? 0) + change;
    if (total > 0) bytesByNamespace.set(namespace, total);
    else bytesByNamespace.delete(namespace);
    return total;
  };
  try {
    if (count(size) > MAX_BYTES_OF_NAMESPACE) {
      send({ type: "unchecked" });
      return UNCHECKED;
    }
    return await new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      send({ type: "request", id: lastId, request, deadline });
    });
  } finally {
    count(-size);
  }
}

function reject(response: ServerResponse, status: number): void {
  if (!response.headersSent) response.writeHead(status, { connection: "close" }).end();
}
