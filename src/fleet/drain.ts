/* Drains Envoy: it fails its readiness probe, asks clients to close, and is kept alive until they have. */
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage, type Logger } from "../telemetry/index.ts";

/** Durations are in milliseconds. */
export interface DrainOptions {
  readonly adminSocket: string;
  readonly drainDelay: number;
  readonly checkDelay: number;
  readonly checkInterval: number;
  readonly minOpenConnections: number;
}

const ATTEMPTS = 4;
const ADMIN_TIMEOUT = 5000;
const LOG_INTERVAL = 5000;
/** Probes and scrapes reach these listeners, so their connections never end. */
const OWN_LISTENERS = /^listener\.(admin|stats-health|envoy-admin)\./;
const ACCEPTED = String.raw`^listener\..*\.downstream_cx_active`;
const FORWARDED = String.raw`^cluster\.tls_shards/.*\.upstream_cx_active`;
const UNSENT_BYTES = String.raw`^tcp\..*_shards\.downstream_cx_tx_bytes_buffered`;
const STATS = [ACCEPTED, FORWARDED, UNSENT_BYTES].join("|");

/** Resolves once Envoy may be stopped. An Envoy that cannot be reached has nothing left to drain. */
export async function drain(options: DrainOptions, logger: Logger): Promise<void> {
  if (options.drainDelay > 0) {
    logger.info(
      { seconds: options.drainDelay / 1000 },
      "Envoy is stopping, and serves as usual until it drains",
    );
    await sleep(options.drainDelay);
  }
  try {
    await askAdmin(options.adminSocket, "POST", "/healthcheck/fail");
    logger.info("Envoy is draining");
    await sleep(options.checkDelay);
    await untilConnectionsClose(options, logger);
    logger.info("Envoy has drained");
  } catch (cause) {
    logger.warn(
      { socket: options.adminSocket, error: errorMessage(cause) },
      "cannot reach Envoy, so not waiting for it",
    );
  }
}

async function untilConnectionsClose(options: DrainOptions, logger: Logger): Promise<void> {
  for (let loggedAt = 0; ; await sleep(options.checkInterval)) {
    const stats = await askAdmin(options.adminSocket, "GET", `/stats?filter=${encodeURIComponent(STATS)}`);
    const open = openConnections(stats);
    if (open <= options.minOpenConnections) return;
    if (Date.now() - loggedAt < LOG_INTERVAL) continue;
    logger.info({ open }, "waiting for Envoy's connections to close");
    loggedAt = Date.now();
  }
}

/**
 * Sums over the listeners that clients use, leaving out the per-worker stats. With TLS shards a connection passes several
 * listeners, and counts only in the last, which closes it. What that one has sent may still be on its way through the others.
 */
export function openConnections(stats: string): number {
  const lines = stats.split("\n").filter((line) => !OWN_LISTENERS.test(line) && !line.includes(".worker_"));
  const sumOf = (name: string): number => {
    const pattern = new RegExp(`${name}: (\\d+)$`);
    return lines.reduce((sum, line) => sum + Number(pattern.exec(line)?.[1] ?? 0), 0);
  };
  return Math.max(sumOf(ACCEPTED) - sumOf(FORWARDED), Math.min(sumOf(UNSENT_BYTES), 1));
}

async function askAdmin(socketPath: string, method: string, path: string): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await new Promise((resolve, reject) => {
        const options = {
          socketPath,
          method,
          path,
          agent: false,
          signal: AbortSignal.timeout(ADMIN_TIMEOUT),
        };
        request(options, (response) => resolve(text(response)))
          .on("error", reject)
          .end();
      });
    } catch (cause) {
      if (attempt === ATTEMPTS) throw cause;
      await sleep(200 * attempt);
    }
  }
}
