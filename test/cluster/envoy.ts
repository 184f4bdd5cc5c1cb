import { readFileSync, writeFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import { bulkhead } from "./bulkhead.ts";
import { Program } from "./process.ts";
import { type EnvoyVersion, envoyPath, NEWEST_ENVOY } from "./programs.ts";
import { GATEWAY, inOwnNetwork, plugIn } from "./sandbox.ts";

export interface EnvoyOptions {
  readonly version?: EnvoyVersion;
  readonly bootstrapFlags?: readonly string[];
  readonly editBootstrap?: (bootstrap) => void;
}

export interface Answer {
  /** 0 when the connection or its handshake failed. */
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: string;
  /** The name of the backend that answered. */
  readonly backend?: string;
  /** The common name in the certificate that Envoy showed. */
  readonly certificate?: string;
}

let envoyCount = 0;

/** A real Envoy, in a network namespace of its own, so that several can have the same ports. */
export class Envoy {
  readonly id = `envoy-${++envoyCount}`;
  readonly address = GATEWAY.replace(/\d+$/, String(envoyCount + 1));
  program: Program;
  private readonly adminSocket: string;

  constructor(
    private readonly folder: string,
    private readonly xdsPort: number,
    private readonly options: EnvoyOptions = {},
  ) {
    this.adminSocket = join(folder, `${this.id}.sock`);
  }

  async launch(): Promise<this> {
    const command = [
      envoyPath(this.options.version ?? NEWEST_ENVOY),
      ...[
        "--config-path",
        await this.writeBootstrap(),
        "--service-cluster",
        "local",
        "--service-node",
        this.id,
      ],
      ...["--concurrency", "1", "--disable-hot-restart", "--log-level", "warn"],
    ];
    this.program = new Program(this.id, [...inOwnNetwork(this.address), ...command]);
    await plugIn(this.program.child);
    return this;
  }

  async start(): Promise<this> {
    await this.launch();
    await this.program.until(async () => (await this.admin("/ready")).startsWith("LIVE"));
    return this;
  }

  admin(path: string): Promise<string> {
    return new Promise((resolve, reject) => {
      http
        .get({ socketPath: this.adminSocket, path, agent: false }, (response) => resolve(text(response)))
        .on("error", reject);
    });
  }

  /** The sum of the stats whose names match. */
  async stat(pattern: string): Promise<number> {
    const lines = (await this.admin(`/stats?filter=${encodeURIComponent(pattern)}`)).split("\n");
    return lines.reduce((sum, line) => sum + (Number(line.split(": ")[1]) || 0), 0);
  }

  /** The URL gives the Host, the SNI and the path, which is sent as written. A new connection, unless given an agent. */
  request(url: string, options: https.RequestOptions = {}): Promise<Answer> {
    const [, scheme, authority, path] = /^(https?):\/\/([^/]+)(.*)$/.exec(url) ?? [];
    const target = {
      host: this.address,
      port: scheme === "https" ? 8443 : 8080,
      servername: authority.replace(/\.?(:\d+)?$/, ""),
      rejectUnauthorized: options.ca !== undefined,
      path: path || "/",
      agent: false,
      signal: AbortSignal.timeout(20_000),
      ...options,
      headers: { host: authority, ...options.headers },
    };
    return new Promise((resolve) => {
      const fail = (error: Error): void => resolve({ status: 0, headers: {}, body: error.message });
      const request = (scheme === "https" ? https : http).request(target, (response) =>
        readAnswer(response).then(resolve, fail),
      );
      request.on("error", fail).end();
    });
  }

  /** Who answered: the backend's name for a 200 from one, and else the status. */
  async outcome(url: string, options?: https.RequestOptions): Promise<string | number> {
    const { status, backend } = await this.request(url, options);
    return status === 200 && backend ? backend : status;
  }

  private async writeBootstrap(): Promise<string> {
    const { bootstrapFlags = [], editBootstrap } = this.options;
    const path = join(this.folder, `${this.id}.json`);
    const flags = [
      `--xds-address=${GATEWAY}`,
      `--xds-port=${this.xdsPort}`,
      `--admin-address=${this.adminSocket}`,
    ];
    const { code, stderr } = await bulkhead("bootstrap", path, ...flags, ...bootstrapFlags);
    if (code !== 0) throw new Error(stderr);
    if (editBootstrap) {
      const bootstrap = JSON.parse(readFileSync(path, "utf8"));
      editBootstrap(bootstrap);
      writeFileSync(path, JSON.stringify(bootstrap));
    }
    return path;
  }
}

async function readAnswer(response: http.IncomingMessage): Promise<Answer> {
  const certificate = (response.socket as TLSSocket).getPeerCertificate?.()?.subject?.CN as
    | string
    | undefined;
  const { statusCode: status = 0, headers } = response;
  return {
    status,
    headers,
    certificate,
    backend: headers["x-backend"] as string,
    body: await text(response),
  };
}
