import { readFileSync, writeFileSync } from "node:fs";
import * as http from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { BULKHEAD, bulkhead, run } from "./bulkhead.ts";
import { Gate } from "./gate.ts";
import { freePort, Program } from "./process.ts";
import { DEFAULT_ENVOY, type EnvoyVersion, envoyPath } from "./programs.ts";
import { GATEWAY, inOwnNetwork, plugIn } from "./sandbox.ts";

export interface EnvoyOptions {
  readonly version?: EnvoyVersion;
  /** What it claims as its `--service-cluster`. */
  readonly serviceCluster?: string;
  /** Another controller's program, to write the bootstrap. */
  readonly peer?: string;
  readonly bootstrapFlags?: readonly string[];
  readonly flags?: readonly string[];
  /** Starts `bulkhead envoy sidecar` beside it, for password hashes. */
  readonly sidecar?: boolean;
  readonly editBootstrap?: (bootstrap) => void;
}

let envoyCount = 0;

/** A real Envoy, in a network namespace of its own, so that several can have the same ports. */
export class Envoy extends Gate {
  readonly id = `envoy-${envoyCount}`;
  program: Program;
  sidecar: Program | undefined;
  readonly adminSocket: string;

  constructor(
    private readonly folder: string,
    private readonly xdsPort: number,
    private readonly options: EnvoyOptions = {},
  ) {
    super(GATEWAY.replace(/\d+$/, String(++envoyCount + 1)));
    this.adminSocket = join(folder, `${this.id}.sock`);
  }

  async launch(): Promise<this> {
    const command = [
      envoyPath(this.options.version ?? DEFAULT_ENVOY),
      ...[
        "--config-path",
        await this.writeBootstrap(),
        "--service-cluster",
        this.options.serviceCluster ?? "local",
        "--service-node",
        this.id,
      ],
      ...[
        "--concurrency",
        "1",
        "--disable-hot-restart",
        "--log-level",
        "warn",
        "--file-flush-interval-msec",
        "100",
      ],
      ...(this.options.flags ?? []),
    ];
    this.program = new Program(this.id, [...inOwnNetwork(this.address), ...command]);
    await plugIn(this.program.child);
    return this;
  }

  async start(): Promise<this> {
    await Promise.all([
      this.launch(),
      this.options.sidecar && !this.sidecar?.isRunning && this.startSidecar(),
    ]);
    await this.program.until(async () => (await this.admin("/ready")).startsWith("LIVE"));
    return this;
  }

  /** Returns the address of its shutdown manager. */
  async startSidecar(): Promise<string> {
    const port = freePort();
    const flags = [
      `--admin-address=${this.adminSocket}`,
      `--serve-port=${port}`,
      `--ready-file=${this.adminSocket}.drained`,
    ];
    this.sidecar = new Program(`${this.id}'s sidecar`, [
      process.execPath,
      BULKHEAD,
      "envoy",
      "sidecar",
      ...flags,
    ]);
    const manager = `http://127.0.0.1:${port}`;
    await this.sidecar.until(async () => (await fetch(`${manager}/healthz`)).ok);
    return manager;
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

  private async writeBootstrap(): Promise<string> {
    const { bootstrapFlags = [], editBootstrap, peer } = this.options;
    const path = join(this.folder, `${this.id}.json`);
    const flags = [
      `--xds-address=${GATEWAY}`,
      `--xds-port=${this.xdsPort}`,
      `--admin-address=${this.adminSocket}`,
    ];
    const args = ["bootstrap", path, ...flags, ...bootstrapFlags];
    const { code, stderr } = await (peer ? run(peer, args) : bulkhead(...args));
    if (code !== 0) throw new Error(stderr);
    if (editBootstrap) {
      const bootstrap = JSON.parse(readFileSync(path, "utf8"));
      editBootstrap(bootstrap);
      writeFileSync(path, JSON.stringify(bootstrap));
    }
    return path;
  }
}
