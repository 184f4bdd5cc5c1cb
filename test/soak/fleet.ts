/* Two replicas and two Envoys, and the faults injected into them. The first of each is never killed, so that its memory growth can be measured. */
import { setTimeout as sleep } from "node:timers/promises";
import { COLLECTS_ON_SIGNAL, type Controller } from "../cluster/bulkhead.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";
import type { Program } from "../cluster/process.ts";
import { freePort } from "../cluster/process.ts";
import { Relay } from "../cluster/relay.ts";
import { GATEWAY } from "../cluster/sandbox.ts";

export const CONFIG = { gateway: { gatewayRef: { namespace: "calm", name: "edge" } } };
const LEASE = ["lease-duration=3s", "renew-deadline=2s", "retry-period=300ms"].map(
  (flag) => `--leader-election-${flag}`,
);
const OUTAGE = 4000;

export class Fleet {
  readonly replicas: Controller[] = [];
  readonly envoys: Envoy[] = [];
  /** For each Envoy: a number that changes whenever it goes down, and nothing while it is. */
  readonly lives: (number | undefined)[] = [];
  private readonly dead = new Set<Controller>();
  private turns = 0;

  constructor(private readonly cluster: Cluster) {}

  async start(): Promise<this> {
    for (const index of [0, 1]) {
      this.replicas.push(
        await this.cluster
          .controller({ config: CONFIG, flags: LEASE, nodeFlags: COLLECTS_ON_SIGNAL })
          .start(),
      );
      // As a Service would: any replica that is ready.
      const balancer = new Relay(() => ({ host: GATEWAY, port: this.pickReplica().xdsPort }));
      const xdsPort = await balancer.listen({ host: GATEWAY, port: freePort() });
      this.envoys.push(await this.cluster.envoy({ xdsPort }, { flags: ["--drain-time-s", "5"] }).start());
      this.lives[index] = 0;
    }
    return this;
  }

  get faults(): Record<string, (round: number) => Promise<void>> {
    const { apiServer } = this.cluster;
    return {
      "a replica is killed": () => this.killReplica(),
      "an Envoy is frozen": (round) => this.whileDown(round % 2, ({ program }) => freeze(program)),
      "the API server is killed": () => apiServer.kill().then(() => apiServer.launch()),
      "a replica is frozen": (round) => freeze(this.replicas[round % 2].program),
      "an Envoy is killed": () =>
        this.whileDown(1, (envoy) => envoy.program.stop().then(() => envoy.start())),
      "the API server is frozen": () => freeze(apiServer),
    };
  }

  /** In MiB: the first replica's heap after a collection, and what the first Envoy has allocated. */
  async memory(): Promise<{ controller: number; envoy: number }> {
    const { allocated } = JSON.parse(await this.envoys[0].admin("/memory"));
    return { controller: await this.replicas[0].heapMiB(), envoy: allocated / 2 ** 20 };
  }

  private pickReplica(): Controller {
    const ready = this.replicas.filter((replica) => !this.dead.has(replica));
    return ready[this.turns++ % ready.length];
  }

  private async killReplica(): Promise<void> {
    const victim = this.replicas[1];
    this.dead.add(victim);
    await victim.restart("SIGKILL");
    this.dead.delete(victim);
  }

  private async whileDown(index: number, fault: (envoy: Envoy) => Promise<unknown>): Promise<void> {
    const life = this.lives[index];
    this.lives[index] = undefined;
    await fault(this.envoys[index]);
    this.lives[index] = life + 1;
  }
}

async function freeze(program: Pick<Program, "signal">): Promise<void> {
  program.signal("SIGSTOP");
  await sleep(OUTAGE);
  program.signal("SIGCONT");
}
