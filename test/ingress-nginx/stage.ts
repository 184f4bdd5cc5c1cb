/* One cluster that has every scenario at once. SCENARIO=REGEX leaves out the others, which starts sooner. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect } from "vitest";
import type { KubeObject } from "../cluster/api.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { endpointSlice, object, service } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { ALONE, eventsOn, eventually } from "../support/stage.ts";
import { POD_PORT, startPod } from "./pods.ts";
import { replay } from "./replay.ts";
import { ingressObject, type Place, type Scenario } from "./scenario.ts";

export const RECORDED: Scenario[] = JSON.parse(
  readFileSync(new URL("answers.json", import.meta.url), "utf8"),
).scenarios;

export async function loadRows(): Promise<Scenario[]> {
  const files = readdirSync(new URL("rows", import.meta.url));
  const modules = await Promise.all(files.map((file) => import(`./rows/${file.replace(/\.ts$/, "")}.ts`)));
  return modules.flatMap((module) => module.default);
}

export function chosen(scenarios: readonly Scenario[]): Scenario[] {
  return scenarios.filter(({ name }) => new RegExp(process.env.SCENARIO ?? "").test(name));
}

export interface Stage {
  /** The default Envoy, then the oldest. */
  readonly envoys: Envoy[];
  readonly places: Record<string, Place>;
}

const NGINX_CLASS: KubeObject = {
  apiVersion: "networking.k8s.io/v1",
  kind: "IngressClass",
  metadata: { name: "nginx" },
  spec: { controller: "k8s.io/ingress-nginx" },
};

/** All objects are there before the controller starts, so an Envoy that is ready has every route. */
export function useScenarios(cluster: Cluster, scenarios: readonly Scenario[], config: object): Stage {
  const stage: Stage = { envoys: [], places: {} };
  const servers: Server[] = [];
  beforeAll(async () => {
    execFileSync("ip", ["address", "replace", "10.244.0.1/16", "dev", "lo"]);
    const objects = await Promise.all(
      scenarios.map((scenario) => {
        stage.places[scenario.name] = { cluster, namespace: scenario.name, certificates: {}, seen: {} };
        return prepare(scenario, stage.places[scenario.name], servers);
      }),
    );
    await cluster.api.apply(NGINX_CLASS, ...objects.flat());
    await applyOldestFirst(cluster, scenarios);
    const controller = await cluster.controller({ flags: [ALONE], config }).start();
    const envoys = [undefined, OLDEST_ENVOY].map((version) =>
      cluster.envoy(controller, { version, sidecar: true }),
    );
    stage.envoys.push(...(await Promise.all(envoys.map((envoy) => envoy.start()))));
  }, 300_000);
  afterAll(() => {
    for (const server of servers) server.close();
  });
  return stage;
}

/** An object's age counts whole seconds. */
async function applyOldestFirst(cluster: Cluster, scenarios: readonly Scenario[]): Promise<void> {
  const ranked = scenarios.flatMap(({ name, ingresses }) => {
    const hostsOf = ({ spec }): unknown[] => spec.rules?.map(({ host }) => host) ?? [];
    const ranks: number[] = [];
    for (const [index, ingress] of ingresses.entries()) {
      // Only those that share a host, or have a wildcard, need an order.
      const rivals = ranks.filter((_rank, older) =>
        hostsOf(ingresses[older]).some(
          (host) => String(host).startsWith("*") || hostsOf(ingress).includes(host),
        ),
      );
      ranks[index] = Math.max(-1, ...rivals) + 1;
    }
    return ingresses.map((ingress, index) => ({ rank: ranks[index], object: ingressObject(ingress, name) }));
  });
  for (let rank = 0; ranked.some((one) => one.rank === rank); rank++) {
    if (rank > 0) await sleep(1001 - (Date.now() % 1000));
    await cluster.api.apply(...ranked.filter((one) => one.rank === rank).map((one) => one.object));
  }
}

export async function prepare(scenario: Scenario, place: Place, servers: Server[]): Promise<KubeObject[]> {
  const { name: namespace, certificates = {}, secrets = {}, configMaps = {}, services = {} } = scenario;
  const { cluster } = place;
  const secret = (name: string, type: string, stringData: object): KubeObject =>
    object("v1", "Secret", `${namespace}/${name}`, { type, stringData });
  const objects = [
    ...Object.entries(secrets).map(([name, entries]) => secret(name, "Opaque", entries)),
    ...Object.entries(configMaps).map(([name, data]) =>
      object("v1", "ConfigMap", `${namespace}/${name}`, { data }),
    ),
  ];
  for (const [name, dnsNames] of Object.entries(certificates)) {
    const pair = await cluster.certificate(name, { dnsNames });
    place.certificates[name] = pair;
    const entries = { "tls.crt": pair.certificate, "tls.key": pair.key, "ca.crt": cluster.ca.certificate };
    objects.push(secret(name, "kubernetes.io/tls", entries));
  }
  const namespaces = new Set([namespace, ...scenario.ingresses.map((one) => one.namespace ?? namespace)]);
  for (const [name, { tls, pods = 1, ...options }] of Object.entries(services)) {
    place.seen[name] = [];
    const keyPair =
      tls === true ? await cluster.certificate("backend.invalid") : place.certificates[tls || ""];
    const onRequest = (seen: Record<string, unknown>): void => void place.seen[name].push(seen);
    const started = await Promise.all(
      Array.from({ length: pods }, () => startPod(name, { ...options, keyPair, onRequest })),
    );
    servers.push(...started.map(({ server }) => server));
    const addresses = started.map(({ address }) => address);
    for (const one of namespaces)
      objects.push(
        service(`${one}/${name}`, options.port),
        endpointSlice(`${one}/${name}`, addresses, POD_PORT),
      );
  }
  return [...objects, ...((await scenario.objects?.(place)) ?? [])];
}

/** Runs a scenario of our own on each Envoy, where every answer must be as expected. */
export async function expectScenario(scenario: Scenario, { envoys, places }: Stage): Promise<void> {
  const place = places[scenario.name];
  for (const envoy of scenario.needsNewestEnvoy ? envoys.slice(0, 1) : envoys) {
    const results = await replay(scenario, envoy, place);
    const failures = results.flatMap(({ request, mismatches }, index) =>
      mismatches.map((text) => `request ${index}, ${request.url}: ${text}`),
    );
    expect(failures, envoy === envoys[0] ? "the default Envoy" : "the oldest Envoy").toEqual([]);
    await scenario.check?.(envoy, place);
  }
  for (const [name, patterns] of Object.entries(scenario.events ?? {})) {
    const ingress = ingressObject(
      scenario.ingresses.find((one) => one.name === name),
      scenario.name,
    );
    const expected = expect.arrayContaining(patterns.map((pattern) => expect.stringMatching(pattern)));
    await eventually(async () => expect(await eventsOn(place.cluster, ingress)).toEqual(expected));
  }
}
