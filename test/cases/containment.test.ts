import fc from "fast-check";
import { expect, test } from "vitest";
import { lineage } from "../../src/model/index.ts";
import { Offline } from "../support/offline.ts";
import { everyRequest, falls, tree } from "../support/worlds.ts";

const breakages = {
  routes: [
    (node) => ({ ...node, services: [{ name: "gone", port: 80 }] }),
    (node) => ({ ...node, timeoutPolicy: { idle: "wrong" } }),
    (node) => ({ ...node, requestHeadersPolicy: { remove: ["bad name"] } }),
    (node) => ({ ...node, directResponsePolicy: { statusCode: 200 } }),
    (node) => ({ ...node, conditions: [{ header: { name: "h", regex: "(?!a)" } }, ...node.conditions] }),
  ],
  includes: [(node) => ({ ...node, name: "gone" }), (node) => ({ ...node, name: "root" })],
};

/** The matches of a node on a host: its own, or those of all the routes that it includes. */
function matchesOf(controller: Offline, host: string, object: string, at: unknown[]) {
  const isNode = (owner, path) => owner.object === object && path.join() === at.join();
  return controller
    .host(host)
    .routes.filter(
      (route) =>
        isNode(route.member, route.at) ||
        [...lineage(route.member)].some(({ parent }) => parent && isNode(parent.member, parent.at)),
    )
    .map((route) => route.match);
}

test("breaking one node changes no answer outside its match, and sends no request elsewhere", () => {
  let changed = 0;
  fc.assert(
    fc.property(tree, fc.nat(), fc.nat(), ({ proxies, support }, pickNode, pickBreakage) => {
      const before = new Offline([...proxies, ...support]);
      const placed = proxies.filter(
        ({ metadata }) =>
          metadata.name === "root" ||
          before.report(`${metadata.namespace}/${metadata.name}`).parents.length > 0,
      );
      const nodes = placed.flatMap((proxy) =>
        ["routes", "includes"].flatMap((field) =>
          proxy.spec[field].map((_, index) => ({ proxy, field, index })),
        ),
      );
      fc.pre(nodes.length > 0);
      const { proxy, field, index } = nodes[pickNode % nodes.length];
      const breakage = breakages[field][pickBreakage % breakages[field].length];
      const broken = {
        ...proxy,
        spec: { ...proxy.spec, [field]: proxy.spec[field].with(index, breakage(proxy.spec[field][index])) },
      };
      const after = new Offline([...proxies, ...support, broken]);

      const object = `HTTPProxy/${proxy.metadata.namespace}/${proxy.metadata.name}`;
      for (const request of everyRequest) {
        const [was, is] = [before.answer(request), after.answer(request)];
        if (was === is) continue;
        changed++;
        const matches = [before, after].flatMap((controller) =>
          matchesOf(controller, request.host, object, ["spec", field, index]),
        );
        const change = `${JSON.stringify(request)} went from ${was} to ${is}`;
        expect(
          matches.some((match) => falls(request, match)),
          change,
        ).toBe(true);
        const isWidened = after
          .host(request.host)
          .routes.some((route) => route.isWidened && matches.includes(route.match));
        // A working route with the same match may take over from one whose conditions are partly invalid.
        if (field === "routes" && !isWidened) expect([502, 503], change).toContain(is);
      }
    }),
    { seed: 20_240_602, numRuns: 350 },
  );
  expect(changed).toBeGreaterThan(1000);
});
