/* Replays the recorded answers through what `migrate --to gateway-api` writes, on the new Gateway's own Envoy. */
import { execFileSync } from "node:child_process";
import type { Server } from "node:net";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readText } from "../../src/inspect/manifests/index.ts";
import { migrate } from "../../src/inspect/migrate/index.ts";
import { Gate } from "../cluster/gate.ts";
import { gateway, gatewayClass } from "../cluster/gateway-objects.ts";
import { asYaml } from "../support/files.ts";
import { fleetUri } from "../support/gateways.ts";
import { ALONE, useCluster } from "../support/stage.ts";
import { DIFFERENCES } from "./differences.ts";
import { replay } from "./replay.ts";
import { ingressObject, type Place } from "./scenario.ts";
import { chosen, prepare, RECORDED } from "./stage.ts";

/** The scenarios for which the command exits with 1. */
const NOT_CARRIED = [
  "default-certificate",
  "force-ssl",
  "backend-https",
  "snippet-headers",
  "satisfy",
  "affinity",
  "error-pages",
  "bad-guards",
];

/** The differences that the manual names for every Ingress, by the scenario that shows it. */
const CLASS_WIDE: Record<string, RegExp> = {
  "forwarded-headers": /x-original-forwarded-for|x_under/,
  "auth-signin": /rd=http%3A%2F%2Fauth-signin\.test%2Fbare%2Fc%3Fx%3D1"/,
  "app-root": /^https:/,
  "default-backend": /missing: status is 500/,
};

const scenarios = chosen(RECORDED);
const cluster = useCluster();
const places: Record<string, Place> = {};
const servers: Server[] = [];
let errors: { object?: string; message: string }[];
let gate: Gate;

beforeAll(async () => {
  execFileSync("ip", ["address", "replace", "10.244.0.1/16", "dev", "lo"]);
  await cluster.installGatewayApi();
  const prepared = scenarios.map((scenario) => {
    places[scenario.name] = { cluster, namespace: scenario.name, certificates: {}, seen: {} };
    return prepare(scenario, places[scenario.name], servers);
  });
  const others = (await Promise.all(prepared)).flat();
  const ingresses = scenarios.flatMap(({ name, ingresses: own }) =>
    own.map((one, age) => ingressObject(one, name, { creationTimestamp: `${2000 + age}-01-01T00:00:00Z` })),
  );
  const options = { to: "gateway-api", gateway: "edge/public" } as const;
  const { yaml, findings } = migrate(
    readText(asYaml(...others, ...ingresses), "in.yaml"),
    undefined,
    options,
  );
  errors = findings.filter(({ severity }) => severity === "error");
  const made = readText(yaml, "out.yaml").manifests.map(({ raw }) => raw);
  await cluster.api.apply(gatewayClass("bulkhead"), ...others, ...made);
  const controller = await cluster.controller({ flags: [ALONE] }).start();
  const serviceCluster = await fleetUri(cluster, gateway("edge/public"));
  const envoy = await cluster.envoy(controller, { serviceCluster, sidecar: true }).start();
  gate = new Gate(envoy.address, { http: 10_080, https: 10_443 });
}, 300_000);
afterAll(() => {
  for (const server of servers) server.close();
});

describe.concurrent("after migrate", () => {
  test.for(scenarios)("$name", async (scenario) => {
    const { name } = scenario;
    const losses = errors.filter(({ object }) => object?.startsWith(`Ingress ${name}/`));
    const results = await replay(scenario, gate, places[name]);
    const opened = results.filter(
      ({ request, got }) => request.answer.status >= 400 && got.backend && !request.answer.backend,
    );
    const failures = results
      .filter(
        ({ request }) => !DIFFERENCES.some(({ scenario, url }) => scenario === name && url === request.url),
      )
      .flatMap(({ request, mismatches }) => mismatches.map((text) => `${request.url}: ${text}`))
      .filter((text) => !CLASS_WIDE[name]?.test(text));
    expect(
      opened.map(({ request }) => request.url),
      "refused before, and served now",
    ).toEqual([]);
    expect(losses.length > 0, losses.map(({ message }) => message).join("\n")).toBe(
      NOT_CARRIED.includes(name),
    );
    if (losses.length === 0) expect(failures).toEqual([]);
  });
});
