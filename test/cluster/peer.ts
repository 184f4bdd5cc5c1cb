import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Cluster } from "./cluster.ts";
import { freePort, Program } from "./process.ts";
import { GATEWAY } from "./sandbox.ts";

/** A Contour binary. It keeps its ports over a restart. */
export class Peer {
  readonly xdsPort = freePort();
  readonly httpPort = freePort();
  program: Program;

  constructor(
    private readonly cluster: Cluster,
    readonly path: string,
    private readonly config: object = {},
    private readonly moreFlags: readonly string[] = [],
  ) {}

  launch(): void {
    const configPath = join(this.cluster.folder, "contour.yaml");
    writeFileSync(configPath, JSON.stringify(this.config));
    const flags = {
      "config-path": configPath,
      kubeconfig: this.cluster.apiServer.kubeconfig(),
      "xds-address": GATEWAY,
      "xds-port": this.xdsPort,
      "http-port": this.httpPort,
      "health-port": this.httpPort,
      "debug-http-port": freePort(),
      "envoy-http-access-log": "/dev/null",
      "envoy-https-access-log": "/dev/null",
      // Its own throttle would flatter us.
      "kubernetes-client-qps": 1000,
      "kubernetes-client-burst": 2000,
    };
    this.program = new Program("contour", [
      this.path,
      "serve",
      "--insecure",
      "--disable-leader-election",
      ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      ...this.moreFlags,
    ]);
  }

  async start(): Promise<this> {
    this.launch();
    await this.program.until(async () => (await fetch(`http://127.0.0.1:${this.httpPort}/healthz`)).ok);
    return this;
  }
}
