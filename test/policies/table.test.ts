/* Each policy by each API, on HTTP and HTTPS, on the shared Envoys and a Gateway's own, on two versions of Envoy: working, and broken. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { policyFields } from "../../src/api/route-policy/spec.ts";
import { routePolicy } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { HASHES, htpasswd, opaqueSecret, signedIn } from "../support/passwords.ts";
import { eventually, until, useCluster, verdict } from "../support/stage.ts";
import { type Client, clientOf, type RequestOptions } from "./client.ts";
import { grpcOutcomes, grpcRoute, startEchoService } from "./grpc.ts";
import { readRecipe, recipes } from "./recipes.ts";
import { brokenFormsOf, type Failure, type Row } from "./row.ts";
import { rows } from "./rows.ts";
import { Stage, throughEach } from "./stage.ts";
import { expectAffected } from "./status.ts";
import { type AttachedPolicy, attachEverywhere } from "./targets.ts";

const cluster = useCluster();
const stage = new Stage(cluster);
/** By the row's name. A row that could not be applied fails only its own tests. */
const applied = new Map<string, ReturnType<typeof apply>>();

const COVERAGE = "each recipe of the manual and each field of RoutePolicy has a row";

async function apply(row: Row) {
  const place = await stage.addPlace(row.name, row.pods);
  const state = await row.setUp?.(place);
  const recipe = row.recipe ? readRecipe(row.recipe, row.name, row.replace?.(state)) : undefined;
  const specOf = (spec, base) => (typeof spec === "function" ? spec(state, base) : (spec ?? base));
  const spec = specOf(row.spec, recipe?.spec);
  const working = attachEverywhere(row.name, "works", spec);
  const broken = brokenFormsOf(row).map((form, index) =>
    attachEverywhere(row.name, `broken${index}`, specOf(form.spec, spec)),
  );
  await place.apply(
    ...(recipe?.others ?? []),
    ...[working, ...broken].flatMap(({ policy, targets }) => [
      policy,
      ...targets.map(({ object }) => object),
    ]),
  );
  return { state, spec, working, broken };
}

// biome-ignore lint/correctness/noEmptyPattern: vitest requires a pattern here.
beforeAll(async ({}, file) => {
  await stage.addGateways();
  const isChosen = (row: Row) =>
    file.tasks.some(({ name, mode }) => (name === row.name || name === COVERAGE) && mode !== "skip");
  for (const row of rows.filter(isChosen)) applied.set(row.name, apply(row));
  await Promise.allSettled(applied.values());
  await stage.start();
  await stage.untilSettled();
}, 300_000);
afterAll(() => stage.stop());

async function expectFailure(client: Client, failure: Failure, options?: RequestOptions) {
  const { status, backend = "none" } = await client.request("/", options);
  expect(`${status} from ${backend}`).toMatch(failure === "closed" ? /^5\d\d from (?!app)/ : /^200 from app/);
}

/** `ready` is the policy's, and its routes have the same status. Without it the routes serve, whatever the policy's is. */
async function expectStatus({ policy, targets }: AttachedPolicy, ready: string | undefined, says = /./) {
  await eventually(async () => {
    const { conditions = [] } = (await cluster.api.get(policy)).status;
    const text = conditions.map(({ reason, message }) => `${reason}: ${message}`).join("\n");
    expect(text).toMatch(says);
    if (ready) expect(await verdict(cluster, policy), text).toBe(ready);
  });
  for (const { object } of targets)
    await expectAffected(cluster, object, policy, ready?.split("/")[0] ?? "True");
}

for (const row of rows) {
  describe.concurrent(row.name, () => {
    test.sequential("works", async () => {
      const { state, working } = await applied.get(row.name);
      await throughEach(stage.clientsOf(working), (client) =>
        row.onOldestEnvoy && client.version === OLDEST_ENVOY
          ? expectFailure(client, row.onOldestEnvoy, brokenFormsOf(row)[0].request?.(state))
          : row.check(client, state),
      );
      if (row.onOldestEnvoy === "closed") await expectStatus(working, "False/Failed", /Envoy/);
      else await expectStatus(working, "True/Ready");
    });

    for (const [index, form] of brokenFormsOf(row).entries()) {
      test.sequential(`${form.fails === "closed" ? "fails closed" : "is left out"}: ${form.says.source}`, async () => {
        const { state, broken } = await applied.get(row.name);
        await throughEach(stage.clientsOf(broken[index]), async (client) => {
          await expectFailure(client, form.fails, form.request?.(state));
          await form.check?.(client, state);
        });
        await expectStatus(broken[index], form.fails === "closed" ? "False/Blocked" : undefined, form.says);
      });
    }
  });
}

test("a password covers a GRPCRoute, one rule of it or a rule that names it, and fails closed", async () => {
  const password = { basicAuth: { secretName: "staff" } };
  const extensionRef = { group: "bulkhead.dev", kind: "RoutePolicy", name: "works" };
  const routeWith = (name: string, ...rules: object[]) =>
    grpcRoute(`grpc/${name}`, `${name}.gw.test`, ...rules);
  const [whole, section, filter, broken] = [
    routeWith("whole", {}),
    routeWith(
      "section",
      { name: "unary", matches: [{ method: { service: "demo.Echo", method: "Unary" } }] },
      {},
    ),
    routeWith("filter", { filters: [{ type: "ExtensionRef", extensionRef }] }),
    routeWith("broken", {}),
  ];
  const working = routePolicy("grpc/works", ["GRPCRoute/whole", "GRPCRoute/section/unary"], password);
  const failing = routePolicy("grpc/fails", ["GRPCRoute/broken"], { basicAuth: { secretName: "missing" } });
  await startEchoService(cluster, "grpc/echo");
  await cluster.api.apply(
    opaqueSecret("grpc/staff", { auth: htpasswd({ ann: HASHES.apr1 }) }),
    working,
    failing,
  );
  await cluster.api.apply(whole, section, filter, broken);
  await until(cluster, working, "True/Ready");
  for (const route of [whole, section, filter]) await expectAffected(cluster, route, working, "True");
  await expectAffected(cluster, broken, failing, "False");

  const through = ({ spec }, check: (client: Client) => Promise<unknown>) =>
    throughEach(
      stage.entrances.flatMap((entrance) =>
        (["http", "https"] as const).map((scheme) =>
          clientOf(entrance, "GRPCRoute", spec.hostnames[0], scheme),
        ),
      ),
      check,
    );
  const { headers } = signedIn("ann");
  for (const route of [whole, section, filter]) {
    await through(route, async (client) => {
      const stream = route === section ? "OK" : "UNAUTHENTICATED";
      expect(await grpcOutcomes(client, cluster.ca)).toEqual({ unary: "UNAUTHENTICATED", stream });
      expect(await grpcOutcomes(client, cluster.ca, headers)).toEqual({ unary: "OK", stream: "OK" });
    });
  }
  // A fault is reported without waiting for Envoy.
  await through(broken, (client) =>
    expect
      .poll(() => grpcOutcomes(client, cluster.ca, headers))
      .toEqual({ unary: "UNAVAILABLE", stream: "UNAVAILABLE" }),
  );
});

test(COVERAGE, async () => {
  const tried = (await Promise.all(applied.values())).flatMap(({ spec }) => Object.keys(spec));
  expect(Object.keys(policyFields.shape).filter((field) => !tried.includes(field))).toEqual([]);
  expect([...recipes.keys()].filter((heading) => !rows.some(({ recipe }) => recipe === heading))).toEqual([]);
});
