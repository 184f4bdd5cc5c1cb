import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { freePort, Program } from "./process.ts";
import { GATEWAY } from "./sandbox.ts";

/** `BULKHEAD_BIN=../older/dist/cli/main.js` runs the tests on another build. */
export const BULKHEAD =
  process.env.BULKHEAD_BIN ?? fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const FAULTS = fileURLToPath(new URL("./faults/register.mjs", import.meta.url));

/** Replaces a piece of the built code as it loads: to switch a check off, or to plant a bug. */
export interface Fault {
  /** Under dist/. */
  readonly file: string;
  readonly replace: string;
  readonly with: string;
}

export interface ControllerOptions {
  readonly flags?: readonly string[];
  readonly config?: object;
  readonly faults?: readonly Fault[];
  readonly nodeFlags?: readonly string[];
  readonly kubeconfig?: string;
  readonly env?: Record<string, string>;
  /** Without it, `--insecure`. */
  readonly tlsFlags?: readonly string[];
}

/** The `nodeFlags` that `heapMiB` needs. */
export const COLLECTS_ON_SIGNAL = [
  "--expose-gc",
  "--import",
  'data:text/javascript,process.on("SIGUSR2", () => gc())',
];

/** `BULKHEAD_TLS_SHARDS=4` runs the tests in the sharded layout, but for those that choose a layout themselves. */
export const TLS_SHARDS = Number(process.env.BULKHEAD_TLS_SHARDS ?? 0);

function withTlsShards(config: { listener?: object }): object {
  return TLS_SHARDS > 0 ? { ...config, listener: { "tls-shards": TLS_SHARDS, ...config.listener } } : config;
}

/** Runs a command to its end. */
export function run(program: string, args: readonly string[], env: Record<string, string> = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    execFile(
      program,
      args,
      { env: { ...process.env, ...env }, maxBuffer: 2 ** 26 },
      (error, stdout, stderr) => resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
  });
}

export function bulkhead(...args: string[]) {
  return run(process.execPath, [BULKHEAD, ...args]);
}

/** One replica of the built controller. It keeps its ports over a restart. */
export class Controller {
  readonly xdsPort = freePort();
  readonly httpPort = freePort();
  readonly debugPort = freePort();
  program: Program;

  constructor(
    private readonly folder: string,
    private readonly options: ControllerOptions & { readonly kubeconfig: string },
  ) {}

  get log(): string {
    return this.program.output;
  }

  launch(): void {
    const { faults = [], nodeFlags = [], env } = this.options;
    const hooks = faults.length > 0 ? ["--import", FAULTS] : [];
    const command = [process.execPath, ...nodeFlags, ...hooks, BULKHEAD, "serve", ...this.flags()];
    this.program = new Program("bulkhead", command, {
      BULKHEAD_FAULTS: JSON.stringify(faults),
      POD_IP: "",
      ...env,
    });
  }

  async start(): Promise<this> {
    this.launch();
    await this.program.until(() => this.isLoaded());
    return this;
  }

  async restart(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    await this.program.stop(signal);
    await this.start();
  }

  async isLoaded(): Promise<boolean> {
    return (await fetch(`http://127.0.0.1:${this.httpPort}/readyz`)).ok;
  }

  /** The sum of the series that start with this text. */
  async metric(prefix: string): Promise<number> {
    const lines = (await (await fetch(`http://127.0.0.1:${this.httpPort}/metrics`)).text()).split("\n");
    return lines
      .filter((line) => line.startsWith(prefix))
      .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  }

  /** Measured after a garbage collection. */
  async heapMiB(): Promise<number> {
    this.program.signal("SIGUSR2");
    await sleep(1000);
    return (await this.metric("nodejs_heap_size_used_bytes")) / 2 ** 20;
  }

  async fleet() {
    return (await fetch(`http://127.0.0.1:${this.debugPort}/debug/fleet`)).json();
  }

  private flags(): string[] {
    const { kubeconfig, config = {}, flags = [], tlsFlags = ["--insecure"] } = this.options;
    const configPath = join(this.folder, `config-${this.xdsPort}.yaml`);
    writeFileSync(configPath, JSON.stringify(withTlsShards(config)));
    return [
      ...tlsFlags,
      `--kubeconfig=${kubeconfig}`,
      ...(flags.some((flag) => flag.startsWith("--contour-config-name"))
        ? []
        : [`--config-path=${configPath}`]),
      `--xds-address=${GATEWAY}`,
      `--xds-port=${this.xdsPort}`,
      `--http-port=${this.httpPort}`,
      `--health-port=${this.httpPort}`,
      `--debug-http-port=${this.debugPort}`,
      "--envoy-http-access-log=/dev/null",
      "--envoy-https-access-log=/dev/null",
      ...flags,
    ];
  }
}
