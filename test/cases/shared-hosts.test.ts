/* On a host that many objects share, an edit does the work of one object. */
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { costOf } from "../../src/dag/hosts/spellings/allowance.ts";
import { compileProxy } from "../../src/dag/httpproxy/compile.ts";
import { buildHost } from "../../src/dag/httpproxy/host.ts";
import { CHILDREN_PER_PART, isLarge } from "../../src/dag/httpproxy/parts.ts";
import { mergePolicy } from "../../src/dag/policy/merge.ts";
import { suspectsOf } from "../../src/delivery/quarantine/rejection.ts";
import { routeMatch } from "../../src/envoy/routes/match.ts";
import { digest } from "../../src/proto/resource.ts";
import { endpointSlice, httpProxy, include, root, route, routePolicy, service } from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";
import { allow } from "../support/route-policies.ts";
import { HOST, keyOf, range, sharedHosts } from "../support/shared-hosts.ts";

vi.mock("../../src/dag/hosts/spellings/allowance.ts", { spy: true });
vi.mock("../../src/dag/httpproxy/compile.ts", { spy: true });
vi.mock("../../src/dag/httpproxy/host.ts", { spy: true });
vi.mock("../../src/dag/httpproxy/parts.ts", { spy: true });
vi.mock("../../src/dag/policy/merge.ts", { spy: true });
vi.mock("../../src/envoy/routes/match.ts", { spy: true });
vi.mock("../../src/proto/resource.ts", { spy: true });

const steps = {
  proxiesCompiled: compileProxy,
  treesWalked: buildHost,
  routesBuilt: mergePolicy,
  spellingsCompared: costOf,
  routesEncoded: routeMatch,
  hashes: digest,
};

function workOf(controller: Offline, ...objects) {
  vi.clearAllMocks();
  controller.apply(...objects);
  const calls = Object.entries(steps).map(([name, step]) => [name, step.mock.calls.length]);
  return Object.fromEntries(calls);
}

/** With every tree walked as a whole. */
function freshOutput(objects) {
  isLarge.mockReturnValue(false);
  const output = new Offline(objects).output();
  isLarge.mockReset();
  return output;
}

const identity = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;
const FALL_BACK = { annotations: { "bulkhead.dev/on-invalid": "FallBack" } };

describe.for(sharedHosts)("$layout", ({ layout, cluster, objectAt }) => {
  test("an edit does the same work among 2,000 as among 20", () => {
    const [small, large] = [20, 2000].map((size) => {
      const controller = new Offline([...cluster(size), service("team-7/other")]);
      const { graph } = controller.pipeline;
      const policyOf = (name: string, list: number) =>
        routePolicy(`team-11/${name}`, [`${objectAt(11).kind}/app-11`], allow(list));
      const policies = [policyOf("first", 1), policyOf("second", 2), policyOf("second", 3)].map((policy) => {
        const { routesBuilt, proxiesCompiled, routesEncoded } = workOf(controller, policy);
        // The other routes of its own namespace must refuse the path's other spellings. Each is encoded with its refusals.
        const ofNamespace = range(size).filter((n) => keyOf(n).startsWith("team-11/"));
        expect(routesEncoded).toBeLessThanOrEqual(4 * ofNamespace.length);
        return { routesBuilt, proxiesCompiled };
      });
      const before = graph.runs;
      return {
        policies,
        backend: workOf(controller, objectAt(7, { backend: "other" })),
        path: workOf(controller, objectAt(8, { path: "/v2" })),
        endpoints: workOf(controller, endpointSlice(keyOf(9), [], 8080)),
        derivations: graph.runs - before,
      };
    });
    expect(large).toEqual({ ...small, derivations: expect.any(Number) });
    // Under a large root, each of the two edits also walks the child's part.
    expect(large.derivations).toBeLessThanOrEqual(small.derivations + 2);
    expect(large.backend.routesEncoded).toBeGreaterThan(0);
    expect(large.backend.routesEncoded).toBeLessThanOrEqual(4);
    expect(large.endpoints.routesEncoded).toBe(0);
  });

  test.runIf(!layout.startsWith("Ingresses"))(
    "an edit does the same work beside 20 siblings in Fall Back as beside one",
    () => {
      const [one, twenty] = [1, 20].map((count) => {
        const controller = new Offline([...cluster(50), service("team-7/other")]);
        for (const n of range(count)) {
          controller.record(objectAt(20 + n, { metadata: FALL_BACK }));
          controller.apply(objectAt(20 + n, { backend: "missing", metadata: FALL_BACK }));
        }
        const members = [...controller.pipeline.model.hosts.entries()].flatMap(([, host]) => host.routes);
        expect(members.filter(({ verdict }) => verdict === "held")).toEqual([]);
        return workOf(controller, objectAt(7, { backend: "other" }));
      });
      expect(twenty).toEqual(one);
    },
  );

  test("after each of any edits the output equals a fresh build's", () => {
    const SIZE = /^(Ingresses|HTTPRoutes)/.test(layout) ? 12 : CHILDREN_PER_PART + 2;
    const number = fc.constantFrom(0, 1, 2, 10, 11, SIZE - 1, SIZE);
    const owner = fc
      .tuple(fc.integer({ min: SIZE - 2, max: SIZE + 1 }), fc.nat(3))
      .map(([size, generation]) => {
        const object = cluster(size).find(({ metadata }) => metadata.name === "site");
        return { ...object, metadata: { ...object.metadata, generation } };
      });
    const edit = fc.oneof(
      fc
        .tuple(
          number,
          fc.record(
            {
              path: fc.constantFrom("/", "0", "/admin", "/admin/x", "/v2"),
              backend: fc.constant("missing"),
              metadata: fc.record({
                generation: fc.nat(3),
                creationTimestamp: fc.constantFrom("2001", "2002"),
              }),
            },
            { requiredKeys: [] },
          ),
        )
        .map(([n, fields]) => objectAt(n, fields)),
      fc.oneof(
        owner,
        number.map((n) => service(keyOf(n))),
      ),
    );
    const isDeletion = fc.nat(3).map((n) => n === 0);
    fc.assert(
      fc.property(fc.array(fc.tuple(edit, isDeletion), { minLength: 8, maxLength: 8 }), (edits) => {
        const objects = new Map(cluster(SIZE).map((object) => [identity(object), object]));
        const running = new Offline([...objects.values()]);
        for (const [object, deletes] of edits) {
          if (deletes) objects.delete(identity(object));
          else objects.set(identity(object), object);
          running[deletes ? "delete" : "apply"](object);
          expect(running.output()).toEqual(freshOutput([...objects.values()]));
        }
        vi.clearAllMocks();
      }),
      { seed: 20_261_229, numRuns: 3 },
    );
  });
});

test("a root that gains an include builds and encodes only that child's routes and its own", () => {
  const { cluster } = sharedHosts.find(({ layout }) => layout === "includes");
  const [small, large] = [100, 1000].map((size) => {
    const grown = cluster(size + 1).find(({ metadata }) => metadata.name === "site");
    const controller = new Offline([...cluster(size + 1), ...cluster(size)]);
    const before = controller.output().desiredConfigs["default HTTPProxy/edge/site"].content;
    const work = workOf(controller, { ...grown, metadata: { ...grown.metadata, generation: 2 } });
    expect(controller.output().desiredConfigs["default HTTPProxy/edge/site"].content).not.toBe(before);
    return work;
  });
  expect(large).toEqual(small);
  expect(large).toMatchObject({ routesBuilt: 2, routesEncoded: 2 });
});

test("an edit to a large root releases its own nodes from quarantine, and none of its children's", () => {
  const objects = sharedHosts[0].cluster(CHILDREN_PER_PART + 1);
  const site = objects.find(({ metadata }) => metadata.name === "site");
  const controller = new Offline(objects);
  const before = new Set(suspectsOf(controller.host(HOST)).map(({ fingerprint }) => fingerprint));
  controller.apply({ ...site, metadata: { ...site.metadata, generation: 2 } });
  const renewed = suspectsOf(controller.host(HOST)).filter(({ fingerprint }) => !before.has(fingerprint));
  expect(renewed.map(({ node }) => node)).toEqual(["http", "HTTPProxy/edge/site spec.routes[0] prefix /"]);
});

test("a limit that only several parts of a tree reach together still cuts off the includes beyond it", () => {
  const routes = range(100).map((n) => route(`/${n}`, "app"));
  const includes = range(2 * CHILDREN_PER_PART).map((n) => include(`/${n}/`, "web/app"));
  const objects = [
    service("web/app"),
    httpProxy("web/app", { routes }),
    root("web/site", HOST, { includes }),
  ];
  const cutOff = new Offline(objects).problems("web/site").filter((one) => one.includes("TreeTooLarge"));
  // Each inclusion after the first counts as 102 nodes, of 10,000.
  expect([cutOff.length, cutOff[0]]).toEqual([29, "error IncludeError/TreeTooLarge spec.includes[99]"]);
});
