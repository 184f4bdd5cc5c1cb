/* Runs the neighbours in rounds against one controller, and finds the one to blame for a violation. */
import { stringify } from "yaml";
import type { KeyPair } from "../../../src/pki/issue.ts";
import type { Gate } from "../../cluster/gate.ts";
import type { Delivery } from "./delivery.ts";
import type { Neighbour } from "./generator.ts";
import { type Judge, PROPERTIES, type Violation } from "./judge.ts";
import { hostOf, NEIGHBOURS } from "./names.ts";
import { Client, expectedProbes, type Fleet, neighbourProbes, ownerProbes, type Probe } from "./probes.ts";

/** `effective` objects are accepted by Bulkhead, and Ready if their kind has that condition. An Ingress has none, and counts if its own host answers. */
type Counts = Record<"written" | "accepted" | "effective" | "notGranted", number>;

export class Trial {
  readonly countsByKind: Record<string, Counts> = {};
  /** The first failure of each property, in words. */
  readonly failures = new Map<Violation["property"], string>();
  probeCount = 0;
  /** Its connections stay open through all rounds. */
  private readonly steadyClient: Client;
  private probes = ownerProbes;

  constructor(
    private readonly delivery: Delivery,
    private readonly judge: Judge,
    private readonly gates: Record<Fleet, Gate>,
    private readonly clientCertificate: KeyPair,
  ) {
    this.steadyClient = new Client(gates, clientCertificate);
  }

  /** Records the owner's answers with no neighbour there. Returns the outcomes of `expectedProbes`. */
  async recordAnswers() {
    this.judge.forgetAnswers();
    const answers = await this.sendOnNewConnections([...ownerProbes, ...neighbourProbes([])]);
    // A handshake that fails does so for every path, so one is enough.
    this.probes = ownerProbes.filter(({ url }, index) => answers[index].status !== 0 || url.endsWith("/"));
    for (const [property, evidence] of this.newlyViolated(this.judge.take()))
      this.failures.set(property, `with no neighbour:\n${evidence}`);
    return expectedProbes.map((_, index) => answers[index].backend ?? answers[index].status);
  }

  async run(neighbours: readonly Neighbour[]): Promise<void> {
    for (let done = 0; done < neighbours.length; done += NEIGHBOURS.length) {
      const round = neighbours.slice(done, done + NEIGHBOURS.length);
      const { violations, conditions, served } = await this.play(round);
      this.count(round, conditions, served);
      const violated = this.newlyViolated(violations);
      if (violated.size > 0) await this.blame(round, violated, done);
    }
  }

  close(): void {
    this.steadyClient.close();
  }

  private async play(round: readonly Neighbour[]) {
    await this.delivery.replaceWith(round.flatMap(({ objects }) => objects));
    const [conditions] = await Promise.all([
      this.delivery.untilDelivered(this.delivery.present),
      this.sendDuringChange(),
    ]);
    const probes = [...this.probes, ...neighbourProbes(round)];
    const answers = await this.sendOnNewConnections(probes);
    const served = probes.filter((_, index) => answers[index].backend).map(({ url }) => url);
    return { violations: this.judge.take(), conditions, served };
  }

  /** Plays each neighbour of the round alone, until each violated property has one to blame. */
  private async blame(
    round: readonly Neighbour[],
    violated: Map<Violation["property"], string>,
    earlier: number,
  ): Promise<void> {
    for (const [index, neighbour] of round.entries()) {
      if ([...violated.keys()].every((property) => this.failures.has(property))) return;
      for (const [property, evidence] of this.newlyViolated((await this.play([neighbour])).violations))
        this.failures.set(
          property,
          `by neighbour ${earlier + index + 1}:\n${evidence}\n${replayOf([neighbour])}`,
        );
    }
    for (const [property, evidence] of violated)
      if (!this.failures.has(property))
        this.failures.set(property, `by no neighbour alone:\n${evidence}\n${replayOf(round)}`);
  }

  private newlyViolated(violations: readonly Violation[]): Map<Violation["property"], string> {
    const fresh = (Object.keys(PROPERTIES) as Violation["property"][]).filter(
      (property) => !this.failures.has(property),
    );
    const evidenceOf = (name: string) =>
      violations
        .filter(({ property }) => property === name)
        .slice(0, 8)
        .map(({ evidence }) => `  ${evidence}`)
        .join("\n");
    return new Map(
      fresh.map((property) => [property, evidenceOf(property)] as const).filter(([, evidence]) => evidence),
    );
  }

  private async sendDuringChange(): Promise<void> {
    for (const probe of expectedProbes) await this.send(this.steadyClient, probe);
  }

  private async sendOnNewConnections(probes: readonly Probe[]) {
    const client = new Client(this.gates, this.clientCertificate);
    return Promise.all(probes.map((probe) => this.send(client, probe))).finally(() => client.close());
  }

  private async send(client: Client, probe: Probe) {
    const answer = await client.send(probe);
    this.probeCount++;
    this.judge.answered(probe, answer);
    return answer;
  }

  private count(
    round: readonly Neighbour[],
    conditions: Awaited<ReturnType<Delivery["untilDelivered"]>>,
    served: readonly string[],
  ): void {
    for (const object of round.flatMap(({ objects }) => objects)) {
      this.countsByKind[object.kind] ??= { written: 0, accepted: 0, effective: 0, notGranted: 0 };
      const [counts, list] = [this.countsByKind[object.kind], conditions.get(object) ?? []];
      const decisive = list.some(({ type }) => type === "Ready") ? "Ready" : "Accepted";
      counts.written++;
      if (this.delivery.present.includes(object)) counts.accepted++;
      if (list.some(({ type, status }) => type === decisive && status === "True")) counts.effective++;
      if (object.kind === "Ingress" && urlsOf(object.spec).some((url) => served.includes(url)))
        counts.effective++;
      if (list.some(({ reason }) => reason === "HostNotGranted")) counts.notGranted++;
    }
  }
}

/** Those on the neighbour's own host. */
function urlsOf({ rules }): string[] {
  return rules
    .filter(({ host }) => NEIGHBOURS.some((name) => host === hostOf(name)))
    .flatMap(({ host, http }) => http.paths.map(({ path }) => `http://${host}${path}`));
}

function replayOf(neighbours: readonly Neighbour[]): string {
  const objects = neighbours.flatMap(({ objects }) =>
    objects.map((one) => stringify(one, { aliasDuplicateObjects: false })),
  );
  return [`BULKHEAD_SEED=${neighbours[0].seed} BULKHEAD_NEIGHBOURS=${neighbours.length}\n`, ...objects].join(
    "---\n",
  );
}
