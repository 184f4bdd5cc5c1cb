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
/** Probes and scrapes reach these listeners, so their connections never end. */
const OWN_LISTENERS = /^listener\.(admin|stats-health|envoy-admin)\./;

/** Resolves once Envoy may be stopped. An Envoy that cannot be reached has nothing left to drain. */
export async function drain(options: DrainOptions, logger: Logger): Promise<void> {
  await sleep(options.drainDelay);
  try {
    await askAdmin(options.adminSocket, "POST", "/healthcheck/fail");
    logger.info("Envoy is draining");
    await sleep(options.checkDelay);
    for (;;) {
      const open = openConnections(
        await askAdmin(options.adminSocket, "GET", "/stats?filter=downstream_cx_active"),
      );
      logger.info({ open }, "counted Envoy's connections");
      if (open <= options.minOpenConnections) return;
      await sleep(options.checkInterval);
    }
  } catch (cause) {
    logger.warn(
      { socket: options.adminSocket, error: errorMessage(cause) },
      "cannot reach Envoy, so not waiting for it",
    );
  }
}

/** Sums over the listeners that clients use, leaving out the per-worker stats. */
export function openConnections(stats: string): number {
  return stats
    .split("\n")
    .filter((line) => !OWN_LISTENERS.test(line) && !line.includes(".worker_"))
    .reduce(
      (sum, line) => sum + Number(/^listener\..*\.downstream_cx_active: (\d+)$/.exec(line)?.[1] ?? 0),
      0,
    );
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
