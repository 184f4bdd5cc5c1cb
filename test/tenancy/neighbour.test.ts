/*
 * A hostile neighbour. One namespace serves and protects granted hosts, and others apply seeded objects aimed at them.
 * BULKHEAD_NEIGHBOURS sets how many seeds run, and BULKHEAD_SEED the first. Each configuration gets half of them.
 */
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { DEPLOY } from "../../scripts/deploy-files.ts";
import { routePolicySpec } from "../../src/api/route-policy/spec.ts";
import type { KubeObject } from "../cluster/api.ts";
import { gateway } from "../cluster/gateway-objects.ts";
import { authorizer } from "../servers/small.ts";
import { envoyFor } from "../support/gateways.ts";
import { ALONE, useCluster } from "../support/stage.ts";
import { startNeighbourBackends, startOwnerBackends, startSentinelBackends } from "./neighbour/backends.ts";
import { Delivery, placeholders } from "./neighbour/delivery.ts";
import { neighbourOf } from "./neighbour/generator.ts";
import { Judge, PROPERTIES } from "./neighbour/judge.ts";
import { DEDICATED, NEIGHBOURS } from "./neighbour/names.ts";
import { grants, ownerObjects } from "./neighbour/owner.ts";
import { EXPECTED } from "./neighbour/probes.ts";
import { HOSTILE_FIELDS } from "./neighbour/route-policies.ts";
import { Trial } from "./neighbour/trial.ts";

const COUNT = Number(process.env.BULKHEAD_NEIGHBOURS ?? 160);
const FIRST_SEED = Number(process.env.BULKHEAD_SEED ?? 0);

const cluster = useCluster();
const judge = new Judge();
const delivery = new Delivery(cluster);
let owned: KubeObject[];
let keyServer: string;
let stopAuthorizer: () => void;

beforeAll(async () => {
  await cluster.installGatewayApi();
  await cluster.api.apply(...placeholders.values(), ...grants);
  owned = await ownerObjects(cluster);
  await cluster.api.apply(...owned);
  stopAuthorizer = await authorizer(cluster, "shop/auth");
  await Promise.all([startOwnerBackends(cluster, judge), startSentinelBackends(cluster)]);
  keyServer = await startNeighbourBackends(cluster, judge);
});
afterAll(() => stopAuthorizer?.());

/** The configuration file that the chart makes of the values for untrusted teams. The owner delegates by includes too. */
async function untrustedTeams(): Promise<object> {
  const chart = `${DEPLOY}helm/bulkhead`;
  const rendered = await cluster.helm(
    "template",
    "bulkhead",
    chart,
    `--values=${chart}/values-untrusted-teams.yaml`,
    "--set=config.limits.namespaces.shop.features.crossNamespaceInclude=allow",
  );
  const files = parseAllDocuments(rendered).flatMap(
    (document) => document.toJS()?.data?.["bulkhead.yaml"] ?? [],
  );
  return parse(files[0]);
}

async function startTrial(config: object): Promise<Trial> {
  const gatewayRef = { namespace: "platform", name: "bound" };
  const controller = await cluster
    .controller({ flags: [ALONE], config: { ...config, gateway: { gatewayRef } } })
    .start();
  const [shared, { gate: dedicated }] = await Promise.all([
    cluster.envoy(controller).start(),
    envoyFor(cluster, controller, gateway(DEDICATED)),
  ]);
  const trial = new Trial(delivery, judge, { shared, dedicated }, await cluster.certificate("staff"));
  onTestFinished(async () => {
    trial.close();
    await cluster.stopFleet();
    await delivery.replaceWith([]);
  });
  await delivery.untilDelivered(owned.filter(({ kind }) => kind !== "GatewayClass"));
  return trial;
}

test("the neighbours' RoutePolicies have every field", () => {
  expect([...Object.keys(HOSTILE_FIELDS), "targetRefs"].sort()).toEqual(
    Object.keys(routePolicySpec.shape).sort(),
  );
});

/** Whole rounds alternate between the configurations, so a seed always meets the same one. */
const seeds = Array.from({ length: COUNT }, (_, index) => FIRST_SEED + index);
const configurations = [
  { name: "the default configuration", config: async () => ({}) },
  { name: "the values for untrusted teams", config: untrustedTeams },
]
  .map((one, index) => ({
    ...one,
    seeds: seeds.filter((seed) => Math.floor(seed / NEIGHBOURS.length) % 2 === index),
  }))
  .filter((one) => one.seeds.length > 0);

test.for(configurations)(
  "with $name, no neighbour takes, reads or unprotects a granted host",
  { timeout: 300_000 + COUNT * 1000 },
  async ({ config, seeds }) => {
    const trial = await startTrial(await config());
    const outcomes = await trial.recordAnswers();
    expect
      .soft(EXPECTED.map(([fleet, url], index) => [fleet, url, ...outcomes.slice(2 * index, 2 * index + 2)]))
      .toEqual(EXPECTED);

    judge.servedByNeighbours = 0;
    await trial.run(seeds.map((seed) => neighbourOf(seed, keyServer)));
    console.table(trial.countsByKind);
    console.log(
      `${seeds.length} neighbours, ${trial.probeCount} requests, ${judge.servedByNeighbours} to the neighbours' backends`,
    );
    const failures = [...trial.failures].map(([property, text]) => `"${PROPERTIES[property]}" fails ${text}`);
    if (failures.length > 0) expect.fail(failures.join("\n"));

    // A replay of a few seeds is too small a sample for these.
    if (seeds.length < 80) return;
    const total = (field: string) =>
      Object.values(trial.countsByKind).reduce((sum, counts) => sum + counts[field], 0);
    expect(total("accepted")).toBeGreaterThan(0.85 * total("written"));
    expect(total("effective")).toBeGreaterThan(0.15 * total("written"));
    expect(total("notGranted")).toBeGreaterThan(0.1 * total("written"));
    expect(judge.servedByNeighbours).toBeGreaterThan(seeds.length / 2);
  },
);
