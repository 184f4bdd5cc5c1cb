import { spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { programPath } from "../programs.ts";
import { SERVICE_NETWORK } from "../sandbox.ts";
import { imageNamed } from "./images.ts";
import { Log } from "./log.ts";
import type { Pod } from "./pod.ts";
import { fieldOf } from "./volumes.ts";

interface Running {
  /** Of the program itself. The wrapper passes no signal on. */
  readonly pid: Promise<number>;
  readonly exited: Promise<number>;
}

/** The program ends a moment before its wrapper reports that. */
function signalIfRunning(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (cause) {
    if (cause.code !== "ESRCH") throw cause;
  }
}

/** A process with the Pod's network, and a root that holds only its image and its volumes. */
export class Container {
  readonly name: string;
  readonly output: Log;
  /** What its hooks and probes print, which a kubelet keeps out of the container's log. */
  readonly execOutput: Log;
  isReady = false;
  restarts = -1;
  private process: Running | undefined;
  private hasStarted = false;
  private readonly probes = new Map<object, { at: number; failures: number }>();

  constructor(
    private readonly pod: Pod,
    readonly spec,
  ) {
    this.name = spec.name;
    this.output = new Log(join(pod.folder, `${spec.name}.log`));
    this.execOutput = new Log(join(pod.folder, `${spec.name}.exec.log`));
  }

  get log(): string {
    return this.output.since();
  }

  /** Runs it to the end. */
  run(): Promise<number> {
    return this.spawn(this.command).exited;
  }

  /** Starts it if it is not running, and runs the probes that are due. */
  async tend(): Promise<void> {
    if (!this.process) this.restart();
    const { startupProbe, livenessProbe } = this.spec;
    const probe = this.hasStarted ? livenessProbe : startupProbe;
    const failures = probe ? await this.failuresOf(probe) : 0;
    if (probe && failures >= probe.failureThreshold) return this.stop();
    this.hasStarted ||= failures === 0;
    await this.probeReadiness();
  }

  /** The only probe that goes on while the Pod terminates. */
  async probeReadiness(): Promise<void> {
    if (!this.process || !this.hasStarted) return;
    const { readinessProbe } = this.spec;
    const failures = readinessProbe ? await this.failuresOf(readinessProbe) : 0;
    const passes = failures === 0 || (this.isReady && failures < readinessProbe.failureThreshold);
    this.isReady = passes && this.process !== undefined;
  }

  async stop(): Promise<void> {
    const hook = this.process && this.spec.lifecycle?.preStop;
    if (hook?.exec) await this.exec(hook.exec.command);
    if (hook?.sleep) await sleep(hook.sleep.seconds * 1000);
    if (hook?.httpGet) await this.answers(hook.httpGet, 3600);
    await this.kill("SIGTERM");
  }

  async kill(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    const running = this.process;
    const pid = await Promise.race([running?.pid, running?.exited.then(() => undefined)]);
    if (pid && this.process === running) signalIfRunning(pid, signal);
    await running?.exited;
  }

  private get command(): string[] {
    return [...(this.spec.command ?? imageNamed(this.spec.image).entrypoint), ...(this.spec.args ?? [])];
  }

  private exec(command: readonly string[]): Promise<number> {
    return this.spawn(command, { isMain: false }).exited;
  }

  private restart(): void {
    this.restarts++;
    this.hasStarted = false;
    this.probes.clear();
    this.process = this.spawn(this.command);
    this.process.exited.then(() => {
      this.process = undefined;
      this.isReady = false;
    });
  }

  private spawn(command: readonly string[], { isMain = true } = {}): Running {
    const env = this.environment();
    const expanded = command.map((word) =>
      word.replace(/\$\((\w+)\)/g, (written, name) => env[name] ?? written),
    );
    const args = [
      `--net=/proc/${this.pod.pause.child.pid}/ns/net`,
      programPath("bwrap"),
      // As the first process of its PID namespace, it gets only the signals that it has a handler for.
      ...(isMain ? ["--unshare-pid", "--as-pid-1"] : []),
      ...this.confinement(env),
      ...expanded,
    ];
    const start = (log: number) => spawn("nsenter", args, { stdio: ["ignore", log, log, "pipe"] });
    const wrapper = (isMain ? this.output : this.execOutput).appendWith(start);
    const pid = once(wrapper.stdio[3], "data").then(([info]) =>
      Number(/"child-pid": (\d+)/.exec(String(info))?.[1]),
    );
    return { pid, exited: once(wrapper, "exit").then(([code]) => code) };
  }

  private confinement(env: Record<string, string>): string[] {
    const { folder, manifest } = this.pod;
    const { runAsUser = 0, runAsGroup = 0 } = manifest.spec.securityContext ?? {};
    return [
      ...[
        "--unshare-user",
        "--uid",
        String(runAsUser),
        "--gid",
        String(runAsGroup),
        "--die-with-parent",
        "--info-fd",
        "3",
      ],
      ...["--clearenv", ...Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value])],
      ...imageNamed(this.spec.image).files,
      ...["--dev", "/dev", "--ro-bind", join(folder, "resolv.conf"), "/etc/resolv.conf", "--chdir", "/"],
      ...(this.spec.volumeMounts ?? []).flatMap(({ name, mountPath, readOnly }) => [
        readOnly ? "--ro-bind" : "--bind",
        join(folder, name),
        mountPath,
      ]),
      ...(this.spec.securityContext?.readOnlyRootFilesystem ? ["--remount-ro", "/"] : []),
    ];
  }

  private environment(): Record<string, string> {
    const own = (this.spec.env ?? []).map(({ name, value, valueFrom }) => [
      name,
      value ?? fieldOf(this.pod, valueFrom.fieldRef),
    ]);
    const apiServer = { KUBERNETES_SERVICE_HOST: `${SERVICE_NETWORK}.0.1`, KUBERNETES_SERVICE_PORT: "443" };
    return { ...imageNamed(this.spec.image).env, ...apiServer, ...Object.fromEntries(own) };
  }

  /** How often in a row it has failed. */
  private async failuresOf(probe): Promise<number> {
    const last = this.probes.get(probe) ?? { at: 0, failures: 0 };
    if (Date.now() - last.at < probe.periodSeconds * 1000) return last.failures;
    const passes = probe.exec
      ? (await this.exec(probe.exec.command)) === 0
      : await this.answers(probe.httpGet, probe.timeoutSeconds);
    this.probes.set(probe, { at: Date.now(), failures: passes ? 0 : last.failures + 1 });
    return passes ? 0 : last.failures + 1;
  }

  private answers({ path, port }, seconds: number): Promise<boolean> {
    const number = this.spec.ports?.find(({ name }) => name === port)?.containerPort ?? port;
    const target = {
      host: this.pod.address,
      port: number,
      path,
      agent: false,
      signal: AbortSignal.timeout(seconds * 1000),
    };
    return new Promise((resolve) =>
      get(target, (response) => resolve(response.resume().statusCode < 400)).on("error", () =>
        resolve(false),
      ),
    );
  }
}
