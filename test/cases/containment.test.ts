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

/** The matches that a node stands for on a host: its own, or those of all that it brings in. */
function groundOf(controller: Offline, host: string, object: string, at: unknown[]) {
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
        const ground = [before, after].flatMap((controller) =>
          groundOf(controller, request.host, object, ["spec", field, index]),
        );
        const story = `${JSON.stringify(request)} went from ${was} to ${is}`;
        expect(
          ground.some((match) => falls(request, match)),
          story,
        ).toBe(true);
        const givesWay = after
          .host(request.host)
          .routes.some((route) => route.isWidened && ground.includes(route.match));
        // A match that could not be read in full is the one that a working twin may take over.
        if (field === "routes" && !givesWay) expect([502, 503], story).toContain(is);
      }
    }),
    { seed: 20_240_602, numRuns: 350 },
  );
  expect(changed).toBeGreaterThan(1000);
});
